%% Processes, timers, servers and OTP's pure modules. The interpreter must print what the BEAM prints.
-module(behaviour).
-export([run/0, woken/1, init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).

-spec run() -> ok.
run() ->
    Cases = [fun aliases/0, fun monitors/0, fun timers/0, fun names/0, fun hibernation/0, fun stack_traces/0,
             fun failed_starts/0, fun crashing_servers/0, fun system_messages/0, fun server_timeout/0, fun parent_exit/0,
             fun requests/0, fun seeded_numbers/0, fun containers/0, fun dates/0, fun evaluation/0, fun external_terms/0],
    lists:foreach(fun(Case) -> io:format("~w: ~w~n", [element(2, erlang:fun_info(Case, name)), isolated(Case)]) end, Cases).

isolated(Case) ->
    {_, Ref} = spawn_monitor(fun() -> process_flag(trap_exit, true), exit(Case()) end),
    receive {'DOWN', Ref, _, _, Result} -> Result end.

drain() -> receive M -> [M | drain()] after 20 -> [] end.

reason(Fun) -> try Fun() catch Class:Reason -> {Class, Reason} end.

aliases() ->
    [Once, Many] = [alias([reply]), alias()],
    [To ! M || To <- [Once, Many], M <- [1, 2]],
    Before = drain(),
    {Before, unalias(Once), unalias(Many), Many ! 3, drain()}.

monitors() ->
    Named = monitor(process, nobody, [{tag, gone}]),
    First = receive {gone, Named, process, Item, Why} -> {Item, Why} end,
    Pid = spawn(fun() -> receive stop -> ok end end),
    [Kept, Dropped] = [monitor(process, Pid), monitor(process, Pid)],
    Removed = demonitor(Dropped, [info]),
    Pid ! stop,
    receive {'DOWN', Kept, _, _, normal} -> {First, Removed, demonitor(Kept, [info]), drain()} end.

timers() ->
    Cancelled = erlang:send_after(5000, self(), never),
    Started = erlang:start_timer(10, self(), first),
    {ok, _} = timer:send_after(200, second),
    Left = erlang:cancel_timer(Cancelled),
    Order = [receive {timeout, Started, M} -> M; M -> M end || _ <- [1, 2]],
    {Left > 4000, Left =< 5000, erlang:cancel_timer(Cancelled), erlang:read_timer(Started), Order,
     reason(fun() -> erlang:send_after(-1, self(), x) end)}.

names() ->
    register(me, self()),
    {me, node()} ! hello,
    {absent, node()} ! lost,
    {reason(fun() -> register(other, self()) end), reason(fun() -> unregister(absent) end), process_info(self(), registered_name),
     global:register_name(me, self()), global:register_name(me, self()), global:whereis_name(absent), drain()}.

hibernation() ->
    Self = self(),
    Pid = spawn_link(fun() -> catch erlang:hibernate(?MODULE, woken, [Self]), Self ! returned end),
    Asleep = drain(),
    Pid ! ring,
    {Asleep, [M || M <- drain(), is_atom(M)]}.

-spec woken(pid()) -> term().
woken(Parent) -> receive M -> Parent ! M end.

stack_traces() ->
    Top = fun(Fun) -> try Fun() catch _:_:Stack -> [{M, F, A, _} | _] = Stack, {M, F, A} end end,
    [Top(fun() -> atom_to_list(get(nothing) =:= undefined andalso 1) end), Top(fun() -> ?MODULE:woken(1, 2) end),
     Top(fun() -> no_such_module:f(x) end), Top(fun() -> ?MODULE:handle_cast(unknown, state) end)].

failed_starts() ->
    Starts = [gen_server:start_link(?MODULE, Arg, [{timeout, 100}]) || Arg <- [{return, {stop, why}}, {return, what}, {exit, why}, hang]],
    {Starts, [Why || {'EXIT', _, Why} <- drain()]}.

crashing_servers() ->
    [begin
         {ok, Pid} = gen_server:start_link(?MODULE, self(), []),
         Result = try gen_server:call(Pid, Request) catch exit:{Why, {gen_server, call, _}} -> {exited, first(Why)} end,
         {Result, [{Tag, first(Why)} || {Tag, _, Why} <- drain()]}
     end || Request <- [{return, bad}, {exit, why}, {error, why}, stop, self]].

first(Reason) when is_tuple(Reason) -> element(1, Reason);
first(Reason) -> Reason.

system_messages() ->
    {ok, Pid} = gen_server:start({global, server}, ?MODULE, {return, {ok, 1}}, []),
    ok = sys:suspend(Pid),
    gen_server:cast({global, server}, double),
    Suspended = sys:replace_state(Pid, fun(N) -> N + 1 end),
    ok = sys:resume(Pid),
    {Suspended, sys:get_state({global, server}), gen_server:stop(Pid), reason(fun() -> gen_server:stop(Pid) end)}.

requests() ->
    {ok, Pid} = gen_server:start(?MODULE, {return, {ok, self()}}, []),
    ok = sys:suspend(Pid),
    [Kept, Dropped, Fatal] = [gen_server:send_request(Pid, {return, R}) || R <- [{reply, 1, self()}, {reply, 2, self()}, bad]],
    Early = {gen_server:wait_response(Kept, 1), gen_server:receive_response(Dropped, 1), gen_server:check_response(other, Kept)},
    ok = sys:resume(Pid),
    {error, {Why, Pid}} = gen_server:receive_response(Fatal, infinity),
    {Early, gen_server:wait_response(Kept, infinity), gen_server:wait_response(Dropped, 0), Why,
     gen_server:wait_response(gen_server:send_request(nobody, x), 0)}.

server_timeout() ->
    {ok, _} = gen_server:start(?MODULE, {return, {ok, self(), 1}}, []),
    receive {terminated, _, Why} -> Why end.

parent_exit() ->
    {ok, Pid} = gen_server:start_link(?MODULE, self(), []),
    exit(Pid, shutdown),
    [{Tag, Why} || {Tag, _, Why} <- drain()].

seeded_numbers() ->
    [{rand:seed(exsss, Seed) =/= undefined, rand:uniform(), [rand:uniform(N) || N <- [1, 6, 1000, 1 bsl 58, 1 bsl 70 + 1]]}
     || Seed <- [42, {1, 2, 3}]].

containers() ->
    Keys = [a, "text", 17, {b, 2.5}, <<"bytes">>, -1 bsl 70 | lists:seq(100, 200, 7)],
    Pairs = [{Key, []} || Key <- Keys],
    {dict:to_list(dict:from_list(Pairs)), lists:sort(sets:to_list(sets:from_list(Keys ++ Keys))),
     gb_trees:keys(gb_trees:from_orddict(orddict:from_list(Pairs))), queue:out_r(queue:from_list(Keys)),
     array:to_list(array:set(3, x, array:new())), ordsets:union([1, 3], [2]), base64:encode("any text"),
     reason(fun() -> queue:no_such_function() end), io_lib:fread("~d", "12 monkeys")}.

dates() -> {calendar:day_of_the_week(2000, 1, 1), calendar:system_time_to_rfc3339(86400, [{offset, "Z"}])}.

evaluation() ->
    {ok, Tokens, _} = erl_scan:string("[filename:join(Dir, [X]) || X <- \"ab\"]."),
    {ok, Exprs} = erl_parse:parse_exprs(Tokens),
    element(2, erl_eval:exprs(Exprs, [{'Dir', "src"}])).

external_terms() ->
    Term = {"text", [1.5 | tail], #{1 => <<1:3>>}, 1 bsl 80},
    {binary_to_term(term_to_binary(Term)), binary_to_term(term_to_binary(Term, [compressed]), [safe])}.

%%% The server

-spec init(term()) -> term().
init({return, Result}) -> Result;
init({exit, Reason}) -> exit(Reason);
init(hang) -> timer:sleep(infinity);
init(Owner) -> process_flag(trap_exit, true), {ok, Owner}.

-spec handle_call(term(), term(), term()) -> term().
handle_call({return, Result}, _, _) -> Result;
handle_call({Class, Reason}, _, _) -> erlang:Class(Reason);
handle_call(stop, _, Owner) -> {stop, normal, bye, Owner};
handle_call(self, _, _) -> gen_server:call(self(), again).

-spec handle_cast(double, integer()) -> {noreply, integer()}.
handle_cast(double, N) -> {noreply, 2 * N}.

-spec handle_info(timeout, pid()) -> {stop, {shutdown, idle}, pid()}.
handle_info(timeout, Owner) -> {stop, {shutdown, idle}, Owner}.

-spec terminate(term(), term()) -> term().
terminate(Reason, Owner) -> is_pid(Owner) andalso (Owner ! {terminated, self(), Reason}).
