%% Rules 4 and 6.
-module(processes).
-export([run/0, send_back/2, plain_send/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, handle_continue/2]).

run() ->
    selective(),
    spawns(),
    server().

selective() ->
    A = 1, B = 1,
    self() ! {late, A},
    plain_send({soon, A}),
    self() ! {soon, B},
    receive {soon, Plain} -> ok end,
    receive {soon, Soon} -> ok end,
    receive {late, Late} -> ok end,
    _ = Plain, % none
    _ = Soon, % B:asm
    _ = Late, % A:asm
    ok.

spawns() ->
    A = 1, B = 1,
    Parent = self(),
    Child = spawn(fun() ->
        _ = A, % A:af
        Parent ! started,
        receive never -> ok end
    end),
    receive started -> exit(Child, kill) end,
    spawn(?MODULE, send_back, [Parent, B]),
    receive {back, Back} ->
        _ = Back % B:asm
    end.

send_back(To, X) ->
    _ = X, % B:a
    To ! {back, X}.

server() ->
    A = 1, B = 1, C = 1,
    {ok, Server} = gen_server:start(?MODULE, A, []),
    Initial = gen_server:call(Server, get),
    _ = Initial, % A:asrm
    gen_server:cast(Server, {set, B}),
    Cast = gen_server:call(Server, get),
    _ = Cast, % B:asrm
    Server ! {set, C},
    Deferred = gen_server:call(Server, later),
    _ = Deferred, % C:asrfm
    gen_server:stop(Server).

init(Arg) ->
    _ = Arg, % A:a
    {ok, none, {continue, Arg}}.

handle_continue(Arg, none) ->
    _ = Arg, % A:asr
    {noreply, Arg}.

handle_call(get, _, State) -> {reply, State, State};
handle_call(later, From, State) ->
    spawn(fun() -> gen_server:reply(From, State) end),
    {noreply, State}.

handle_cast({set, State}, _) -> {noreply, State}.

handle_info({set, State}, _) -> {noreply, State}.

plain_send(Message) -> self() ! Message.
