-module(mocked).
-export([id/1, fail/1, init/1, handle_call/3, handle_cast/2]).

id(Value) -> Value.

fail(Value) -> throw(Value).

init(State) -> {ok, State}.
handle_call(get, _, State) -> {reply, State, State}.
handle_cast(Value, _) -> {noreply, Value}.
