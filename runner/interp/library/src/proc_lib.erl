%% Processes that know their ancestors, acknowledge their start and report their crashes.
-module(proc_lib).
-export([hibernate/3, init_ack/1, init_ack/2, init_fail/2, init_fail/3, spawn/1, spawn/3, spawn_link/1, spawn_link/3,
         spawn_opt/2, spawn_opt/4, start/3, start/4, start/5, start_link/3, start_link/4, start_link/5, stop/1, stop/3]).
-compile({no_auto_import, [spawn/1, spawn/3, spawn_link/1, spawn_link/3, spawn_opt/2, spawn_opt/4]}).

-spec spawn(function()) -> pid().
spawn(Fun) -> spawn_opt(Fun, []).

-spec spawn(module(), atom(), list()) -> pid().
spawn(M, F, Args) -> spawn_opt(M, F, Args, []).

-spec spawn_link(function()) -> pid().
spawn_link(Fun) -> spawn_opt(Fun, [link]).

-spec spawn_link(module(), atom(), list()) -> pid().
spawn_link(M, F, Args) -> spawn_opt(M, F, Args, [link]).

-spec spawn_opt(function(), list()) -> pid() | {pid(), reference()}.
spawn_opt(Fun, Options) when is_function(Fun) ->
    [M, F, Arity] = [element(2, erlang:fun_info(Fun, Item)) || Item <- [module, name, arity]],
    launch({M, F, Arity}, Fun, Options).

-spec spawn_opt(module(), atom(), list(), list()) -> pid() | {pid(), reference()}.
spawn_opt(M, F, Args, Options) when is_atom(M), is_atom(F), is_list(Args) ->
    launch({M, F, length(Args)}, fun() -> apply(M, F, Args) end, Options).

launch({M, F, Arity} = Initial, Fun, Options) ->
    Parent = case process_info(self(), registered_name) of {_, Name} -> Name; [] -> self() end,
    Ancestors = [Parent | case get('$ancestors') of undefined -> []; Older -> Older end],
    erlang:spawn_opt(fun() ->
        put('$ancestors', Ancestors),
        put('$initial_call', Initial),
        erlflow:started_as(M, F, Arity),
        guard(Fun)
    end, Options).

guard(Fun) ->
    try Fun()
    catch
        exit:Reason when Reason =:= normal; Reason =:= shutdown; element(1, Reason) =:= shutdown -> exit(Reason);
        Class:Reason:Stack ->
            io:format(user, "Crash of process ~p: ~ts~n", [self(), erlflow:explain(Class, Reason, Stack)]),
            exit(case Class of exit -> Reason; error -> {Reason, Stack}; throw -> {{nocatch, Reason}, Stack} end)
    end.

-spec hibernate(module(), atom(), list()) -> no_return().
hibernate(M, F, Args) -> erlang:hibernate(erlang, apply, [fun guard/1, [fun() -> apply(M, F, Args) end]]).

-spec start(module(), atom(), list()) -> term().
start(M, F, Args) -> start(M, F, Args, infinity).

-spec start(module(), atom(), list(), timeout()) -> term().
start(M, F, Args, Timeout) -> start(M, F, Args, Timeout, []).

-spec start(module(), atom(), list(), timeout(), list()) -> term().
start(M, F, Args, Timeout, Options) ->
    {Pid, Ref} = spawn_opt(M, F, Args, [monitor | Options]),
    receive
        {ack, Pid, Answer} ->
            demonitor(Ref, [flush]),
            Answer;
        {nack, Pid, Answer} ->
            receive {'DOWN', Ref, _, _, _} -> without_exit(Pid, Answer) end;
        {'DOWN', Ref, _, _, Reason} -> without_exit(Pid, {error, Reason})
    after Timeout ->
        unlink(Pid),
        demonitor(Ref, [flush]),
        exit(Pid, kill),
        without_exit(Pid, {error, timeout})
    end.

without_exit(Pid, Answer) -> receive {'EXIT', Pid, _} -> Answer after 0 -> Answer end.

-spec start_link(module(), atom(), list()) -> term().
start_link(M, F, Args) -> start_link(M, F, Args, infinity).

-spec start_link(module(), atom(), list(), timeout()) -> term().
start_link(M, F, Args, Timeout) -> start_link(M, F, Args, Timeout, []).

-spec start_link(module(), atom(), list(), timeout(), list()) -> term().
start_link(M, F, Args, Timeout, Options) -> start(M, F, Args, Timeout, [link | Options]).

-spec init_ack(term()) -> ok.
init_ack(Answer) -> init_ack(hd(get('$ancestors')), Answer).

-spec init_ack(pid() | atom(), term()) -> ok.
init_ack(Parent, Answer) ->
    Parent ! {ack, self(), Answer},
    ok.

-spec init_fail(term(), tuple()) -> no_return().
init_fail(Answer, Exception) -> init_fail(hd(get('$ancestors')), Answer, Exception).

%% Only since OTP 26 does the starter wait for the failed process to end.
-spec init_fail(pid() | atom(), term(), tuple()) -> no_return().
init_fail(Parent, Answer, Exception) ->
    Parent ! {if ?OTP_RELEASE >= 26 -> nack; true -> ack end, self(), Answer},
    case Exception of
        {Class, Reason} -> erlang:raise(Class, Reason, []);
        {Class, Reason, Stack} -> erlang:raise(Class, Reason, Stack)
    end.

-spec stop(pid() | atom()) -> ok.
stop(Process) -> stop(Process, normal, infinity).

-spec stop(pid() | atom(), term(), timeout()) -> ok.
stop(Process, Reason, Timeout) ->
    Ref = monitor(process, Process),
    Unheard = alias(),
    unalias(Unheard),
    catch Process ! {system, {self(), [alias | Unheard]}, {terminate, Reason}},
    receive
        {'DOWN', Ref, _, _, Reason} -> ok;
        {'DOWN', Ref, _, _, Other} -> exit(Other)
    after Timeout ->
        demonitor(Ref, [flush]),
        exit(timeout)
    end.
