%% Calls library functions on seeded random arguments, and prints a line for each call.
%% The interpreter must print what the BEAM prints.
-module(agreement).
-export([run/1]).

-spec run(pos_integer()) -> ok.
run(Rounds) ->
    lists:foreach(fun({Module, Name, Types}) ->
        put(seed, lists:sum(atom_to_list(Name)) + length(Types)),
        [trial(Module, Name, Types) || _ <- lists:seq(1, Rounds)]
    end, [{M, F, Types} || {M, Functions} <- signatures(), {Names, Types} <- Functions, F <- Names]).

%% In one call of five, one argument is of another type, but never a count that would fill the memory.
trial(Module, Name, Types) ->
    Wrong = below(5 * length(Types) + 1),
    Args = [make(if I =:= Wrong -> stray(Module, Name, Type); true -> Type end) || {I, Type} <- lists:zip(lists:seq(1, length(Types)), Types)],
    Outcome = try plain(Module, Name, apply(Module, Name, [real(A) || A <- Args])) catch Class:Reason -> {Class, cause(Reason)} end,
    io:format("~w:~w ~w -> ~w~n", [Module, Name, Args, Outcome]).

%% What OTP makes of some malformed arguments is an accident of how far it reads, and varies by release.
stray(string, _, {one_of, _} = Option) -> Option;
stray(lists, Name, Type) when Name =:= merge; Name =:= merge3; Name =:= umerge -> Type;
stray(lists, Name, _) when Name =:= keysort; Name =:= ukeysort; Name =:= sort; Name =:= zip -> foreign;
stray(Module, Name, _) when Module =:= string; Module =:= binary; Name =:= binary_part -> foreign;
stray(unicode, Name, _) when Name =/= characters_to_list, Name =/= characters_to_binary -> foreign;
stray(_, _, _) -> stray.

%% These results are the same text in another nesting, or differ in the last bits from one C library to the next.
plain(io_lib, _, Text) when is_list(Text) -> list_to_atom(lists:sublist([C band 127 || C <- lists:flatten(Text)], 200));
plain(math, _, X) -> float_to_list(X, [{scientific, 9}]);
plain(string, Name, Text) when Name =:= pad; Name =:= replace; Name =:= reverse; Name =:= titlecase; Name =:= chomp ->
    unicode:characters_to_list(Text);
plain(proplists, get_keys, Keys) -> lists:sort(Keys);
plain(_, _, Value) -> Value.

cause({badarity, _}) -> badarity;
cause(Reason) -> Reason.

signatures() ->
    [{erlang, [
        {['+', '-', '*', '/', 'div', 'rem', '==', '=:=', '<', '>=', min, max], [number, number]},
        {['band', 'bor', 'bxor'], [integer, integer]}, {['bsl', 'bsr'], [integer, small]},
        {['<', '==', '=:=', '++', '--', 'and', 'xor'], [any, any]}, {['++', '--'], [list, list]},
        {['-', '+', 'bnot', abs, float, round, trunc, ceil, floor], [number]},
        {[hd, tl, length, list_to_tuple], [list]}, {[size, tuple_size, tuple_to_list], [tuple]},
        {[element, delete_element], [index, tuple]}, {[setelement, insert_element], [index, tuple, any]},
        {[append_element], [tuple, any]}, {[make_tuple], [index, atom]},
        {[is_atom, is_binary, is_bitstring, is_boolean, is_float, is_integer, is_list, is_map, is_number, is_tuple, phash2], [any]},
        {[phash, phash2], [any, {one_of, [1, 7, 1 bsl 27, 1 bsl 32]}]}, {[is_record], [tuple, atom]}, {[is_record], [tuple, atom, index]},
        {[atom_to_list, atom_to_binary], [atom]}, {[list_to_atom], [text]}, {[binary_to_atom], [utf8]},
        {[integer_to_list, integer_to_binary], [integer]}, {[integer_to_list], [integer, base]},
        {[list_to_integer, list_to_float], [numeral]}, {[list_to_integer], [numeral, base]},
        {[binary_to_integer, binary_to_float], [{bytes, numeral}]},
        {[float_to_list, float_to_binary], [float]},
        {[float_to_list], [float, {one_of, [[short], [{decimals, 0}], [{decimals, 4}], [{decimals, 6}, compact], [{scientific, 3}]]}]},
        {[binary_to_list, bitstring_to_list, bit_size, byte_size, size], [bits]}, {[binary_to_list, binary_part], [binary, index, small]},
        {[split_binary], [binary, index]}, {[list_to_binary, iolist_to_binary, iolist_size, list_to_bitstring, crc32, adler32, md5], [iolist]},
        {[map_get, is_map_key], [key, map]}, {[map_size], [map]},
        {[convert_time_unit], [integer, unit, unit]}]},
     {lists, [
        {[sort, usort], [{list, {either, [small, atom, pair]}}]},
        {[reverse, last, droplast, min, max, flatten, flatlength, enumerate, uniq], [list]},
        {[sum], [{list, number}]}, {[append, merge, umerge], [{list, sorted}]}, {[concat], [{list, {either, [atom, small, text]}}]},
        {[append, subtract, reverse, prefix, suffix, zip], [list, list]}, {[merge, umerge], [sorted, sorted]},
        {[merge3], [sorted, sorted, sorted]},
        {[nth, nthtail, split, duplicate, enumerate], [index, list]}, {[sublist], [list, index]}, {[sublist], [list, index, index]},
        {[member, delete, join], [key, list]}, {[seq], [small, small]}, {[seq], [small, small, small]}, {[unzip], [pairs]},
        {[keyfind, keymember, keysearch, keytake, keydelete], [key, index, pairs]}, {[keyreplace, keystore], [key, index, pairs, tuple]},
        {[keysort, ukeysort], [{one_of, [1, 2]}, pairs]}, {[keymap], [{f, wrap}, index, pairs]},
        {[map, foreach, flatmap, uniq], [{f, wrap}, list]},
        {[all, any, filter, partition, takewhile, dropwhile, splitwith, search, filtermap], [{f, test}, list]},
        {[foldl, foldr, mapfoldl, mapfoldr], [{f, pair}, key, list]}, {[sort, usort], [{f, order}, list]}, {[zipwith], [{f, pair}, list, list]}]
        ++ since(26, [{[zip], [list, list, {one_of, [fail, trim, {pad, {x, y}}]}]}, {[enumerate], [small, small, list]}])},
     {maps, [
        {[size, keys, values, to_list], [map]}, {[get, find, is_key, remove, take], [key, map]}, {[get], [key, map, any]},
        {[put, update], [key, any, map]}, {[merge, intersect], [map, map]}, {[with, without], [{list, key}, map]},
        {[from_list], [{list, {pair, key}}]}, {[from_keys], [{list, key}, any]}, {[map, foreach], [{f, pair}, map]},
        {[filter, filtermap], [{f, order}, map]}, {[fold], [{f, triple}, key, map]}, {[merge_with, intersect_with], [{f, triple}, map, map]},
        {[update_with], [key, {f, wrap}, map]}, {[update_with], [key, {f, wrap}, any, map]}, {[groups_from_list], [{f, test}, list]}]},
     {proplists, [
        {[get_value, get_bool, lookup, lookup_all, is_defined, delete, get_all_values, append_values], [key, properties]},
        {[get_value], [key, properties, any]}, {[unfold, compact], [properties]}, {[property], [any]},
        {[split], [properties, {one_of, [[], [a], [b, 1, a, b]]}]}, {[substitute_aliases], [{one_of, [[], [{a, b}, {b, 1}], [{1, a}]]}, properties]}]},
     {binary, [
        {[first, last, copy, bin_to_list, decode_unsigned, encode_hex], [binary]}, {[at, copy], [binary, index]},
        {[part, bin_to_list], [binary, index, small]}, {[encode_unsigned], [integer]}, {[decode_hex], [{bytes, numeral}]},
        {[encode_unsigned], [integer, {one_of, [big, little]}]}, {[longest_common_prefix, longest_common_suffix], [{list, binary}]},
        {[match, matches, split], [binary, pattern]}, {[replace], [binary, pattern, binary]},
        {[split], [binary, pattern, {list, {one_of, [global, trim, trim_all]}}]}, {[replace], [binary, pattern, binary, {one_of, [[], [global]]}]}]},
     {string, [
        {[length, is_empty, reverse, uppercase, lowercase, casefold, titlecase, trim, chomp, to_graphemes], [chardata]},
        {[to_integer, to_float], [{either, [numeral, {bytes, numeral}]}]}, {[equal, find, prefix, split], [chardata, needle]},
        {[split], [chardata, needle, {one_of, [leading, trailing, all]}]}, {[find], [chardata, needle, {one_of, [leading, trailing]}]},
        {[replace], [chardata, needle, needle, {one_of, [leading, trailing, all]}]}, {[lexemes, take], [chardata, needle]},
        {[trim], [chardata, {one_of, [leading, trailing, both]}, needle]}, {[slice, pad], [chardata, index]},
        {[slice], [chardata, index, index]}, {[pad], [chardata, index, {one_of, [leading, trailing, both]}]},
        {[len, to_lower, to_upper, strip, words], [text]}, {[tokens, str, rstr, span, cspan, concat], [text, needle]}, {[join], [{list, text}, needle]},
        {[left, right, centre, substr, copies], [text, index]}, {[substr, sub_string], [text, index, index]}, {[chr, rchr], [text, char]}]},
     {unicode, [
        {[characters_to_list, characters_to_binary], [{either, [chardata, iolist]}]}, {[characters_to_nfc_list, characters_to_nfd_binary], [chardata]},
        {[characters_to_list], [iolist, {one_of, [latin1, utf8]}]},
        {[characters_to_binary], [chardata, {one_of, [unicode]}, {one_of, [utf8, utf16, {utf32, little}]}]}]},
     {math, [{[sin, cos, atan, sinh, exp, log, log2, log10, sqrt, ceil, floor, acos, erf], [modest]}, {[pow, fmod, atan2], [modest, modest]}]},
     {io_lib, [
        {[format], [{one_of, ["~w", "~p", "~tp", "~10w", "~-12w|", "~20p", "~lp", "at ~0p~n"]}, {one, nested}]},
        {[format], [{one_of, ["~s", "~ts", "~5s", "~-7ts|", "~7.3.*s", "~.2s"]}, {one, {either, [chardata, atom, iolist]}}]},
        {[format], [{one_of, ["~f", "~.2f", "~8.3f", "~e", "~.3e", "~g", "~10.4g", "~p"]}, {one, float}]},
        {[format], [{one_of, ["~b", "~.16B", "~8.2.0b", "~.16#", "~.36+", "~4w", "~c"]}, {one, {either, [small, char]}}]},
        {[format], [{one_of, ["~W", "~P"]}, {with_depth, nested}]}, {[format], [{one_of, ["~", "~z", "~~~n", "~w~w", "~i"]}, list]},
        {[write], [nested]}, {[printable_list, printable_unicode_list, char_list, deep_char_list], [text]}]},
     {timer, [{[seconds, minutes, hours], [number]}, {[hms], [small, small, small]}]}].

since(Release, Functions) -> [F || ?OTP_RELEASE >= Release, F <- Functions].

%%% Arguments

below(N) ->
    Next = (get(seed) * 6364136223846793005 + 1442695040888963407) band (1 bsl 64 - 1),
    put(seed, Next),
    (Next bsr 33) rem N.

pick(Choices) -> lists:nth(below(length(Choices)) + 1, Choices).

many(Type, Most) -> [make(Type) || _ <- lists:seq(1, below(Most + 1))].

make({one_of, Choices}) -> pick(Choices);
make({either, Types}) -> make(pick(Types));
make({list, Type}) -> many(Type, 4);
make({one, Type}) -> [make(Type)];
make({with_depth, Type}) -> [make(Type), below(9)];
make({pair, Type}) -> {make(Type), make(small)};
make({bytes, Type}) -> list_to_binary(make(Type));
make({f, _} = Fun) -> Fun;
make(any) -> make(pick([integer, stray, stray, stray]));
make(stray) -> make(pick([foreign, foreign, foreign, foreign, list, bits, text, improper]));
make(foreign) -> make(pick([small, float, atom, pair, map]));
make(pair) -> make({pair, key});
make(nested) -> nested(3);
make(small) -> below(12) - 3;
make(index) -> below(6);
make(base) -> below(38);
make(unit) -> pick([second, millisecond, nanosecond, 7]);
make(integer) -> (1 bsl pick([0, 4, 27, 31, 59, 63, 64, 130]) + make(small)) * pick([1, -1]);
make(float) -> make(small) / pick([1, 3, 8]) * pick([1, 1, 1.0e-7, 1000, 1.0e19, 1.0e300]) + 0.0;
make(modest) -> pick([make(small), make(small) / 7]);
make(number) -> make(pick([small, integer, float]));
make(atom) -> pick([a, b, true, false, 'Quoted atom', '', 'é', 'and']);
make(key) -> pick([1, 2, 2.0, 3, a, {1}, "k"]);
make(list) -> many(key, 5);
make(sorted) -> lists:usort(many(small, 4));
make(improper) -> [make(key), make(key) | make(small)];
make(tuple) -> list_to_tuple(make(list));
make(pairs) -> many({pair, key}, 5);
make(properties) -> many({either, [{pair, key}, key, tuple, {one_of, [{a, true}, {a, [1]}]}]}, 5);
make(map) -> maps:from_list(make(pairs));
make(char) -> pick("ab B,\n1é");
make(text) -> many(char, 7);
make(needle) -> many({one_of, "ab ,"}, 2);
make(unicode) -> many({either, [char, char, {one_of, "ßΩ\x{301}\x{1F600}"}]}, 7);
make(utf8) -> unicode:characters_to_binary(make(unicode));
make(chardata) -> make(pick([unicode, utf8]));
make(numeral) -> pick(["", "", "-", "+"]) ++ many({one_of, "0019"}, 3) ++ pick(["", "", ".5", ".", "e3", ".25e-2", "fF", " x"]);
make(binary) -> list_to_binary(many({one_of, [0, $a, $a, $b, 255]}, 7));
make(bits) -> <<(make(binary))/binary, (below(8)):(pick([0, 0, 3]))>>;
make(pattern) -> pick([<<"a">>, <<"ab">>, <<"aa">>, <<>>, [<<"a">>, <<"ab">>, <<0>>]]);
make(iolist) -> many({either, [char, binary, text]}, 4).

nested(0) -> make(any);
nested(Depth) ->
    Parts = [nested(Depth - 1) || _ <- lists:seq(1, below(4))],
    pick([Parts, list_to_tuple(Parts), list_to_tuple([tag | Parts]), maps:from_list(lists:enumerate(Parts)), make(any)]).

real({f, wrap}) -> fun(X) -> [X] end;
real({f, test}) -> fun erlang:is_number/1;
real({f, pair}) -> fun(X, Y) -> {X, Y} end;
real({f, triple}) -> fun(X, Y, Z) -> {X, Y, Z} end;
real({f, order}) -> fun erlang:'=<'/2;
real(Other) -> Other.
