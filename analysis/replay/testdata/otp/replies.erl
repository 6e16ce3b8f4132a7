-module(replies).
-behaviour(gen_server).
-export([run/0, init/1, handle_call/3, handle_cast/2]).
-export([register_name/2, unregister_name/1, whereis_name/1, send/2]).

run() ->
    A = 1, B = 1, C = {lists:seq(1, 10000)},
    Name = {via, ?MODULE, server},
    {ok, Server} = gen_server:start(Name, ?MODULE, queue:new(), []),
    Early = gen_server:call(Server, {early, A}),
    _ = Early, % none
    spawn(fun() -> timer:sleep(20), gen_server:cast(Name, {release, B}) end),
    Late = gen_server:call(Server, wait),
    _ = Late, % B:asfm
    sys:install(Server, {fun plain_ask/3, none}),
    Large = gen_server:call(Server, {echo, C}),
    _ = Large. % C:asrm

init(Waiting) -> {ok, Waiting}.

handle_call({early, X}, From, Waiting) ->
    plain_reply(From, 1),
    {reply, X, Waiting};
handle_call(wait, From, Waiting) ->
    {noreply, queue:in(From, Waiting)};
handle_call({echo, X}, _, Waiting) ->
    {reply, X, Waiting}.

handle_cast({release, X}, Waiting) ->
    gen_server:reply(queue:get(Waiting), X),
    {noreply, queue:drop(Waiting)}.

register_name(Name, Pid) -> register(Name, Pid), yes.
unregister_name(_) -> ok.
whereis_name(Name) -> whereis(Name).
send(Name, Message) -> Name ! Message.

plain_reply(From, Reply) -> gen_server:reply(From, Reply).

%% The server talks to another process before each callback, as it does under sys:trace/2.
plain_ask(State, _, _) -> io:put_chars(""), State.
