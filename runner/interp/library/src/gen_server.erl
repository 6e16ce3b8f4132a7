%% Servers on one node, with OTP's messages and exit reasons.
%%
%% Each call of a callback says where its message came from, so that the replay can tie the two.
-module(gen_server).
-export([call/2, call/3, cast/2, check_response/2, enter_loop/3, enter_loop/4, enter_loop/5,
         receive_response/2, reply/2, send_request/2, start/3, start/4, start_link/3, start_link/4,
         start_monitor/3, start_monitor/4, stop/1, stop/3, wait_response/2]).

-type name() :: {local, atom()} | {global, term()} | {via, module(), term()}.
-type server() :: pid() | atom() | {atom(), node()} | {global, term()} | {via, module(), term()}.
-type started() :: {ok, pid() | {pid(), reference()}} | ignore | {error, term()}.

-type response() :: {reply, term()} | {error, {term(), server()}}.

-record(server, {parent :: pid(), module :: module()}).

%%% Starting

-spec start(module(), term(), list()) -> started().
start(Module, Arg, Options) -> launch([], none, Module, Arg, Options).

-spec start(name(), module(), term(), list()) -> started().
start(Name, Module, Arg, Options) -> launch([], Name, Module, Arg, Options).

-spec start_link(module(), term(), list()) -> started().
start_link(Module, Arg, Options) -> launch([link], none, Module, Arg, Options).

-spec start_link(name(), module(), term(), list()) -> started().
start_link(Name, Module, Arg, Options) -> launch([link], Name, Module, Arg, Options).

-spec start_monitor(module(), term(), list()) -> started().
start_monitor(Module, Arg, Options) -> monitored(start(Module, Arg, Options)).

-spec start_monitor(name(), module(), term(), list()) -> started().
start_monitor(Name, Module, Arg, Options) -> monitored(start(Name, Module, Arg, Options)).

monitored({ok, Pid}) -> {ok, {Pid, monitor(process, Pid)}};
monitored(Other) -> Other.

launch(Link, Name, Module, Arg, Options) when is_atom(Module), is_list(Options) ->
    Origin = erlflow:take_tag(),
    Starter = self(),
    Init = fun() ->
        erlflow:started_as(Module, init, 1),
        put('$initial_call', {Module, init, 1}),
        init(Origin, Name, Arg, #server{parent = if Link =:= [] -> self(); true -> Starter end, module = Module})
    end,
    case find(Name) of
        undefined -> proc_lib:start(erlang, apply, [Init, []], proplists:get_value(timeout, Options, infinity), Link);
        Pid -> {error, {already_started, Pid}}
    end.

init(Origin, Name, Arg, Server) ->
    case claim(Name) of
        yes -> initialized(callback(Origin, Server, init, [Arg]), Name, Server);
        no -> give_up({error, {already_started, find(Name)}}, none, normal)
    end.

initialized({ok, {ok, State}}, Name, Server) -> initialized({ok, {ok, State, infinity}}, Name, Server);
initialized({ok, {ok, State, Next}}, _, Server) ->
    proc_lib:init_ack({ok, self()}),
    loop(Server, State, Next);
initialized({ok, ignore}, Name, _) -> give_up(ignore, Name, normal);
initialized({ok, {stop, Reason}}, Name, _) -> give_up({error, Reason}, Name, Reason);
initialized({ok, {error, _} = Error}, Name, _) when ?OTP_RELEASE >= 26 -> give_up(Error, Name, normal);
initialized({ok, Other}, Name, _) -> give_up({error, {bad_return_value, Other}}, Name, {bad_return_value, Other});
initialized({crashed, Reason}, Name, _) -> give_up({error, Reason}, Name, Reason).

give_up(Answer, Name, Reason) ->
    release(Name),
    proc_lib:init_fail(Answer, {exit, Reason}).

-spec enter_loop(module(), list(), term()) -> no_return().
enter_loop(Module, Options, State) -> enter_loop(Module, Options, State, self(), infinity).

-spec enter_loop(module(), list(), term(), name() | timeout()) -> no_return().
enter_loop(Module, Options, State, Name) when is_pid(Name); is_tuple(Name), element(1, Name) =/= continue ->
    enter_loop(Module, Options, State, Name, infinity);
enter_loop(Module, Options, State, Next) -> enter_loop(Module, Options, State, self(), Next).

-spec enter_loop(module(), list(), term(), name() | pid(), timeout()) -> no_return().
enter_loop(Module, _, State, _, Next) ->
    get('$ancestors') =:= undefined andalso exit(process_was_not_started_by_proc_lib),
    {parent, Parent} = process_info(self(), parent),
    loop(#server{parent = Parent, module = Module}, State, Next).

%%% Names

find(none) -> undefined;
find({local, Name}) -> whereis(Name);
find(Name) -> gen:'$locate'(Name).

claim(none) -> yes;
claim({local, Name}) -> try register(Name, self()) of true -> yes catch error:badarg -> no end;
claim({global, Name}) -> global:register_name(Name, self());
claim({via, Module, Name}) -> Module:register_name(Name, self()).

release(none) -> ok;
release({local, Name}) -> catch unregister(Name);
release({global, Name}) -> global:unregister_name(Name);
release({via, Module, Name}) -> Module:unregister_name(Name).

%%% Clients

-spec call(server(), term()) -> term().
call(Server, Request) -> gen:'$call'('$gen_call', Server, Request, 5000, {?MODULE, call, [Server, Request]}).

-spec call(server(), term(), timeout()) -> term().
call(Server, Request, Timeout) -> gen:'$call'('$gen_call', Server, Request, Timeout, {?MODULE, call, [Server, Request, Timeout]}).

-spec cast(server(), term()) -> ok.
cast(Server, Request) ->
    Origin = erlflow:take_tag(),
    case gen:'$locate'(Server) of
        undefined -> ok;
        Pid ->
            erlflow:use_tag(Origin),
            Pid ! {'$gen_cast', Request},
            ok
    end.

-spec send_request(server(), term()) -> reference().
send_request(Server, Request) ->
    case gen:'$locate'(Server) of
        undefined ->
            Ref = make_ref(),
            self() ! {'DOWN', Ref, process, Server, noproc},
            Ref;
        Pid ->
            Ref = monitor(process, Pid, [{alias, demonitor}]),
            Pid ! {'$gen_call', {self(), [alias | Ref]}, Request},
            Ref
    end.

-spec wait_response(reference(), timeout() | {abs, integer()}) -> response() | timeout.
wait_response(Ref, {abs, Time}) -> wait_response(Ref, max(0, Time - erlang:monotonic_time(millisecond)));
wait_response(Ref, Timeout) ->
    receive
        {[alias | Ref], _} = Message -> check_response(Message, Ref);
        {'DOWN', Ref, _, _, _} = Message -> check_response(Message, Ref)
    after Timeout -> timeout
    end.

-spec receive_response(reference(), timeout() | {abs, integer()}) -> response() | timeout.
receive_response(Ref, Timeout) ->
    case wait_response(Ref, Timeout) of
        timeout ->
            demonitor(Ref, [flush]),
            wait_response(Ref, 0);
        Response -> Response
    end.

-spec check_response(term(), reference()) -> response() | no_reply.
check_response({[alias | Ref], Reply}, Ref) ->
    demonitor(Ref, [flush]),
    {reply, Reply};
check_response({'DOWN', Ref, _, Server, Reason}, Ref) -> {error, {Reason, Server}};
check_response(_, Ref) when is_reference(Ref) -> no_reply.

-spec reply({pid(), term()}, term()) -> ok.
reply(From, Reply) -> gen:reply(From, Reply).

-spec stop(server()) -> ok.
stop(Server) -> stop(Server, normal, infinity).

-spec stop(server(), term(), timeout()) -> ok.
stop(Server, Reason, Timeout) ->
    case gen:'$locate'(Server) of
        undefined -> exit(noproc);
        Pid -> proc_lib:stop(Pid, Reason, Timeout)
    end.

%%% The loop

loop(Server, State, {continue, Continue}) -> handle(erlflow:unknown(), Server, State, handle_continue, [Continue, State]);
loop(Server, State, hibernate) -> loop(Server, State, infinity);
loop(_, _, Action) when is_tuple(Action), ?OTP_RELEASE >= 28 -> erlflow:refuse("the timeout actions of gen_server");
loop(#server{parent = Parent} = Server, State, Timeout) ->
    receive
        {'$gen_call', From, Request} -> answer(callback(erlflow:origin(), Server, handle_call, [Request, From, State]), From, Server, State);
        {'$gen_cast', Request} -> handle(erlflow:origin(), Server, State, handle_cast, [Request, State]);
        {system, From, Request} -> loop(Server, system(Request, From, Server, State), Timeout);
        {'EXIT', Parent, Reason} -> exit(terminate(Reason, Server, State));
        Message -> info(erlflow:origin(), Message, Server, State)
    after Timeout -> info(erlflow:unknown(), timeout, Server, State)
    end.

%% A throw is another way to return.
callback(Origin, #server{module = Module}, Name, Args) ->
    try erlflow:callback(Origin, Module, Name, Args) of
        Result -> {ok, erlflow:concluded(Result)}
    catch
        throw:Result -> {ok, erlflow:concluded(Result)};
        exit:Reason -> {erlflow:concluded(crashed), Reason};
        error:Reason:Stack -> {erlflow:concluded(crashed), {Reason, Stack}}
    end.

info(Origin, Message, #server{module = Module} = Server, State) ->
    case erlang:function_exported(Module, handle_info, 2) of
        true -> handle(Origin, Server, State, handle_info, [Message, State]);
        false -> loop(Server, State, infinity)
    end.

handle(Origin, Server, State, Name, Args) -> go_on(callback(Origin, Server, Name, Args), Server, State).

answer({ok, {reply, Reply, State}}, From, Server, Old) -> answer({ok, {reply, Reply, State, infinity}}, From, Server, Old);
answer({ok, {reply, Reply, State, Next}}, From, Server, _) ->
    reply(From, Reply),
    loop(Server, State, Next);
answer({ok, {stop, Reason, Reply, State}}, From, Server, _) ->
    Final = terminate(Reason, Server, State),
    reply(From, Reply),
    exit(Final);
answer(Other, _, Server, State) -> go_on(Other, Server, State).

go_on({ok, {noreply, State}}, Server, _) -> loop(Server, State, infinity);
go_on({ok, {noreply, State, Next}}, Server, _) -> loop(Server, State, Next);
go_on({ok, {stop, Reason, State}}, Server, _) -> exit(terminate(Reason, Server, State));
go_on({ok, Other}, Server, State) -> exit(terminate({bad_return_value, Other}, Server, State));
go_on({crashed, Reason}, Server, State) -> exit(terminate(Reason, Server, State)).

%% Returns the reason to exit with.
terminate(Reason, #server{module = Module} = Server, State) ->
    case erlang:function_exported(Module, terminate, 2) andalso callback(erlflow:unknown(), Server, terminate, [Reason, State]) of
        {crashed, Other} -> Other;
        _ -> Reason
    end.

%% Serves the module sys, and returns the new state.
system({terminate, Reason}, From, Server, State) ->
    reply(From, ok),
    exit(terminate(Reason, Server, State));
system(get_state, From, _, State) ->
    reply(From, {ok, State}),
    State;
system({replace_state, Replace}, From, _, State) ->
    try Replace(State) of
        New -> reply(From, {ok, New}), New
    catch
        Class:Reason -> reply(From, {error, {callback_failed, {?MODULE, system_replace_state}, {Class, Reason}}}), State
    end;
system(suspend, From, Server, State) ->
    reply(From, ok),
    suspended(Server, State);
system(resume, From, _, State) ->
    reply(From, ok),
    State;
system(_, _, _, _) -> erlflow:refuse("this system message to a gen_server").

suspended(#server{parent = Parent} = Server, State) ->
    receive
        {system, From, resume} -> system(resume, From, Server, State);
        {system, From, suspend} -> system(suspend, From, Server, State);
        {system, From, Request} -> suspended(Server, system(Request, From, Server, State));
        {'EXIT', Parent, Reason} -> exit(terminate(Reason, Server, State))
    end.
