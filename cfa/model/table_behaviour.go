package model

import "slices"

// GenServer is OTP's gen_server.
var GenServer = &Behaviour{
	Name:         "gen_server",
	Envelopes:    genericEnvelopes,
	Imitated:     true,
	Continuation: Tagged{"continue", 2},
	Callbacks: []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: []Return{
			{Tag: "ok", Size: 2, State: 2},
			{Tag: "ok", Size: 3, State: 2, Continue: 3},
		}},
		{Name: "handle_call", On: Call, Params: []Role{Payload, From, State}, Returns: append([]Return{
			{Tag: "reply", Size: 3, Reply: 2, State: 3},
			{Tag: "reply", Size: 4, Reply: 2, State: 3, Continue: 4},
			{Tag: "stop", Size: 4, Reply: 3, State: 4, Stops: true},
		}, withoutReply...)},
		{Name: "handle_cast", On: Cast, Params: []Role{Payload, State}, Returns: withoutReply},
		{Name: "handle_info", On: Info, Params: []Role{Payload, State}, Returns: withoutReply},
		{Name: "handle_continue", On: Continue, Params: []Role{Payload, State}, Returns: withoutReply},
		{Name: "code_change", Params: []Role{Other, State, Other}, Returns: okState},
		{Name: "terminate", Last: true, Params: []Role{Other, State}},
	},
}

// genStatem has the callbacks of both callback modes.
var genStatem = &Behaviour{
	Name:          "gen_statem",
	Envelopes:     genericEnvelopes,
	Events:        map[Channel]Tagged{Call: {"call", 2}, Cast: {Tag: "cast"}, Info: {Tag: "info"}},
	ReplyAction:   Tagged{"reply", 3},
	ModuleChanges: []string{"change_callback_module", "push_callback_module"},
	Callbacks: []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: []Return{
			{Tag: "ok", Size: 3, State: 2, Data: 3},
			{Tag: "ok", Size: 4, State: 2, Data: 3, Actions: 4},
		}},
		{Name: "handle_event", On: Info | Call | Cast, Params: []Role{Event, Payload, State, Data}, Returns: transitions},
		{Name: "code_change", Params: []Role{Other, State, Data, Other}, Returns: []Return{{Tag: "ok", Size: 3, State: 2, Data: 3}}},
		{Name: "terminate", Last: true, Params: []Role{Other, State, Data}},
		{StateFunction: true, On: Info | Call | Cast, Params: []Role{Event, Payload, Data}, Returns: transitions},
	},
}

var genEvent = &Behaviour{
	Name:       "gen_event",
	Envelopes:  []Envelope{{Tagged{"notify", 2}, Cast}},
	ManyStates: true,
	Callbacks: []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: okState},
		{Name: "handle_event", On: Cast, Params: []Role{Payload, State}, Returns: okState},
		{Name: "handle_info", On: Info, Params: []Role{Payload, State}, Returns: okState},
		{Name: "handle_call", On: Call, Params: []Role{Payload, State}, Returns: []Return{
			{Tag: "ok", Size: 3, Reply: 2, State: 3},
			{Tag: "ok", Size: 4, Reply: 2, State: 3},
			{Tag: "remove_handler", Size: 2, Reply: 2},
		}},
		{Name: "code_change", Params: []Role{Other, State, Other}, Returns: okState},
		{Name: "terminate", Last: true, Params: []Role{Other, State}},
	},
}

// A supervisor's init/1 returns {ok, {Flags, Specs}}. The flags and each spec are a map or a tuple.
var supervisor = &Behaviour{
	Name:             "supervisor",
	TemplateStrategy: "simple_one_for_one",
	Callbacks: []Callback{{
		Name: "init", On: Start, Params: []Role{Payload},
		Children:   []*Value{Each.of(childSpecs, Get.by(startKey, item)), Each.of(childSpecs, second(item))},
		Strategies: []*Value{Get.by(strategyKey, supervisorFlags), first(supervisorFlags)},
	}},
}

var (
	supervisorFlags = first(second(returned))
	childSpecs      = second(second(returned))
	strategyKey     = Selector{Kind: ConstKey, Atom: "strategy"}
	startKey        = Selector{Kind: ConstKey, Atom: "start"}

	genericEnvelopes = []Envelope{{Tagged{"$gen_cast", 2}, Cast}, {Tagged{"$gen_call", 3}, Call}}

	okState = []Return{
		{Tag: "ok", Size: 2, State: 2},
		{Tag: "ok", Size: 3, State: 2},
	}
	withoutReply = []Return{
		{Tag: "noreply", Size: 2, State: 2},
		{Tag: "noreply", Size: 3, State: 2, Continue: 3},
		{Tag: "stop", Size: 3, State: 3, Stops: true},
	}
	transitions = slices.Concat(keeping("keep_state"), keeping("repeat_state"), []Return{
		{Tag: "next_state", Size: 3, State: 2, Data: 3},
		{Tag: "next_state", Size: 4, State: 2, Data: 3, Actions: 4},
		{Tag: "stop", Stops: true},
		{Tag: "stop", Size: 2, Stops: true},
		{Tag: "stop", Size: 3, Data: 3, Stops: true},
		{Tag: "stop_and_reply", Size: 3, Actions: 3, Stops: true},
		{Tag: "stop_and_reply", Size: 4, Actions: 3, Data: 4, Stops: true},
	})
)

func keeping(tag string) []Return {
	return []Return{
		{Tag: tag, Size: 2, Data: 2},
		{Tag: tag, Size: 3, Data: 2, Actions: 3},
		{Tag: tag + "_and_data"},
		{Tag: tag + "_and_data", Size: 2, Actions: 2},
	}
}
