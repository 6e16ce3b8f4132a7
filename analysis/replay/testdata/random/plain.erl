%% Unmeasured code. Each function hands a value on as its mode says.
-module(plain).
% erlflow:ignore-module
-compile([export_all, nowarn_export_all]).

%% The mode drop gives what is no token.
pass(keep, Value, _) -> Value;
pass(swap, _, Other) -> Other;
pass(copy, Value, _) -> binary_to_term(term_to_binary(Value));
pass(drop, _, _) -> nothing.

saw(Sink, {token, Source}) -> io:format("S~w K~w~n", [Source, Sink]);
saw(_, nothing) -> ok.

id(Value) -> Value.
call(Fun, Value) -> Fun(Value).
before(Mode, Other, Fun) -> fun(Value) -> Fun(pass(Mode, Value, Other)) end.
behind(Mode, Other, Fun) -> fun(Value) -> pass(Mode, Fun(Value), Other) end.
in_turn(First, Second, Other) -> First(), Second(Other).
sink() -> fun(_) -> ok end.

rethrow(Mode, Other, Fun) ->
    try Fun() catch throw:Value -> throw(pass(Mode, Value, Other)) end.

resend(Mode, Other) ->
    receive {note, Value} -> self() ! {note, pass(Mode, Value, Other)} end.

by_timer(Mode, Other) ->
    receive {note, Value} -> erlang:send_after(0, self(), {note, pass(Mode, Value, Other)}) end.

relay(Mode, Other) ->
    Parent = self(),
    spawn(fun() -> receive {note, Value} -> Parent ! {note, pass(Mode, Value, Other)} end end).

replace_state(Mode, Other, Server) ->
    sys:replace_state(Server, fun(State) -> pass(Mode, State, Other) end).

reply(Mode, Value, Other, From) ->
    Mode =:= swap andalso gen_server:reply(From, pass(Mode, Value, Other)).

%% A callback module that delegates: in tail calls, or with a state of its own around the other's.
init({wrap, Mode, Other}) -> {ok, {Mode, Other, none}};
init({Mode, Other}) -> put(how, {Mode, Other}), {ok, none}.
handle_call(get, From, {Mode, Other, Inner}) ->
    {reply, Reply, Next} = hops:handle_call(get, From, pass(Mode, Inner, Other)),
    {reply, Reply, {Mode, Other, Next}};
handle_call({echo, Value}, From, State) ->
    {Mode, Other} = get(how),
    hops:handle_call({echo, pass(Mode, Value, Other)}, From, State).
handle_cast(Request, {Mode, Other, Inner}) ->
    {noreply, Next} = hops:handle_cast(Request, Inner),
    {noreply, {Mode, Other, Next}}.

mock(Name, Expectation) ->
    meck:new(mocked, [passthrough]),
    meck:expect(mocked, Name, Expectation).

mock_argument(Mode, Other) -> mock(id, fun(Value) -> meck:passthrough([pass(Mode, Value, Other)]) end).
mock_result(Mode, Other) -> mock(id, fun(Value) -> pass(Mode, meck:passthrough([Value]), Other) end).
mock_exception(Mode, Other) -> mock(fail, fun(Value) -> rethrow(Mode, Other, fun() -> meck:passthrough([Value]) end) end).

mock_callback(Mode, Other) ->
    mock(handle_cast, fun(Value, State) -> {noreply, pass(Mode, element(2, meck:passthrough([Value, State])), Other)} end).

mock_library(Mode, Other) ->
    meck:new(erpc, [unstick]),
    meck:expect(erpc, call, fun(_, Module, Name, [Value]) -> Module:Name(pass(Mode, Value, Other)) end).

unload_and_call(Value) ->
    meck:unload(mocked),
    mocked:id(Value).
