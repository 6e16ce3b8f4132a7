%% Holds the models that apply, send or register against the real functions.
%% Each argument that a model names is given a value for its part, and the
%% effect must then show at the module callbacks.
-module(effects).
-export([check/1, isolated/1]).

%% For the arguments that no model names: options, nodes, a timeout and a delay.
-define(FILLERS, [[node()], [], node(), infinity, 1]).

%% These came with OTP 27.
-define(RECENT(M, F, A), (M =:= timer andalso (F =:= apply_repeatedly orelse (F =:= apply_after orelse F =:= apply_interval) andalso A < 4))).

-spec check([{module(), atom(), arity(), map()}]) -> [term()].
check(Models) ->
    Old = list_to_integer(erlang:system_info(otp_release)) < 27,
    [{M, F, A, Faults} || {M, F, A, Model} <- Models, not (Old andalso ?RECENT(M, F, A)),
                          Faults <- [first_to_hold({M, F, Model}, fillings(A), [])], Faults =/= ok].

-spec fillings(arity()) -> [list()].
fillings(0) -> [[]];
fillings(N) -> [[Filler | Rest] || Rest <- fillings(N - 1), Filler <- ?FILLERS].

-spec first_to_hold({module(), atom(), map()}, [list()], [term()]) -> ok | [term()].
first_to_hold(_, [], Faults) -> lists:sublist(Faults, 3);
first_to_hold(Case, [Filling | Fillings], Faults) ->
    case isolated(fun() -> attempt(Case, Filling) end) of
        ok -> ok;
        {{never_called, _}, _} = Fault -> [Fault];
        Fault -> first_to_hold(Case, Fillings, [Fault | Faults])
    end.

%% Runs a test as the observer, and ends all the processes that it leaves.
-spec isolated(fun(() -> ok)) -> term().
isolated(Test) ->
    {Pid, Ref} = spawn_monitor(fun() ->
        register(observer, self()),
        process_flag(trap_exit, true),
        exit(try Test() catch _:Fault:Stack -> {Fault, hd(Stack)} end)
    end),
    receive {'DOWN', Ref, _, Pid, Outcome} -> [stop(Name) || Name <- [whereis(the_name)], is_pid(Name)], Outcome end.

-spec stop(pid()) -> ok.
stop(Pid) ->
    Ref = monitor(process, Pid),
    exit(Pid, kill),
    receive {'DOWN', Ref, _, _, _} -> ok end.

-spec attempt({module(), atom(), map()}, list()) -> ok.
attempt({M, F, Model}, Filling) ->
    persistent_term:erase(mode),
    Parts = maps:from_list([{N, Value} || {Part, Value} <- parts(M, F, Model), N <- positions(Part)]),
    Args = [maps:get(N, Parts, Filler) || {N, Filler} <- lists:zip(lists:seq(1, length(Filling)), Filling)],
    Result = call(M, F, Args),
    Start = #{args => Args, result => Result, self => self(), returned => the_reply, spawned => spawned(Result)},
    true = algebra:agrees(algebra:eval(map_get(result, Model), Start), Result),
    maps:foreach(fun(Effect, Described) -> true = shows(Effect, Described, Start) end, Model).

%% hibernate and enter_loop never return, and go on only when a message comes.
-spec call(module(), atom(), list()) -> term().
call(M, hibernate, Args) ->
    {Pid, Ref} = proc_lib:spawn_opt(fun() -> self() ! wake, apply(M, hibernate, Args) end, [monitor]),
    receive {'DOWN', Ref, _, _, normal} -> ok end,
    receive {target, Pid, Passed} -> self() ! {target, self(), Passed}, the_reply end;
call(M, enter_loop, Args) ->
    Pid = proc_lib:spawn_link(fun() -> register(the_name, self()), apply(M, enter_loop, Args) end),
    Pid ! the_payload,
    Pid;
call(M, F, Args) ->
    case apply(M, F, Args) of
        {Failed, Refusal} when Failed =:= error; Failed =:= badrpc -> error(Refusal);
        Result -> Result
    end.

-spec spawned(term()) -> term().
spawned({ok, {Pid, _}}) -> Pid;
spawned({{ok, Pid}, _}) -> Pid;
spawned({ok, Pid}) -> Pid;
spawned({Pid, _}) -> Pid;
spawned(Pid) -> Pid.

-spec positions(term()) -> [pos_integer()].
positions({arg, N}) -> [N];
positions({_, _, Kids}) -> lists:flatmap(fun positions/1, Kids);
positions(_) -> [].

-spec parts(module(), atom(), map()) -> [{term(), term()}].
parts(supervisor, start_child, _) ->
    Spec = {id, {callbacks, target, [{return, ignore}]}, temporary, 10, worker, []},
    {ok, Supervisor} = supervisor:start_link(callbacks, payload(start, supervisor)),
    [{{arg, 1}, Supervisor}, {{arg, 2}, Spec}];
parts(M, F, #{apply := #{'fun' := Fun, module := Module, name := Name, args := Args}}) ->
    [{Fun, case Args of none -> fun callbacks:target/0; _ -> fun callbacks:target/1 end},
     {Module, callbacks}, {Args, [the_payload]},
     {Name, case {M, F} of {proc_lib, start} -> started; {proc_lib, start_link} -> started;
                           {proc_lib, start_monitor} -> started; _ -> target end}];
parts(M, F, Model = #{register := #{name := Name, pid := Pid}}) ->
    Given = if M =:= erlang; M =:= global -> the_name; true -> {local, the_name} end,
    [{Name, Given}, {Pid, spawn_link(fun() -> receive after infinity -> ok end end)} | parts(M, F, maps:remove(register, Model))];
parts(M, _, #{enter := #{module := Module, state := State, data := Data}}) ->
    Rest = case M of
        gen_server -> [{{arg, 4}, {local, the_name}}, {{arg, 5}, infinity}];
        gen_statem -> [{{arg, 5}, {local, the_name}}, {{arg, 6}, []}]
    end,
    [{Module, callbacks}, {{arg, 2}, []}, {State, the_state}, {Data, the_data} | Rest];
parts(global, send, #{message := #{to := To, payload := Payload}}) ->
    global:re_register_name(observer, self()),
    [{To, observer}, {Payload, the_payload}];
parts(_, _, #{message := #{channel := Channel, behaviour := Behaviour, to := To, payload := Payload, module := Module}}) ->
    [{To, destination(Channel, Behaviour)}, {Payload, payload(Channel, Behaviour)}, {Module, callbacks}];
parts(_, _, #{result := {whereis, _, [Name]}}) ->
    global:re_register_name(observer, self()),
    [{Name, observer}];
parts(_, _, #{result := {make_fun, _, Kids}}) ->
    lists:zip(Kids, [callbacks, target, 1]);
parts(_, _, _) ->
    [].

-spec destination(atom(), atom()) -> term().
destination(info, _) -> self();
destination(reply, _) -> {self(), the_tag};
destination(start, gen_event) -> element(2, gen_event:start_link());
destination(start, _) -> none;
destination(_, Behaviour) -> callbacks:start(Behaviour, none).

-spec payload(atom(), atom()) -> term().
payload(start, supervisor) -> {return, {ok, {#{}, []}}};
payload(start, gen_statem) -> {return, {ok, state, data}};
payload(start, _) -> {return, {ok, state}};
payload(_, _) -> the_payload.

-spec shows(atom(), term(), map()) -> boolean().
shows(result, _, _) ->
    true;
shows(apply, #{module := {element, _, [Either]}}, Env) ->
    lists:member({callbacks, target, callbacks:await(target)}, algebra:eval(Either, Env));
shows(apply, #{where := Where, args := Args}, Env = #{spawned := Spawned}) ->
    receive
        {target, Pid, Passed} ->
            Passed = case Args of none -> []; _ -> algebra:eval(Args, Env) end,
            case Where of
                here -> Pid =:= self();
                child -> Pid =/= self() andalso (Pid =:= Spawned orelse not is_pid(Spawned));
                _ -> true
            end
    after 5000 -> error({never_called, target})
    end;
shows(enter, #{data := none}, _) ->
    callbacks:await(info) =:= [the_payload, the_state];
shows(enter, _, _) ->
    callbacks:await(handle_event) =:= [info, the_payload, the_state, the_data];
shows(register, #{name := Name, pid := Pid}, Env) ->
    algebra:eval(Pid, Env) =:= case algebra:eval(Name, Env) of
        {global, Atom} -> global:whereis_name(Atom);
        _ -> whereis(the_name)
    end;
shows(message, #{channel := Channel, behaviour := Behaviour, payload := Payload}, Env) ->
    Sent = case algebra:eval(Payload, Env) of {'$opaque', Carried} -> Carried; Plain -> Plain end,
    algebra:agrees(Sent, arrived(Channel, Behaviour)).

-spec arrived(atom(), atom()) -> term().
arrived(info, _) -> receive Message -> Message after 5000 -> error({never_called, info}) end;
arrived(reply, _) -> receive {the_tag, Message} -> Message after 5000 -> error({never_called, reply}) end;
arrived(start, _) -> hd(callbacks:await(init));
arrived(_, gen_statem) -> lists:nth(2, callbacks:await(handle_event));
arrived(Channel, _) -> hd(callbacks:await(Channel)).
