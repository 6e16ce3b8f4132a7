package model

// ofFun and ofMFA describe the callee of an Apply. The arguments may be nil.
func ofFun(where Where, fun, args *Value) *Apply {
	return &Apply{Where: where, Fun: fun, Args: args}
}

func ofMFA(where Where, module, name, args *Value) *Apply {
	return &Apply{Where: where, Module: module, Name: name, Args: args}
}

func processes(t table) {
	t.add("erlang", "apply", Model{Result: returned, Apply: ofFun(Here, a1, a2)}, 2)
	t.add("erlang", "apply", Model{Result: returned, Apply: ofMFA(Here, a1, a2, a3)}, 3)
	for _, module := range []string{"erlang", "proc_lib"} {
		t.add(module, "hibernate", Model{Result: returned, Apply: ofMFA(Here, a1, a2, a3)}, 3)
		spawns(t, module, "spawn", spawned)
		spawns(t, module, "spawn_link", spawned)
		either := If.of(spawned, Tuple.of(spawned, fresh)) // the options decide, and no flow depends on it
		t.add(module, "spawn_opt", Model{Result: Opaque.of(either), Apply: ofFun(Child, a1, nil)}, 2)
		t.add(module, "spawn_opt", Model{Result: Opaque.of(either), Apply: ofMFA(Child, a1, a2, a3)}, 4)
		t.add(module, "spawn_opt", Model{Result: Opaque.of(either), Apply: ofFun(Child, a2, nil)}, 3)
		t.add(module, "spawn_opt", Model{Result: Opaque.of(either), Apply: ofMFA(Child, a2, a3, a4)}, 5)
	}
	spawns(t, "erlang", "spawn_monitor", Tuple.of(spawned, fresh))
	started := If.of(Tuple.of(atom("ok"), spawned), fresh) // by convention, what the child gives init_ack
	t.add("proc_lib", "start", Model{Result: Opaque.of(started), Apply: ofMFA(Child, a1, a2, a3)}, 3, 4, 5)
	t.add("proc_lib", "start_link", Model{Result: Opaque.of(started), Apply: ofMFA(Child, a1, a2, a3)}, 3, 4, 5)
	t.add("proc_lib", "start_monitor", Model{Result: Opaque.of(Tuple.of(started, fresh)), Apply: ofMFA(Child, a1, a2, a3)}, 3, 4, 5)

	t.add("erlang", "send", Model{Result: a2, Message: &Message{Channel: Info, To: a1, Payload: a2}}, 2)
	t.add("erlang", "send", Model{Result: fresh, Message: &Message{Channel: Info, To: a1, Payload: a2}}, 3)
	t.add("erlang", "send_nosuspend", Model{Result: fresh, Message: &Message{Channel: Info, To: a1, Payload: a2}}, 2, 3)
	t.add("erlang", "self", Model{Result: self}, 0)
	t.add("erlang", "register", Model{Result: fresh, Register: &Register{Name: a1, Pid: a2}}, 2)
	t.add("erlang", "whereis", Model{Result: Whereis.of(a1)}, 1)
	global := Tuple.of(atom("global"), a1)
	t.add("global", "register_name", Model{Result: fresh, Register: &Register{Name: global, Pid: a2}}, 2)
	t.add("global", "send", Model{Result: fresh, Message: &Message{Channel: Info, To: global, Payload: a2}}, 2)
	t.add("global", "whereis_name", Model{Result: Whereis.of(global)}, 1)
}

// spawns enters the four arities of a spawn, with and without a node.
func spawns(t table, module, name string, result *Value) {
	t.add(module, name, Model{Result: result, Apply: ofFun(Child, a1, nil)}, 1)
	t.add(module, name, Model{Result: result, Apply: ofFun(Child, a2, nil)}, 2)
	t.add(module, name, Model{Result: result, Apply: ofMFA(Child, a1, a2, a3)}, 3)
	t.add(module, name, Model{Result: result, Apply: ofMFA(Child, a2, a3, a4)}, 4)
}

func timers(t table) {
	later := func(to, payload *Value) Model {
		return Model{Result: fresh, Message: &Message{Channel: Info, To: to, Payload: Opaque.of(payload)}}
	}
	t.add("erlang", "send_after", later(a2, a3), 3, 4)
	t.add("erlang", "start_timer", later(a2, Tuple.of(atom("timeout"), fresh, a3)), 3, 4)
	for _, when := range []string{"after", "interval"} {
		t.add("timer", "send_"+when, later(self, a2), 2)
		t.add("timer", "send_"+when, later(a2, a3), 3)
	}
	for _, when := range []string{"after", "interval", "repeatedly"} {
		t.add("timer", "apply_"+when, Model{Result: fresh, Apply: ofFun(Later, a2, nil)}, 2)
		t.add("timer", "apply_"+when, Model{Result: fresh, Apply: ofFun(Later, a2, a3)}, 3)
		t.add("timer", "apply_"+when, Model{Result: fresh, Apply: ofMFA(Later, a2, a3, a4)}, 4)
	}
	t.add("timer", "tc", Model{Result: Tuple.of(fresh, returned), Loop: &Loop{}}, 1)
}

func remoteCalls(t table) {
	for _, module := range []string{"rpc", "erpc"} {
		t.add(module, "call", Model{Result: returned, Apply: ofMFA(Remote, a2, a3, a4)}, 4, 5)
	}
	t.add("rpc", "block_call", Model{Result: returned, Apply: ofMFA(Remote, a2, a3, a4)}, 4, 5)
	t.add("rpc", "async_call", Model{Result: fresh, Apply: ofMFA(Later, a2, a3, a4)}, 4)
	t.add("rpc", "multicall", Model{Result: fresh, Apply: ofMFA(Later, a1, a2, a3)}, 3)
	t.add("rpc", "multicall", Model{Result: fresh, Apply: ofMFA(Later, a2, a3, a4)}, 5)
	t.add("erpc", "multicall", Model{Result: fresh, Apply: ofMFA(Later, a2, a3, a4)}, 4, 5)
	t.add("erpc", "multicast", Model{Result: fresh, Apply: ofMFA(Later, a2, a3, a4)}, 4)
	t.add("erpc", "call", Model{Result: returned, Apply: ofFun(Remote, a2, nil)}, 2, 3)
	t.add("rpc", "cast", Model{Result: fresh, Apply: ofMFA(Child, a2, a3, a4)}, 4)
	t.add("erpc", "cast", Model{Result: fresh, Apply: ofMFA(Child, a2, a3, a4)}, 4)
	t.add("erpc", "cast", Model{Result: fresh, Apply: ofFun(Child, a2, nil)}, 2)
}

func servers(t table) {
	ok := Tuple.of(atom("ok"), spawned)
	// starts enters a function whose arity is one higher when a name comes first.
	starts := func(b *Behaviour, name string, arity int, result *Value) {
		t.add(b.Name, name, Model{Result: result, Message: &Message{Channel: Start, Behaviour: b, Module: a1, Payload: a2}}, arity)
		t.add(b.Name, name, Model{
			Result: result, Register: &Register{Name: a1, Pid: spawned},
			Message: &Message{Channel: Start, Behaviour: b, Module: a2, Payload: a3},
		}, arity+1)
	}
	for _, b := range []*Behaviour{GenServer, genStatem} {
		starts(b, "start", 3, ok)
		starts(b, "start_link", 3, ok)
		starts(b, "start_monitor", 3, Tuple.of(atom("ok"), Tuple.of(spawned, fresh)))
		t.add(b.Name, "call", Model{Result: returned, Message: &Message{Channel: Call, Behaviour: b, To: a1, Payload: a2}}, 2, 3)
		t.add(b.Name, "cast", Model{Result: atom("ok"), Message: &Message{Channel: Cast, Behaviour: b, To: a1, Payload: a2}}, 2)
		t.add(b.Name, "reply", Model{Result: atom("ok"), Message: &Message{Channel: Reply, To: a1, Payload: a2}}, 2)
	}
	t.add("gen_server", "enter_loop", Model{Result: fresh, Enter: &Enter{Module: a1, State: a3}}, 3, 4, 5)
	t.add("gen_statem", "enter_loop", Model{Result: fresh, Enter: &Enter{Module: a1, State: a3, Data: a4}}, 4, 5, 6)
	starts(supervisor, "start_link", 2, ok)
	start := If.of(Get.by(startKey, a2), second(a2))
	child := &Apply{Where: Later, Supervised: true, Module: first(start), Name: second(start), Args: Element.by(at(3), start)}
	t.add("supervisor", "start_child", Model{Result: fresh, Apply: child}, 2)

	for _, name := range []string{"start", "start_link"} {
		t.add("gen_event", name, Model{Result: ok}, 0)
		t.add("gen_event", name, Model{Result: ok, Register: &Register{Name: a1, Pid: spawned}}, 1, 2)
	}
	for _, name := range []string{"add_handler", "add_sup_handler"} {
		t.add("gen_event", name, Model{Result: fresh, Message: &Message{Channel: Start, Behaviour: genEvent, To: a1, Module: a2, Payload: a3}}, 3)
	}
	for _, name := range []string{"notify", "sync_notify"} {
		t.add("gen_event", name, Model{Result: fresh, Message: &Message{Channel: Cast, Behaviour: genEvent, To: a1, Payload: a2}}, 2)
	}
	t.add("gen_event", "call", Model{Result: returned, Message: &Message{Channel: Call, Behaviour: genEvent, To: a1, Module: a2, Payload: a3}}, 3, 4)
}
