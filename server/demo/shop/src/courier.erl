%% A process that collects parcels, and hands them over when the van comes.
-module(courier).
-export([start/0, post/2, collect/1]).

-spec start() -> pid().
start() ->
    spawn_link(fun() -> loop([]) end).

-spec post(pid(), term()) -> ok.
post(Courier, Parcel) ->
    Courier ! {parcel, Parcel},
    ok.

-spec collect(pid()) -> [term()] | timeout.
collect(Courier) ->
    Courier ! {collect, self()},
    receive
        {parcels, Parcels} -> Parcels
    after 1000 ->
        timeout
    end.

-spec loop([term()]) -> no_return().
loop(Held) ->
    receive
        {parcel, Parcel} ->
            loop([Parcel | Held]);
        {collect, Van} ->
            Van ! {parcels, lists:reverse(Held)},
            loop([])
    end.
