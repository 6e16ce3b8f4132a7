%% EUnit's macros, for where OTP is not installed.
-ifndef(EUNIT_HRL).
-define(EUNIT_HRL, true).

-ifdef(TEST).
-undef(NOTEST).
-endif.

-ifndef(NOTEST).
-undef(NOASSERT).
-ifndef(TEST).
-define(TEST, true).
-endif.
-ifndef(EUNIT).
-define(EUNIT, true).
-endif.
-compile({parse_transform, eunit_autoexport}).
-endif.

-include_lib("stdlib/include/assert.hrl").

-ifndef(LET).
-define(LET(Var, Value, Expr), (fun(Var) -> (Expr) end)(Value)).
-endif.
-ifndef(IF).
-define(IF(Test, Then, Else), case (Test) of true -> (Then); false -> (Else) end).
-endif.

-define(capturedOutput, eunit_proc:get_output()).

-define(_test(Expr), {?LINE, fun() -> (Expr) end}).
-define(_assert(Expr), ?_test(?assert(Expr))).
-define(_assertNot(Expr), ?_test(?assertNot(Expr))).
-define(_assertMatch(Pattern, Expr), ?_test(?assertMatch(Pattern, Expr))).
-define(_assertNotMatch(Pattern, Expr), ?_test(?assertNotMatch(Pattern, Expr))).
-define(_assertEqual(Want, Expr), ?_test(?assertEqual(Want, Expr))).
-define(_assertNotEqual(Other, Expr), ?_test(?assertNotEqual(Other, Expr))).
-define(_assertException(Class, Reason, Expr), ?_test(?assertException(Class, Reason, Expr))).
-define(_assertNotException(Class, Reason, Expr), ?_test(?assertNotException(Class, Reason, Expr))).
-define(_assertError(Reason, Expr), ?_assertException(error, Reason, Expr)).
-define(_assertExit(Reason, Expr), ?_assertException(exit, Reason, Expr)).
-define(_assertThrow(Reason, Expr), ?_assertException(throw, Reason, Expr)).

-ifdef(DEBUG).
-undef(NODEBUG).
-endif.

-ifdef(NODEBUG).
-define(debugFmt(Format, Args), ok).
-else.
-define(debugFmt(Format, Args), io:format(user, "~ts:~w:~w: ~ts~n", [?FILE, ?LINE, self(), io_lib:format(Format, Args)])).
-endif.
-define(debugMsg(Text), ?debugFmt("~ts", [Text])).
-define(debugHere, ?debugMsg("<-")).
-define(debugVal(Expr), ?debugVal(Expr, 15)).
-define(debugVal(Expr, Depth),
    ?LET(Erlflow__Shown, Expr, begin ?debugFmt("~ts = ~tP", [??Expr, Erlflow__Shown, Depth]), Erlflow__Shown end)).
-define(debugTime(Text, Expr),
    ?LET({Erlflow__Time, Erlflow__Timed}, timer:tc(fun() -> (Expr) end),
         begin ?debugFmt("~ts: ~.3f s", [Text, Erlflow__Time / 1000000]), Erlflow__Timed end)).

-endif.
