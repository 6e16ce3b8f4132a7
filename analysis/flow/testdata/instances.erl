%% Rule 7.
-module(instances).
-compile([export_all, nowarn_export_all]).

sink(_) -> ok.

apart() ->
    A = make_ref(), B = make_ref(), C = make_ref(), D = make_ref(),
    {ok, One} = gen_server:start(?MODULE, A, []),
    {ok, Two} = gen_server:start(?MODULE, B, []),
    gen_server:cast(One, {set, C}),
    sink(gen_server:call(One, get)), % A=asrm C=asrm Anyone=asrm Own=asrm
    sink(gen_server:call(Two, get)), % B=asrm D=asrm Anyone=asrm Own=asrm
    sink(gen_server:call(Two, {swap, D})), % B=asrm D=asrm Anyone=asrm Own=asrm
    sink(gen_server:call(Two, spare)). % B=asrm D=asrm Anyone=asrm Own=asrm

unknown(Server) ->
    Anyone = make_ref(),
    sink(gen_server:call(Server, {swap, Anyone})). % A=asrm B=asrm C=asrm D=asrm Anyone=asrm Own=asrm

init(X) -> {ok, {X, none}}.

handle_cast({set, X}, {_, Spare}) -> {noreply, {X, Spare}};
handle_cast(renew, {_, Spare}) -> Own = make_ref(), {noreply, {Own, Spare}};
% Only code outside the scope asks for this.
handle_cast(save, {X, _}) -> {noreply, {X, X}}.

handle_call(get, _, {X, _} = State) -> {reply, X, State};
handle_call(spare, _, {_, Spare} = State) -> {reply, Spare, State};
handle_call({swap, New}, _, {Old, Spare}) -> {reply, Old, {New, Spare}}.

terminate(_, {X, _}) ->
    sink(X). % A=asr B=asr C=asrm D=asrm Anyone=asrm Own=asr
