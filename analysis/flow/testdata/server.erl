%% Rules 6 and 7.
-module(server).
-compile([export_all, nowarn_export_all]).

sink(_) -> ok.

client() ->
    First = make_ref(), Next = make_ref(), Word = make_ref(),
    {ok, Pid} = gen_server:start(?MODULE, First, []),
    gen_server:cast(Pid, {set, Next}),
    sink(gen_server:call(Pid, get)), % First=asrm Next=asrm
    sink(gen_server:call(Pid, {echo, Word})), % Word=asrm
    self() ! {note, Word},
    receive
        {note, X} -> sink(X); % Word=asm
        {other, X} -> sink(X) %
    end.

init(X) ->
    sink(X), % First=a
    Later = make_ref(),
    {ok, X, {continue, Later}}.

handle_continue(X, State) ->
    sink(X), % Later=asr
    sink(State), % First=asr
    {noreply, State}.

handle_cast({set, X}, _) -> {noreply, X};
handle_cast(stop, _) -> Last = make_ref(), {stop, normal, Last}.

terminate(_, State) ->
    sink(State). % First=asr Last=asr Next=asrm

handle_call(get, _, State) -> {reply, State, State};
handle_call({echo, X}, _, State) -> {reply, X, State}.
