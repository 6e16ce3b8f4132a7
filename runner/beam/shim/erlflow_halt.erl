%% Lets the collector finish before the VM halts.
%%
%% halt/0,1 have breakpoints. halt/2 is a BIF, which can have none, so the
%% modules that call it are made to import it from here as they are loaded.
-module(erlflow_halt).

-export([halt/2, redirect/1]).

-compile({no_auto_import, [halt/2]}).

-spec halt(term(), term()) -> no_return().
halt(Status, Options) ->
    %% Any other status is an error, after which the VM goes on.
    Halts = is_integer(Status) andalso Status >= 0 orelse Status =:= abort orelse is_list(Status),
    _ = Halts andalso erlflow_collector:call(finish),
    erlang:halt(Status, Options).

%% Returns a beam that imports halt/2 from this module. A damaged one is for the loader to judge.
-spec redirect(binary()) -> binary().
redirect(Beam) ->
    try
        {_, _} = binary:match(Beam, <<"halt">>),
        <<"FOR1", _:32, "BEAM", Body/binary>> = Beam,
        Chunks = chunks(Body),
        {_, <<Count:32/signed, Names/binary>>} = lists:keyfind(<<"AtU8">>, 1, Chunks),
        {_, <<Imports:32, Entries/binary>>} = lists:keyfind(<<"ImpT">>, 1, Chunks),
        #{<<"erlang">> := Erlang, <<"halt">> := Halt} = numbered(Names, Count < 0, 1),
        Redirect = fun(M, F, 2) when M =:= Erlang, F =:= Halt -> abs(Count) + 1; (M, _, _) -> M end,
        Redirected = <<<<(Redirect(M, F, A)):32, F:32, A:32>> || <<M:32, F:32, A:32>> <= Entries>>,
        true = Redirected =/= Entries,
        New = #{<<"AtU8">> => with_our_name(Count, Names), <<"ImpT">> => <<Imports:32, Redirected/binary>>},
        Rebuilt = <<<<(chunk(Id, maps:get(Id, New, Data)))/binary>> || {Id, Data} <- Chunks>>,
        chunk(<<"FOR1">>, <<"BEAM", Rebuilt/binary>>)
    catch
        error:_ -> Beam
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

-spec with_our_name(integer(), binary()) -> binary().
with_our_name(Count, Names) ->
    Name = <<?MODULE_STRING>>,
    case Count < 0 of
        true -> <<(Count - 1):32, Names/binary, (byte_size(Name)):4, 0:4, Name/binary>>;
        false -> <<(Count + 1):32, Names/binary, (byte_size(Name)), Name/binary>>
    end.
