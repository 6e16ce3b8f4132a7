-module(mocked).
-export([id/1, fail/1]).

id(Value) -> Value.

fail(Value) -> throw(Value).
