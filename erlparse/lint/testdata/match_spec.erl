-module(match_spec).
-export([specs/1, other/0]).
-include_lib("stdlib/include/ms_transform.hrl").
-include_lib("eunit/include/eunit.hrl").

specs(Limit) ->
    {ets:fun2ms(fun({_, N}) when N > Limit -> object() end),
     dbg:fun2ms(fun([_]) when is_seq_trace() -> return_trace() end)}.
other() -> test(), object().
