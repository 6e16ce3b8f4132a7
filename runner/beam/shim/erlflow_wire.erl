%% Carries terms to and from erlflow, each after its length.
%%
%% It uses a socket that is not a port, since programs that report on their VM
%% walk erlang:ports() and do not expect one of ours.
-module(erlflow_wire).

-export([listen/1, send/2]).

%% The caller gets each term as {wire, Term} from a linked process, which ends when the socket is closed.
-spec listen(socket:socket()) -> pid().
listen(Socket) ->
    Owner = self(),
    spawn_link(fun() -> relay(Socket, Owner) end).

-spec relay(socket:socket(), pid()) -> ok.
relay(Socket, Owner) ->
    case packet(Socket) of
        {ok, Packet} ->
            Owner ! {wire, binary_to_term(Packet)},
            relay(Socket, Owner);
        {error, _} ->
            ok
    end.

-spec packet(socket:socket()) -> {ok, binary()} | {error, term()}.
packet(Socket) ->
    case bytes(Socket, 4, <<>>) of
        {ok, <<Size:32>>} -> bytes(Socket, Size, <<>>);
        Error -> Error
    end.

-spec bytes(socket:socket(), non_neg_integer(), binary()) -> {ok, binary()} | {error, term()}.
bytes(_, Size, Read) when byte_size(Read) =:= Size ->
    {ok, Read};
bytes(Socket, Size, Read) ->
    case socket:recv(Socket, Size - byte_size(Read)) of
        {ok, More} -> bytes(Socket, Size, <<Read/binary, More/binary>>);
        Error -> Error
    end.

%% Waits while erlflow does not read.
-spec send(socket:socket(), term()) -> ok | {error, term()}.
send(Socket, Term) ->
    Packet = term_to_iovec(Term),
    socket:send(Socket, [<<(iolist_size(Packet)):32>> | Packet]).
