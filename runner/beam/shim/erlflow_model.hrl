%% What package model says of behaviours. `go test ./cfa/model -update` writes this file.

-define(NO_CHANNEL, 0).
-define(INFO, 1).
-define(CALL, 2).
-define(CAST, 4).
-define(START, 8).
-define(CONTINUE, 16).

-define(CONTINUATION(Argument), {continue, Argument}).
-define(CALL_EVENT(From), {call, From}).
-define(CAST_EVENT, cast).
-define(INFO_EVENT, info).
-define(REPLY_ACTION(From, Reply), {reply, From, Reply}).

-define(IS_ENVELOPE(Term), (
    tuple_size(Term) =:= 2 andalso element(1, Term) =:= '$gen_cast' orelse
    tuple_size(Term) =:= 2 andalso element(1, Term) =:= notify orelse
    tuple_size(Term) =:= 3 andalso element(1, Term) =:= '$gen_call'
)).
