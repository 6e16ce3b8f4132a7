-module('wrap up').

-export([wrap/1]).

-spec wrap(T) -> {ok, T}.
wrap(Value) -> {ok, Value}.
