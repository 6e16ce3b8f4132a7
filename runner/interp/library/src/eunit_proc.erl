%% What the macro capturedOutput of eunit.hrl calls.
-module(eunit_proc).
-export([get_output/0]).

-spec get_output() -> string().
get_output() -> erlflow:captured().
