%% Rule 7.
-module(states).
-export([callback_mode/0, init/1, one/3, two/3, terminate/3]).

sink(_) -> ok.

callback_mode() -> state_functions.

init(_) -> First = make_ref(), {ok, one, First}.

one(cast, stay, Data) ->
    sink(Data), % First=asr Kept=asr Anywhere=asr
    Kept = make_ref(),
    {keep_state, Kept};
one(cast, go, _) -> Moved = make_ref(), {next_state, two, Moved, []}.

two(cast, {go, State}, Data) ->
    sink(Data), % Moved=asr Anywhere=asr
    Anywhere = make_ref(),
    {next_state, State, Anywhere};
two(cast, stop, _) -> Last = make_ref(), {stop, normal, Last}.

terminate(_, _, Data) ->
    sink(Data). % First=asr Kept=asr Moved=asr Anywhere=asr Last=asr
