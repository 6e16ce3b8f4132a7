%% Tells which child a supervisor starts.
%%
%% A start function is like any other, so it cannot know who calls it. But the
%% module supervisor calls apply/3 for nothing else, and is made to import ours.
-module(erlflow_supervisor).

-export([hook/0, apply/3]).

-compile({no_auto_import, [apply/3]}).

%% Loads the module supervisor again. The code server would refuse that, since the module is sticky.
-spec hook() -> ok.
hook() ->
    {_, Original, _} = code:get_object_code(supervisor),
    Beam = erlflow_imports:redirect(erlflow_imports:unzip(Original), {apply, 3}, ?MODULE),
    ok = erlang:finish_loading([erlang:prepare_loading(supervisor, Beam)]).

-spec apply(module(), atom(), [term()]) -> term().
apply(Module, Function, Args) ->
    erlang:apply(Module, Function, Args).
