%% Rules 6 and 7.
-module(machine).
-compile([export_all, nowarn_export_all]).

sink(_) -> ok.

client() ->
    Data = make_ref(), Word = make_ref(),
    {ok, Pid} = gen_statem:start(?MODULE, Data, []),
    sink(gen_statem:call(Pid, get)), % Data=asrm
    sink(gen_statem:call(Pid, {echo, Word})), % Word=asrm
    sink(gen_statem:call(Pid, wait)). % Data=asrm Late=asrm Word=asrm

callback_mode() -> handle_event_function.

init(X) -> {ok, idle, X}.

handle_event({call, From}, get, _, X) -> {keep_state_and_data, [{reply, From, X}]};
handle_event({call, From}, {echo, X}, _, _) -> {keep_state_and_data, {reply, From, X}};
handle_event({call, From}, wait, _, X) -> {next_state, {waiting, From}, X};
handle_event(info, _, {waiting, From}, X) -> Late = make_ref(), {next_state, idle, X, [{reply, From, Late}]}.
