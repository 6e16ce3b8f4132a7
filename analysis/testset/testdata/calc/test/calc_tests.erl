-module(calc_tests).
-include_lib("eunit/include/eunit.hrl").

digit_test() -> ?assertEqual({ok, 7}, calc:run("7")).
number_test() -> ?assertEqual({ok, 120}, calc:run("120")).
thousand_test() -> ?assertEqual({ok, 1000}, calc:run("1k")).
too_big_test() -> ?assertEqual({error, too_big}, calc:run("1k+1")).
sum_test() -> ?assertEqual({ok, 3}, calc:run("1+2")).
spaced_sum_test() -> ?assertEqual({ok, 3}, calc:run("1 + 2")).
other_sum_test() -> ?assertEqual({ok, 9}, calc:run("4+5")).
difference_test() -> ?assertEqual({ok, 4}, calc:run("9-3-2")).
product_test() -> ?assertEqual({ok, 6}, calc:run("2*3")).
other_product_test() -> ?assertEqual({ok, 20}, calc:run("4*5")).
quotient_test() -> ?assertEqual({ok, 4}, calc:run("9/2")).
zero_test() -> ?assertEqual({error, zero}, calc:run("1/0")).
precedence_test() -> ?assertEqual({ok, 7}, calc:run("1+2*3")).
minus_test() -> ?assertEqual({ok, -4}, calc:run("-4")).
less_test() -> ?assertEqual({ok, 1}, calc:run("1<1+1")).
not_less_test() -> ?assertEqual({ok, 0}, calc:run("2<2")).
equal_test() -> ?assertEqual({ok, 1}, calc:run("2=2")).
brackets_test() -> ?assertEqual({ok, 9}, calc:run("(1+2)*3")).
deep_test() -> ?assertEqual({ok, 1}, calc:run("(((1)))")).
too_deep_test() -> ?assertEqual({error, too_deep}, calc:run("((((1))))")).
unclosed_test() -> ?assertEqual({error, unclosed}, calc:run("(1")).
empty_test() -> ?assertEqual({error, no_operand}, calc:run("")).
left_over_test() -> ?assertEqual({error, {left_over, 1}}, calc:run("1 2")).
bad_character_test() -> ?assertEqual({error, {bad_character, $?}}, calc:run("1?")).

names_test_() ->
    Names = [{$a, 2}, {$z, 5}],
    [?_assertEqual({ok, 2}, calc:run("a", Names)),
     ?_assertEqual({ok, 10}, calc:run("a*z", Names)),
     ?_assertEqual({error, {unknown, $b}}, calc:run("b", Names))].
