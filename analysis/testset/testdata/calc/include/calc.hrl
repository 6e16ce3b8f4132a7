-define(BASE, 10).
-define(MAX_DEPTH, 3).
-define(IS_DIGIT(C), (C >= $0 andalso C =< $9)).
-define(TRUTH(Test), case Test of true -> 1; false -> 0 end).

-record(env, {names = [] :: [{char(), integer()}],
              limit = 1000 :: integer()}).
