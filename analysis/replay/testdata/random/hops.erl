%% Each hop takes a value past the module plain, which may give back that value, a copy or the other.
-module(hops).
-compile([export_all, nowarn_export_all]).

call(Mode, Value, Other) -> plain:pass(Mode, Value, Other).
argument(Mode, Value, Other) -> (plain:before(Mode, Other, fun id/1))(Value).
result(Mode, Value, Other) -> (plain:behind(Mode, Other, fun id/1))(Value).
applied(Mode, Value, Other) -> apply(plain:before(Mode, Other, fun ?MODULE:id/1), [Value]).
given_fun(_, Value, _) -> (plain:id(fun ?MODULE:id/1))(Value).
given_module(_, Value, _) -> (plain:id(?MODULE)):id(Value).

after_tail_call(_, Value, Other) ->
    plain:in_turn(fun() -> (plain:sink())(Value) end, fun(Next) -> self() ! {note, Next} end, Other),
    await().

wrapped_loop(Mode, Value, Other) -> hd(lists:map(plain:before(Mode, Other, fun id/1), [Value])).
reentered_loop(_, Value, Other) -> lists:last(lists:map(fun again/1, [{again, Other}, Value])).
stopped_loop(_, Value, Other) ->
    lists:any(fun note_again/1, [{again, Other}, Value]),
    await().
filter(_, Value, Other) ->
    put(seen, false),
    hd(lists:filter(fun(_) -> put(seen, true) end, [Other, Value])).

exception(Mode, Value, Other) -> catch plain:rethrow(Mode, Other, fun() -> throw(Value) end).

resent(Mode, Value, Other) -> self() ! {note, Value}, plain:resend(Mode, Other), await().
timer(Mode, Value, Other) -> self() ! {note, Value}, plain:by_timer(Mode, Other), await().
relayed(Mode, Value, Other) -> plain:relay(Mode, Other) ! {note, Value}, await().
spawned(Mode, Value, Other) ->
    Parent = self(),
    spawn(erlang, apply, [plain:before(Mode, Other, fun(Got) -> Parent ! {note, Got} end), [Value]]),
    await().

state(Mode, Value, Other) ->
    {ok, Server} = gen_server:start(?MODULE, Value, []),
    plain:replace_state(Mode, Other, Server),
    gen_server:call(Server, get).
request(Mode, Value, Other) ->
    {ok, Server} = gen_server:start(plain, {Mode, Other}, []),
    gen_server:call(Server, {echo, Value}).
wrapped_state(Mode, Value, Other) ->
    {ok, Server} = gen_server:start(plain, {wrap, Mode, Other}, []),
    gen_server:cast(Server, {set, Value}),
    gen_server:call(Server, get).
reply(Mode, Value, Other) ->
    {ok, Server} = gen_server:start(?MODULE, none, []),
    gen_server:call(Server, {early, Mode, Value, Other}).
info(Mode, Value, Other) ->
    {ok, Server} = gen_server:start(?MODULE, self(), []),
    gen_server:cast(Server, {drain, Mode, Value, Other}),
    await().
raw_cast(_, Value, _) ->
    {ok, Server} = gen_server:start(?MODULE, none, []),
    Server ! {'$gen_cast', {set, Value}},
    gen_server:call(Server, get).

mock_argument(Mode, Value, Other) ->
    plain:mock_argument(Mode, Other),
    try mocked:id(Value) after meck:unload(mocked) end.
mock_result(Mode, Value, Other) ->
    plain:mock_result(Mode, Other),
    try (plain:id(mocked)):id(Value) after meck:unload(mocked) end.
mock_exception(Mode, Value, Other) ->
    plain:mock_exception(Mode, Other),
    try mocked:fail(Value) catch throw:Thrown -> Thrown after meck:unload(mocked) end.
mocked_fun(Mode, Value, Other) ->
    plain:mock_argument(Mode, Other),
    try hd(lists:map(fun mocked:id/1, [Value])) after meck:unload(mocked) end.
mock_applied(Mode, Value, Other) ->
    plain:mock_result(Mode, Other),
    try apply(mocked, id, [(fun mocked:id/1)(Value)]) after meck:unload(mocked) end.
mock_callback(Mode, Value, Other) ->
    plain:mock_callback(Mode, Other),
    {ok, Server} = gen_server:start(mocked, none, []),
    gen_server:cast(Server, Value),
    try gen_server:call(Server, get) after meck:unload(mocked) end.
mock_library(Mode, Value, Other) ->
    plain:mock_library(Mode, Other),
    try erpc:call(node(), ?MODULE, id, [Value]) after meck:unload(erpc) end.
mock_unloaded(_, Value, Other) ->
    plain:mock_argument(drop, Other),
    plain:in_turn(fun() -> mocked:id(Value) end, fun plain:unload_and_call/1, Other).

id(Value) -> Value.
await() -> receive {note, Value} -> Value end.
again({again, Other}) -> plain:call(fun again/1, Other);
again(Value) -> Value.
note_again({again, Other}) -> plain:call(fun note_again/1, Other);
note_again(Value) -> self() ! {note, Value}, true.

init(State) -> {ok, State}.
handle_call(get, _, State) -> {reply, State, State};
handle_call({echo, Value}, _, State) -> {reply, Value, State};
handle_call({early, Mode, Value, Other}, From, State) ->
    plain:reply(Mode, Value, Other, From),
    {reply, Value, State}.
handle_cast({set, Value}, _) -> {noreply, Value};
handle_cast({drain, Mode, Value, Other}, State) ->
    self() ! {note, Value},
    plain:by_timer(Mode, Other),
    {noreply, State}.
handle_info({note, Value}, Client) ->
    Client ! {note, Value},
    {noreply, Client}.
