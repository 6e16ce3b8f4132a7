-module(servers).
-export([run/0, init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export([whereis_name/1, register_name/2]).

run() ->
    A = {1}, B = {2}, C = {3},
    {ok, Registry} = gen_server:start(?MODULE, none, []),
    register(registry, Registry),
    {ok, Server} = gen_server:start({via, ?MODULE, name}, ?MODULE, {registered, A}, []),
    gen_server:call({via, ?MODULE, name}, {looked_up, B}),
    gen_server:call(Server, started),
    sys:replace_state(Server, fun plain_other/1),
    gen_server:call(Server, replaced),
    Server ! {'$gen_cast', {by_hand, C}},
    Early = gen_server:call(Server, answered_early),
    _ = Early, % none
    gen_server:call(Server, drain),
    receive timer -> ok end.

register_name(_, Pid) -> gen_server:call(registry, {register, Pid}).
whereis_name(_) -> gen_server:call(registry, whereis).

init(none) -> {ok, undefined};
init({registered, X}) -> {ok, {kept, X}}.

handle_call({register, Pid}, _, _) -> {reply, yes, Pid};
handle_call(whereis, _, Pid) -> {reply, Pid, Pid};
handle_call({looked_up, X}, _, State) ->
    _ = X, % B:asm
    {reply, ok, State};
handle_call(started, _, {kept, X} = State) ->
    _ = X, % A:asr
    {reply, ok, State};
handle_call(replaced, _, {kept, X} = State) ->
    _ = X, % none
    {reply, ok, State};
handle_call(answered_early, From, State) ->
    A = late,
    plain_reply(From),
    {reply, A, State};
handle_call(drain, {Client, _}, State) ->
    A = Client,
    self() ! {timer, A},
    erlang:send_after(1, self(), plain_other({timer, Client})),
    plain_receive(),
    {reply, ok, State}.

handle_cast({by_hand, X}, State) ->
    _ = X, % C:asm
    {noreply, State}.

handle_info({timer, X}, State) ->
    X ! timer, % none
    {noreply, State}.

plain_other({kept, _}) -> {kept, {4}};
plain_other(X) -> X.
plain_reply(From) -> gen_server:reply(From, early).
plain_receive() -> receive {timer, _} -> ok end.
