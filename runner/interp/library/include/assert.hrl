%% The assertion macros, for where OTP is not installed. Their errors have the shape of OTP's.
-ifndef(ASSERT_HRL).
-define(ASSERT_HRL, true).

-ifdef(ASSERT).
-undef(NOASSERT).
-endif.

-ifdef(NOASSERT).
-define(ERLFLOW_CHECK(Check), ok).
-else.
%% The fun keeps the variables of a check to itself.
-define(ERLFLOW_CHECK(Check), (fun() -> Check end)()).
-endif.

-define(ERLFLOW_FAIL(Name, Comment, Details), erlang:error({Name, [{module, ?MODULE}, {line, ?LINE}] ++ Comment ++ Details})).

-define(ERLFLOW_TRUTH(Want, Expr, Text, Comment), ?ERLFLOW_CHECK(
    case (Expr) of
        Want -> ok;
        Erlflow__Value ->
            ?ERLFLOW_FAIL(assert, Comment, [{expression, Text}, {expected, Want},
                {if is_boolean(Erlflow__Value) -> value; true -> not_boolean end, Erlflow__Value}])
    end)).
-define(assert(Expr), ?ERLFLOW_TRUTH(true, Expr, ??Expr, [])).
-define(assert(Expr, Comment), ?ERLFLOW_TRUTH(true, Expr, ??Expr, [{comment, (Comment)}])).
-define(assertNot(Expr), ?ERLFLOW_TRUTH(false, Expr, ??Expr, [])).
-define(assertNot(Expr, Comment), ?ERLFLOW_TRUTH(false, Expr, ??Expr, [{comment, (Comment)}])).

-define(ERLFLOW_EQUAL(Want, Expr, Text, Comment), ?ERLFLOW_CHECK(
    case {(Want), (Expr)} of
        {Erlflow__Same, Erlflow__Same} -> ok;
        {Erlflow__Want, Erlflow__Value} ->
            ?ERLFLOW_FAIL(assertEqual, Comment, [{expression, Text}, {expected, Erlflow__Want}, {value, Erlflow__Value}])
    end)).
-define(assertEqual(Want, Expr), ?ERLFLOW_EQUAL(Want, Expr, ??Expr, [])).
-define(assertEqual(Want, Expr, Comment), ?ERLFLOW_EQUAL(Want, Expr, ??Expr, [{comment, (Comment)}])).

-define(ERLFLOW_DIFFERENT(Other, Expr, Text, Comment), ?ERLFLOW_CHECK(
    case {(Other), (Expr)} of
        {Erlflow__Same, Erlflow__Same} -> ?ERLFLOW_FAIL(assertNotEqual, Comment, [{expression, Text}, {value, Erlflow__Same}]);
        _ -> ok
    end)).
-define(assertNotEqual(Other, Expr), ?ERLFLOW_DIFFERENT(Other, Expr, ??Expr, [])).
-define(assertNotEqual(Other, Expr, Comment), ?ERLFLOW_DIFFERENT(Other, Expr, ??Expr, [{comment, (Comment)}])).

-define(ERLFLOW_MATCH(Name, Want, Pattern, Expr, Texts, Comment), ?ERLFLOW_CHECK(
    begin
        Erlflow__Subject = (Expr),
        case Erlflow__Subject of Pattern -> Want; _ -> not Want end
            orelse ?ERLFLOW_FAIL(Name, Comment, Texts ++ [{value, Erlflow__Subject}]),
        ok
    end)).
-define(ERLFLOW_TEXTS(Pattern, Expr), [{expression, Expr}, {pattern, Pattern}]).
-define(assertMatch(Pattern, Expr),
    ?ERLFLOW_MATCH(assertMatch, true, Pattern, Expr, ?ERLFLOW_TEXTS(??Pattern, ??Expr), [])).
-define(assertMatch(Pattern, Expr, Comment),
    ?ERLFLOW_MATCH(assertMatch, true, Pattern, Expr, ?ERLFLOW_TEXTS(??Pattern, ??Expr), [{comment, (Comment)}])).
-define(assertNotMatch(Pattern, Expr),
    ?ERLFLOW_MATCH(assertNotMatch, false, Pattern, Expr, ?ERLFLOW_TEXTS(??Pattern, ??Expr), [])).
-define(assertNotMatch(Pattern, Expr, Comment),
    ?ERLFLOW_MATCH(assertNotMatch, false, Pattern, Expr, ?ERLFLOW_TEXTS(??Pattern, ??Expr), [{comment, (Comment)}])).

-define(ERLFLOW_RAISES(Name, Want, Class, Reason, Expr, Comment), ?ERLFLOW_CHECK(
    begin
        Erlflow__Texts = ?ERLFLOW_TEXTS("{ " ++ ??Class ++ " , " ++ ??Reason ++ " , [...] }", ??Expr),
        try (Expr) of
            Erlflow__Result when Want -> ?ERLFLOW_FAIL(Name, Comment, Erlflow__Texts ++ [{unexpected_success, Erlflow__Result}]);
            _ -> ok
        catch
            Erlflow__Class:Erlflow__Reason:Erlflow__Stack ->
                case {Erlflow__Class, Erlflow__Reason} of {Class, Reason} -> Want; _ -> not Want end
                    orelse ?ERLFLOW_FAIL(Name, Comment,
                        Erlflow__Texts ++ [{unexpected_exception, {Erlflow__Class, Erlflow__Reason, Erlflow__Stack}}]),
                ok
        end
    end)).
-define(assertException(Class, Reason, Expr), ?ERLFLOW_RAISES(assertException, true, Class, Reason, Expr, [])).
-define(assertException(Class, Reason, Expr, Comment),
    ?ERLFLOW_RAISES(assertException, true, Class, Reason, Expr, [{comment, (Comment)}])).
-define(assertNotException(Class, Reason, Expr), ?ERLFLOW_RAISES(assertNotException, false, Class, Reason, Expr, [])).
-define(assertNotException(Class, Reason, Expr, Comment),
    ?ERLFLOW_RAISES(assertNotException, false, Class, Reason, Expr, [{comment, (Comment)}])).
-define(assertError(Reason, Expr), ?assertException(error, Reason, Expr)).
-define(assertError(Reason, Expr, Comment), ?assertException(error, Reason, Expr, Comment)).
-define(assertExit(Reason, Expr), ?assertException(exit, Reason, Expr)).
-define(assertExit(Reason, Expr, Comment), ?assertException(exit, Reason, Expr, Comment)).
-define(assertThrow(Reason, Expr), ?assertException(throw, Reason, Expr)).
-define(assertThrow(Reason, Expr, Comment), ?assertException(throw, Reason, Expr, Comment)).

-endif.
