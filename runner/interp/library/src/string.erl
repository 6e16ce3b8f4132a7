%% The part of string that is not in package bif. The functions on chardata work on its
%% grapheme clusters, and answer with a binary for a binary and else with a flat list.
-module(string).
-export([chomp/1, equal/2, equal/3, find/2, find/3, is_empty/1, length/1, lexemes/2, next_codepoint/1,
         next_grapheme/1, nth_lexeme/3, pad/2, pad/3, pad/4, prefix/2, replace/3, replace/4, reverse/1,
         slice/2, slice/3, split/2, split/3, take/2, take/3, take/4, titlecase/1, to_float/1,
         to_integer/1, trim/1, trim/2, trim/3]).
-export([centre/2, centre/3, chars/2, chars/3, chr/2, concat/2, copies/2, cspan/2, join/2, left/2, left/3,
         len/1, rchr/2, right/2, right/3, rstr/2, span/2, str/2, strip/1, strip/2, strip/3, sub_string/2,
         sub_string/3, substr/2, substr/3, to_lower/1, to_upper/1, tokens/2, words/1, words/2]).
-compile({no_auto_import, [length/1]}).

-type text() :: unicode:chardata().
-type cluster() :: char() | [char()].
-type side() :: leading | trailing.

-define(WHITESPACE, ["\r\n" | "\t\n\v\f\r \x{85}\x{200E}\x{200F}\x{2028}\x{2029}"]).

clusters(Text) -> string:to_graphemes(Text).

%% Those of a text to search for.
sought(Pattern) when is_list(Pattern); is_binary(Pattern) -> clusters(Pattern);
sought(_) -> error(badarg).

%% Those of a text to search in.
searched(Text) when is_list(Text); is_binary(Text) -> clusters(Text);
searched(Other) -> error({badmatch, Other}).

like(Text, Clusters) when is_binary(Text) -> unicode:characters_to_binary(Clusters);
like(_, Clusters) -> lists:flatten(Clusters).

among(Set) -> fun(C) -> lists:member(C, Set) end.

outside(Set) -> fun(C) -> not lists:member(C, Set) end.

-spec length(text()) -> non_neg_integer().
length(Text) -> erlang:length(clusters(Text)).

-spec reverse(text()) -> [cluster()].
reverse(Text) -> lists:reverse(clusters(Text)).

-spec is_empty(text()) -> boolean().
is_empty([First | Rest]) -> is_empty(First) andalso is_empty(Rest);
is_empty(Text) -> Text =:= [] orelse Text =:= <<>>.

-spec equal(text(), text()) -> boolean().
equal([], B) -> is_empty(B);
equal(A, B) -> clusters(A) =:= clusters(B).

-spec equal(text(), text(), boolean()) -> boolean().
equal(A, B, true) -> equal(string:casefold(A), string:casefold(B));
equal(A, B, false) -> equal(A, B).

-spec next_codepoint(text()) -> maybe_improper_list(char(), text()).
next_codepoint([C | _] = Text) when is_integer(C) -> Text;
next_codepoint(<<C/utf8, Rest/binary>>) -> [C | Rest];
next_codepoint(Text) -> lists:flatten(clusters(Text)).

-spec next_grapheme(text()) -> maybe_improper_list(cluster(), text()).
next_grapheme([C, Next | _] = Text) when C >= $\s, C < 128, Next < 128 -> Text;
next_grapheme(<<C, Next, _/binary>> = Text) when C >= $\s, C < 128, Next < 128 ->
    [C | binary_part(Text, 1, byte_size(Text) - 1)];
next_grapheme(Text) ->
    case clusters(Text) of
        [First | Rest] -> [First | like(Text, Rest)];
        [] -> []
    end.

-spec titlecase(text()) -> text().
titlecase(Text) ->
    case lists:flatten(clusters(Text)) of
        [First | Rest] -> like(Text, [string:'$title'([First]) | Rest]);
        [] -> Text
    end.

-spec slice(text(), non_neg_integer()) -> text().
slice(Text, Start) when is_integer(Start), Start >= 0 -> slice(Text, Start, infinity).

-spec slice(text(), non_neg_integer(), non_neg_integer() | infinity) -> text().
slice(Text, 0, infinity) -> Text;
slice(Text, _, 0) -> like(Text, []);
slice(Text, Start, infinity) -> slice(Text, Start, length(Text));
slice(Text, Start, N) when is_integer(Start), Start >= 0, is_integer(N), N >= 0 ->
    like(Text, lists:sublist(clusters(Text), Start + 1, N)).

-spec pad(text(), integer()) -> text().
pad(Text, Width) -> pad(Text, Width, trailing).

-spec pad(text(), integer(), side() | both) -> text().
pad(Text, Width, Side) -> pad(Text, Width, Side, $\s).

-spec pad(text(), integer(), side() | both, cluster()) -> text().
pad(Text, Width, Side, With) when is_integer(Width), Side =:= leading orelse Side =:= trailing orelse Side =:= both ->
    N = max(0, Width - length(Text)),
    case Side of
        leading -> [lists:duplicate(N, With), Text];
        trailing -> [Text | lists:duplicate(N, With)];
        both -> [lists:duplicate(N div 2, With), Text, lists:duplicate(N div 2, With) | lists:duplicate(N rem 2, With)]
    end.

-spec take(text(), [cluster()]) -> {text(), text()}.
take(Text, Set) -> take(Text, Set, false).

-spec take(text(), [cluster()], boolean()) -> {text(), text()}.
take(Text, Set, Complement) -> take(Text, Set, Complement, leading).

-spec take(text(), [cluster()], boolean(), side()) -> {text(), text()}.
take(Text, [], false, leading) -> {like(Text, []), Text};
take(Text, _, _, _) when Text =:= []; Text =:= <<>> -> {Text, Text};
take(Text, Set, Complement, Side) when is_boolean(Complement) ->
    is_list(Set) orelse error(badarg),
    {Front, Back} = part(fun(C) -> lists:member(C, Set) =/= Complement end, clusters(Text), Side),
    {like(Text, Front), like(Text, Back)}.

part(Test, Clusters, leading) -> lists:splitwith(Test, Clusters);
part(Test, Clusters, trailing) ->
    {Back, Front} = lists:splitwith(Test, lists:reverse(Clusters)),
    {lists:reverse(Front), lists:reverse(Back)}.

-spec trim(text()) -> text().
trim(Text) -> trim(Text, both).

-spec trim(text(), side() | both) -> text().
trim(Text, Side) -> trim(Text, Side, ?WHITESPACE).

-spec trim(text(), side() | both, [cluster()]) -> text().
trim(Text, _, []) -> Text;
trim(Text, leading, Set) when is_list(Set) -> element(2, take(Text, Set, false, leading));
trim(Text, trailing, Set) when is_list(Set) -> element(1, take(Text, Set, false, trailing));
trim(Text, both, Set) -> trim(trim(Text, leading, Set), trailing, Set).

-spec chomp(text()) -> text().
chomp(Text) -> trim(Text, trailing, ["\r\n", $\n]).

-spec lexemes(text(), [cluster()]) -> [text()].
lexemes([], _) -> [];
lexemes(Text, []) -> [Text];
lexemes(Text, Separators) when is_list(Separators) -> [like(Text, Word) || Word <- tokens(clusters(Text), Separators)].

-spec nth_lexeme(text(), pos_integer(), [cluster()]) -> text().
nth_lexeme(Text, N, Separators) -> like(Text, lists:sublist(lexemes(Text, Separators), N, 1)).

%% Searches compare code points, and a match has to end with a cluster.
after_prefix(Clusters, []) -> Clusters;
after_prefix([C | Clusters], [C | Prefix]) -> after_prefix(Clusters, Prefix);
after_prefix(_, _) -> nomatch.

-spec prefix(text(), text()) -> text() | nomatch.
prefix(Text, []) -> Text;
prefix(Text, Prefix) ->
    Sought = sought(Prefix),
    case after_prefix(clusters(Text), Sought) of
        nomatch -> nomatch;
        Rest -> like(Text, Rest)
    end.

%% What is before and after the first or the last match.
search(Clusters, Pattern, leading) -> search_from(Clusters, Pattern, []);
search(Clusters, Pattern, trailing) ->
    case search_from(lists:reverse(Clusters), lists:reverse(Pattern), []) of
        {After, Before} -> {lists:reverse(Before), lists:reverse(After)};
        nomatch -> nomatch
    end.

search_from([C | Rest] = Clusters, Pattern, Before) ->
    case after_prefix(Clusters, Pattern) of
        nomatch -> search_from(Rest, Pattern, [C | Before]);
        After -> {lists:reverse(Before), After}
    end;
search_from([], _, _) -> nomatch.

-spec find(text(), text()) -> text() | nomatch.
find(Text, Pattern) -> find(Text, Pattern, leading).

-spec find(text(), text(), side()) -> text() | nomatch.
find(Text, Pattern, _) when Pattern =:= []; Pattern =:= <<>> -> Text;
find(Text, Pattern, Side) ->
    Sought = sought(Pattern),
    case search(searched(Text), Sought, Side) of
        {_, After} -> like(Text, Sought ++ After);
        nomatch -> nomatch
    end.

-spec split(text(), text()) -> [text()].
split(Text, Pattern) -> split(Text, Pattern, leading).

-spec split(text(), text(), side() | all) -> [text()].
split(Text, Pattern, Where) ->
    case sought(Pattern) of
        [] -> [Text];
        Sought -> [like(Text, Part) || Part <- parts(searched(Text), Sought, Where)]
    end.

parts(Clusters, Pattern, Where) ->
    case search(Clusters, Pattern, case Where of all -> leading; leading -> leading; trailing -> trailing end) of
        {Before, After} when Where =:= all -> [Before | parts(After, Pattern, all)];
        {Before, After} -> [Before, After];
        nomatch -> [Clusters]
    end.

-spec replace(text(), text(), text()) -> [text()].
replace(Text, Pattern, With) -> replace(Text, Pattern, With, leading).

-spec replace(text(), text(), text(), side() | all) -> [text()].
replace(Text, Pattern, With, Where) -> lists:join(With, split(Text, Pattern, Where)).

-spec to_integer(text()) -> {integer(), text()} | {error, no_integer | badarg}.
to_integer(Text) -> number(Text, [sign, digits], fun list_to_integer/1, no_integer).

-spec to_float(text()) -> {float(), text()} | {error, no_float | badarg}.
to_float(Text) ->
    Plain = [sign, digits, ".,", digits],
    case number(Text, Plain ++ ["eE", sign, digits], fun list_to_float/1, no_float) of
        {error, _} -> number(Text, Plain, fun list_to_float/1, no_float);
        Result -> Result
    end.

number(Text, Syntax, Convert, Failure) ->
    try scan(Syntax, clusters(Text), []) of
        {Number, Rest} -> try {Convert(Number), like(Text, Rest)} catch error:badarg -> {error, Failure} end;
        nomatch -> {error, Failure}
    catch
        error:_ -> {error, badarg}
    end.

scan([], Rest, Seen) -> {lists:reverse(Seen), Rest};
scan([sign | Syntax], [C | Rest], Seen) when C =:= $+; C =:= $- -> scan(Syntax, Rest, [C | Seen]);
scan([sign | Syntax], Rest, Seen) -> scan(Syntax, Rest, Seen);
scan([digits | Syntax], [C | _] = Text, Seen) when C >= $0, C =< $9 ->
    {Digits, Rest} = lists:splitwith(among("0123456789"), Text),
    scan(Syntax, Rest, lists:reverse(Digits, Seen));
scan([[A, B] | Syntax], [C | Rest], Seen) when C =:= A; C =:= B -> scan(Syntax, Rest, [C | Seen]);
scan(_, _, _) -> nomatch.

%%% The older functions, on flat lists of Latin-1 characters

-spec len(string()) -> non_neg_integer().
len(String) -> erlang:length(String).

-spec concat(string(), string()) -> string().
concat(A, B) -> A ++ B.

-spec join([string()], string()) -> string().
join([], Separator) when is_list(Separator) -> [];
join([First | Rest], Separator) -> First ++ lists:append([Separator ++ String || String <- Rest]).

-spec tokens(string(), string()) -> [string()].
tokens(_, Separators) when not is_list(Separators) -> error({case_clause, Separators});
tokens(String, []) when not is_list(String) -> error({case_clause, String});
tokens(String, Separators) ->
    case lists:splitwith(outside(Separators), lists:dropwhile(among(Separators), String)) of
        {[], []} -> [];
        {Token, Rest} -> [Token | tokens(Rest, Separators)]
    end.

-spec chars(char(), non_neg_integer()) -> string().
chars(C, N) -> chars(C, N, []).

-spec chars(char(), non_neg_integer(), string()) -> string().
chars(C, N, Tail) when is_integer(C) -> lists:duplicate(N, C) ++ Tail.

-spec copies(string(), non_neg_integer()) -> string().
copies(String, N) when is_list(String) -> lists:append(lists:duplicate(N, String)).

-spec chr(string(), char()) -> non_neg_integer().
chr(String, C) when is_integer(C) -> str(String, [C]).

-spec rchr(string(), char()) -> non_neg_integer().
rchr(String, C) when is_integer(C) -> rstr(String, [C]).

-spec str(string(), string()) -> non_neg_integer().
str(String, Part) -> index(String, Part, leading).

-spec rstr(string(), string()) -> non_neg_integer().
rstr(String, Part) -> index(String, Part, trailing).

index(String, Part, Side) when is_list(String), is_list(Part) ->
    case Part =/= [] andalso search(String, Part, Side) of
        {Before, _} -> len(Before) + 1;
        _ -> 0
    end.

-spec span(string(), string()) -> non_neg_integer().
span(String, Set) when is_list(Set) -> len(lists:takewhile(among(Set), String)).

-spec cspan(string(), string()) -> non_neg_integer().
cspan(String, Set) when is_list(Set) -> len(lists:takewhile(outside(Set), String)).

-spec substr(string(), pos_integer()) -> string().
substr(String, Start) when is_integer(Start), Start > 0 -> lists:nthtail(Start - 1, String).

-spec substr(string(), pos_integer(), non_neg_integer()) -> string().
substr(String, Start, N) -> lists:sublist(substr(String, Start), N).

-spec sub_string(string(), pos_integer()) -> string().
sub_string(String, Start) -> substr(String, Start).

-spec sub_string(string(), pos_integer(), pos_integer()) -> string().
sub_string(String, Start, Stop) when is_integer(Start), is_integer(Stop); ?OTP_RELEASE < 26 -> substr(String, Start, Stop - Start + 1).

-spec strip(string()) -> string().
strip(String) -> strip(String, both).

-spec strip(string(), left | right | both) -> string().
strip(String, Side) -> strip(String, Side, $\s).

-spec strip(string(), left | right | both, char()) -> string().
strip(String, left, C) when is_integer(C) -> lists:dropwhile(among([C]), String);
strip(String, right, C) -> lists:reverse(strip(lists:reverse(String), left, C));
strip(String, both, C) -> strip(strip(String, left, C), right, C).

-spec words(string()) -> pos_integer().
words(String) -> words(String, $\s).

-spec words(string(), char()) -> pos_integer().
words(String, C) when is_integer(C) -> max(1, len(tokens(String, [C]))).

-spec left(string(), non_neg_integer()) -> string().
left(String, Width) -> left(String, Width, $\s).

-spec left(string(), non_neg_integer(), char()) -> string().
left(String, Width, C) when is_integer(Width), is_integer(C) ->
    Missing = max(0, Width - len(String)),
    lists:sublist(String, Width) ++ chars(C, Missing).

-spec right(string(), non_neg_integer()) -> string().
right(String, Width) -> right(String, Width, $\s).

-spec right(string(), non_neg_integer(), char()) -> string().
right(String, Width, C) when is_integer(Width), is_integer(C) ->
    Missing = Width - len(String),
    chars(C, max(0, Missing), lists:nthtail(max(0, -Missing), String)).

-spec centre(string(), non_neg_integer()) -> string().
centre(String, Width) -> centre(String, Width, $\s).

-spec centre(string(), non_neg_integer(), char()) -> string().
centre(String, Width, C) when is_integer(Width), is_integer(C) ->
    case Width - len(String) of
        Missing when Missing >= 0 -> left(chars(C, Missing div 2, String), Width, C);
        Missing -> substr(String, -Missing div 2 + 1, Width)
    end.

-spec to_lower(string() | char()) -> string() | char().
to_lower(String) when is_list(String) -> [shift(C, $A, $À, 32) || C <- String];
to_lower(C) when is_integer(C) -> shift(C, $A, $À, 32).

-spec to_upper(string() | char()) -> string() | char().
to_upper(String) when is_list(String) -> [shift(C, $a, $à, -32) || C <- String];
to_upper(C) when is_integer(C) -> shift(C, $a, $à, -32).

%% Latin-1 has 31 accented letters in a row, but for a sign of arithmetic among them.
shift(C, Plain, _, By) when is_integer(C), C >= Plain, C < Plain + 26 -> C + By;
shift(C, _, Accented, By) when is_integer(C), C >= Accented, C < Accented + 31, C =/= $×, C =/= $÷ -> C + By;
shift(C, _, _, _) -> C.
