-module(calc).
-export([run/1, run/2]).
-include("calc.hrl").

-spec run(string()) -> {ok, integer()} | {error, term()}.
run(Text) -> run(Text, []).

-spec run(string(), [{char(), integer()}]) -> {ok, integer()} | {error, term()}.
run(Text, Names) ->
    try parse(calc_scan:tokens(Text), 0, 0) of
        {Tree, []} -> evaluate(Tree, #env{names = Names});
        {_, Rest} -> {error, {left_over, length(Rest)}}
    catch
        throw:Why -> {error, Why}
    end.

-spec parse([term()], integer(), integer()) -> {term(), [term()]}.
parse(Tokens, Least, Depth) ->
    {Left, Rest} = operand(Tokens, Depth),
    operators(Left, Rest, Least, Depth).

-spec operators(term(), [term()], integer(), integer()) -> {term(), [term()]}.
operators(Left, [Op | Rest] = Tokens, Least, Depth) ->
    case strength(Op) of
        Strength when Strength > Least ->
            {Right, More} = parse(Rest, Strength, Depth),
            operators({Op, Left, Right}, More, Least, Depth);
        _ ->
            {Left, Tokens}
    end;
operators(Left, [], _, _) ->
    {Left, []}.

-spec strength(term()) -> integer().
strength(Op) when Op =:= $<; Op =:= $= -> 1;
strength(Op) when Op =:= $+; Op =:= $- -> 2;
strength(Op) when Op =:= $*; Op =:= $/ -> 3;
strength(_) -> 0.

-spec operand([term()], integer()) -> {term(), [term()]}.
operand(_, Depth) when Depth > ?MAX_DEPTH -> throw(too_deep);
operand([{_, _} = Leaf | Rest], _) -> {Leaf, Rest};
operand([$- | Rest], Depth) ->
    {Tree, More} = operand(Rest, Depth),
    {{$-, {number, 0}, Tree}, More};
operand([$( | Rest], Depth) ->
    case parse(Rest, 0, Depth + 1) of
        {Tree, [$) | More]} -> {Tree, More};
        _ -> throw(unclosed)
    end;
operand(_, _) -> throw(no_operand).

-spec evaluate(term(), #env{}) -> {ok, integer()} | {error, term()}.
evaluate(Tree, Env) ->
    try value(Tree, Env) of
        N when N > Env#env.limit -> {error, too_big};
        N -> {ok, N}
    catch
        error:badarith -> {error, zero};
        throw:Why -> {error, Why}
    end.

-spec value(term(), #env{}) -> integer().
value({number, N}, _) -> N;
value({name, Name}, Env) ->
    case [N || {Known, N} <- Env#env.names, Known =:= Name] of
        [N | _] -> N;
        [] -> throw({unknown, Name})
    end;
value({Op, Left, Right}, Env) -> combine(Op, value(Left, Env), value(Right, Env)).

-spec combine(char(), integer(), integer()) -> integer().
combine($+, A, B) -> A + B;
combine($-, A, B) -> A - B;
combine($*, A, B) -> A * B;
combine($/, A, B) -> A div B;
combine($<, A, B) -> ?TRUTH(A < B);
combine($=, A, B) -> ?TRUTH(A =:= B).
