%% An environment that is the run's own. Nothing of the host's is in it.
-module(os).
-export([getenv/1, getenv/2, putenv/2, type/0, unsetenv/1]).

%% The module filename asks, to learn how paths are written.
-spec type() -> {unix, linux}.
type() -> {unix, linux}.

-spec getenv(string()) -> string() | false.
getenv(Name) ->
    case persistent_term:get(key(Name), unset) of
        unset -> erlflow:unset(Name), initial(Name);
        Value -> Value
    end.

%% No BEAM is without a PATH: erl puts its own folder there, even in an empty environment.
initial("PATH") -> "/sandbox/bin";
initial(_) -> false.

-spec getenv(string(), Default) -> string() | Default.
getenv(Name, Default) ->
    case getenv(Name) of
        false -> Default;
        Value -> Value
    end.

-spec putenv(string(), string()) -> true.
putenv(Name, Value) -> set(Name, text(Value)).

-spec unsetenv(string()) -> true.
unsetenv(Name) -> set(Name, false).

set(Name, Value) ->
    persistent_term:put(key(Name), Value),
    true.

key(Name) -> {?MODULE, text(Name)}.

text(Text) ->
    io_lib:char_list(Text) orelse error(badarg),
    Text.
