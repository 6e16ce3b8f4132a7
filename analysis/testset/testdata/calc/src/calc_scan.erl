-module(calc_scan).
-export([tokens/1]).
-include("calc.hrl").

-spec tokens(string()) -> [term()].
tokens([]) -> [];
tokens([$\s | Rest]) -> tokens(Rest);
tokens([C | _] = Text) when ?IS_DIGIT(C) -> number(Text, 0);
tokens([C | Rest]) when C >= $a, C =< $z -> [{name, C} | tokens(Rest)];
tokens([C | Rest]) ->
    case lists:member(C, "+-*/<=()") of
        true -> [C | tokens(Rest)];
        false -> throw({bad_character, C})
    end.

-spec number(string(), integer()) -> [term()].
number([C | Rest], N) when ?IS_DIGIT(C) -> number(Rest, N * ?BASE + C - $0);
number([$k | Rest], N) -> [{number, N * 1000} | tokens(Rest)];
number(Rest, N) -> [{number, N} | tokens(Rest)].

-ifdef(TEST).
-include_lib("eunit/include/eunit.hrl").

blank_test() -> ?assertEqual([], tokens("  ")).
-endif.
