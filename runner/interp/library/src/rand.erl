%% The default algorithm, exsss: Vigna's xorshift116 with the ** scrambler, seeded by SplitMix64.
%% A seed gives the numbers that it gives in OTP. Without one, the run's schedule supplies it.
-module(rand).
-export([bytes/1, export_seed/0, export_seed_s/1, normal/0, normal/2, seed/1, seed/2, seed_s/1, seed_s/2,
         uniform/0, uniform/1, uniform_real/0, uniform_s/1, uniform_s/2]).

-type state() :: {#{type := exsss}, nonempty_improper_list(integer(), integer())}.

-define(BITS, 58).
-define(WORD(X), ((X) band (1 bsl ?BITS - 1))).
-define(SHIFT(X, N), (((X) band (1 bsl (?BITS - N) - 1)) bsl N)).
-define(STATE(Words), {#{type => exsss}, Words}).

-spec seed(atom() | tuple()) -> state().
seed(From) -> keep(seed_s(From)).

-spec seed(atom(), integer() | [integer()] | {integer(), integer(), integer()}) -> state().
seed(Algorithm, Seed) -> keep(seed_s(Algorithm, Seed)).

keep(State) ->
    put(rand_seed, State),
    State.

-spec seed_s(atom() | tuple()) -> state().
seed_s({#{}, _} = State) -> State;
seed_s({exsss, Words}) -> ?STATE(Words);
seed_s({Algorithm, _}) -> seed_s(Algorithm);
seed_s(Algorithm) -> seed_s(Algorithm, erlflow:entropy()).

-spec seed_s(atom(), integer() | [integer()] | {integer(), integer(), integer()}) -> state().
seed_s(Algorithm, Seed) when Algorithm =:= exsss; Algorithm =:= default -> ?STATE(words(Seed));
seed_s(Algorithm, _) when is_atom(Algorithm) -> erlflow:refuse("the algorithm " ++ atom_to_list(Algorithm) ++ " of rand").

words([A, B]) when ?WORD(A bor B) =/= 0 -> [?WORD(A) | ?WORD(B)];
words(Seed) when is_list(Seed) -> erlflow:refuse("a seed for rand that is a list of other than two words");
words(Seed) when is_integer(Seed) ->
    {First, Next} = splitmix(Seed),
    [First | element(1, splitmix(Next))];
words({A, B, C}) ->
    {_, AfterA} = splitmix(A),
    {First, AfterB} = splitmix(B bxor AfterA),
    [First | element(1, splitmix(C bxor AfterB))].

splitmix(State) ->
    Mask = 1 bsl 64 - 1,
    Mix = fun({Shift, Factor}, Z) -> (Z bxor (Z bsr Shift)) * Factor band Mask end,
    Next = (State + 16#9E3779B97F4A7C15) band Mask,
    case ?WORD(lists:foldl(Mix, Next, [{30, 16#BF58476D1CE4E5B9}, {27, 16#94D049BB133111EB}, {31, 1}])) of
        0 -> splitmix(Next);
        Word -> {Word, Next}
    end.

-spec export_seed() -> {exsss, term()} | undefined.
export_seed() ->
    case get(rand_seed) of
        undefined -> undefined;
        State -> export_seed_s(State)
    end.

-spec export_seed_s(state()) -> {exsss, term()}.
export_seed_s({#{type := Algorithm}, Words}) -> {Algorithm, Words}.

next({Handler, [Old | New]}) ->
    Mixed = Old bxor ?SHIFT(Old, 24),
    Times5 = ?WORD(New * 5),
    Rotated = ?SHIFT(Times5, 7) bor (Times5 bsr (?BITS - 7)),
    {?WORD(Rotated * 9), {Handler, [New | Mixed bxor New bxor (Mixed bsr 11) bxor (New bsr 41)]}}.

draw(Draw) ->
    {Value, State} = Draw(case get(rand_seed) of undefined -> seed_s(default); Kept -> Kept end),
    keep(State),
    Value.

-spec uniform() -> float().
uniform() -> draw(fun uniform_s/1).

-spec uniform(pos_integer()) -> pos_integer().
uniform(N) -> draw(fun(State) -> uniform_s(N, State) end).

%% These have OTP's distributions, but not its numbers.
-spec normal() -> float().
normal() -> math:sqrt(-2 * math:log(uniform_real())) * math:cos(2 * math:pi() * uniform()).

-spec normal(number(), number()) -> float().
normal(Mean, Variance) when Variance >= 0 -> Mean + math:sqrt(Variance) * normal().

-spec uniform_real() -> float().
uniform_real() -> max(uniform(), 1 / (1 bsl 54)).

-spec bytes(non_neg_integer()) -> binary().
bytes(N) when is_integer(N), N >= 0 -> << <<(uniform(256) - 1)>> || _ <- lists:seq(1, N) >>.

-spec uniform_s(state()) -> {float(), state()}.
uniform_s(State) ->
    {Word, Next} = next(State),
    {(Word bsr (?BITS - 53)) / (1 bsl 53), Next}.

%% A draw from the last, incomplete multiple of N would favour small results, and is made again.
-spec uniform_s(pos_integer(), state()) -> {pos_integer(), state()}.
uniform_s(N, State) when is_integer(N), N >= 1 ->
    Spare = if N > 1 bsl ?BITS, N band (N - 1) =/= 0 -> 2; true -> 0 end,
    {Value, Span, Next} = widen((N bsl Spare) bsr ?BITS, 0, 1, State),
    case Value - Value rem N =< Span - N of
        true -> {Value rem N + 1, Next};
        false -> uniform_s(N, Next)
    end.

widen(Missing, Value, Span, State) ->
    {Word, Next} = next(State),
    if
        Missing =< 1 -> {Value bsl ?BITS bor Word, Span bsl ?BITS, Next};
        true -> widen(Missing bsr ?BITS, Value bsl ?BITS bor Word, Span bsl ?BITS, Next)
    end.
