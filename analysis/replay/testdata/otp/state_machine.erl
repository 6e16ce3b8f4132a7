-module(state_machine).
-behaviour(gen_statem).
-export([run/0, init/1, callback_mode/0, closed/3, open/3, handle_event/4]).

run() ->
    A = 1, B = 1, C = 1,
    {ok, Machine} = gen_statem:start(?MODULE, [], []),
    gen_statem:cast(Machine, {first, A}),
    Machine ! B,
    plain_send(Machine, 1),
    Machine ! {'$gen_cast', {by_hand, A}},
    spawn(fun() -> timer:sleep(20), gen_statem:cast(Machine, open) end),
    Reply = gen_statem:call(Machine, {waits, C}),
    _ = Reply. % C:asrm

callback_mode() -> [state_enter | modes()].

modes() -> [state_functions].

init([]) -> {ok, closed, 0}.

closed(enter, _, _) -> keep_state_and_data;
closed(timeout, idle, _) -> keep_state_and_data;
closed(cast, open, _) -> {next_state, open, 0, {next_event, info, 1}};
closed(Type, Content, Data) -> handle_event(Type, Content, closed, Data).

handle_event(_, _, _, _) -> {keep_state_and_data, [postpone, {timeout, 1, idle}]}.

open(enter, _, _) -> keep_state_and_data;
open(cast, {first, X}, _) ->
    _ = X, % A:asm
    keep_state_and_data;
open(cast, {by_hand, X}, _) ->
    _ = X, % A:asm
    keep_state_and_data;
open(info, Postponed, 1) ->
    _ = Postponed, % B:am
    {keep_state, 2};
open(info, InsertedOrPlain, Count) ->
    _ = InsertedOrPlain, % none
    {keep_state, Count + 1};
open({call, From}, {waits, X}, _) ->
    _ = X, % C:asm
    {keep_state_and_data, [{timeout, 1000, idle}, {reply, From, X}]}.

plain_send(To, Message) -> To ! Message.
