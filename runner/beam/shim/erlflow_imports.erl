%% Changes what a beam imports, with no need to compile it again, and tells where it comes from.
-module(erlflow_imports).

-export([redirect/3, redirect_all/3, source/1, unzip/1]).

-spec unzip(binary()) -> binary().
unzip(<<"FOR1", _/bits>> = Code) ->
    Code;
unzip(Code) ->
    try zlib:gunzip(Code) catch error:_ -> Code end.

%% Returns the path that the compiler has noted, or none.
-spec source(binary()) -> term().
source(Code) ->
    try
        <<"FOR1", _:32, "BEAM", Body/binary>> = unzip(Code),
        {_, Info} = lists:keyfind(<<"CInf">>, 1, chunks(Body)),
        {source, Path} = lists:keyfind(source, 1, binary_to_term(Info)),
        Path
    catch
        error:_ -> none
    end.

%% Returns a beam that imports a function from another module than erlang.
-spec redirect(binary(), {atom(), arity()}, module()) -> binary().
redirect(Beam, {Function, Arity}, To) ->
    redirect_all(Beam, [{erlang, Function, Arity}], To).

%% Returns a beam that imports some functions from another module. A damaged one is for the loader to judge.
-spec redirect_all(binary(), [mfa()], module()) -> binary().
redirect_all(Beam, Functions, To) ->
    try
        <<"FOR1", _:32, "BEAM", Body/binary>> = Beam,
        Chunks = chunks(Body),
        {_, <<Count:32/signed, Names/binary>>} = lists:keyfind(<<"AtU8">>, 1, Chunks),
        {_, <<Imports:32, Entries/binary>>} = lists:keyfind(<<"ImpT">>, 1, Chunks),
        Moved = entries(Functions, Names, Count < 0),
        Redirect = fun(M, F, A) when is_map_key({M, F, A}, Moved) -> abs(Count) + 1; (M, _, _) -> M end,
        Redirected = <<<<(Redirect(M, F, A)):32, F:32, A:32>> || <<M:32, F:32, A:32>> <= Entries>>,
        true = Redirected =/= Entries,
        New = #{<<"AtU8">> => with_atom(To, Count, Names), <<"ImpT">> => <<Imports:32, Redirected/binary>>},
        Rebuilt = <<<<(chunk(Id, maps:get(Id, New, Data)))/binary>> || {Id, Data} <- Chunks>>,
        chunk(<<"FOR1">>, <<"BEAM", Rebuilt/binary>>)
    catch
        error:_ -> Beam
    end.

%% Returns the entries that functions would have among the imports. Most beams lack their names, which is quick to see.
-spec entries([mfa()], binary(), Compact :: boolean()) -> #{{integer(), integer(), arity()} => true}.
entries(Functions, Names, Compact) ->
    Occurs = fun(Atom) -> binary:match(Names, atom_to_binary(Atom)) =/= nomatch end,
    case [Function || {M, F, _} = Function <- Functions, Occurs(M), Occurs(F)] of
        [] ->
            #{};
        Likely ->
            Numbers = numbered(Names, Compact, 1),
            Number = fun(Atom) -> maps:get(atom_to_binary(Atom), Numbers, 0) end,
            maps:from_keys([{Number(M), Number(F), A} || {M, F, A} <- Likely], true)
    end.

-spec chunks(binary()) -> [{binary(), binary()}].
chunks(<<Id:4/binary, Size:32, Data:Size/binary, _:(-Size band 3)/binary, Rest/binary>>) -> [{Id, Data} | chunks(Rest)];
chunks(<<>>) -> [].

-spec chunk(binary(), binary()) -> binary().
chunk(Id, Data) ->
    <<Id/binary, (byte_size(Data)):32, Data/binary, 0:(-byte_size(Data) band 3)/unit:8>>.

%% From OTP 28 on, the count of atoms is negative and their lengths are in the compact encoding.
-spec numbered(binary(), Compact :: boolean(), pos_integer()) -> #{binary() => pos_integer()}.
numbered(<<>>, _, _) ->
    #{};
numbered(Names, Compact, Number) ->
    {Length, Text} =
        case {Compact, Names} of
            {false, <<Byte, After/binary>>} -> {Byte, After};
            {true, <<Short:4, 0:4, After/binary>>} -> {Short, After};
            {true, <<High:3, 8:5, Low, After/binary>>} -> {High bsl 8 + Low, After}
        end,
    <<Name:Length/binary, Rest/binary>> = Text,
    (numbered(Rest, Compact, Number + 1))#{Name => Number}.

-spec with_atom(atom(), integer(), binary()) -> binary().
with_atom(Atom, Count, Names) ->
    Name = atom_to_binary(Atom),
    case Count < 0 of
        true when byte_size(Name) < 16 -> <<(Count - 1):32, Names/binary, (byte_size(Name)):4, 0:4, Name/binary>>;
        true -> <<(Count - 1):32, Names/binary, 0:3, 8:5, (byte_size(Name)), Name/binary>>;
        false -> <<(Count + 1):32, Names/binary, (byte_size(Name)), Name/binary>>
    end.
