%% Tells which child a supervisor starts.
%%
%% A start function is like any other, so it cannot know who calls it. But the
%% module supervisor calls apply/3 for nothing else, and is made to import ours.
-module(erlflow_supervisor).

-export([hook/0, patch/2, adopt/1, apply/3]).

-include("erlflow_markers.hrl").

-compile({no_auto_import, [apply/3]}).

-record(child, {
    position :: pos_integer(),
    start :: {module(), atom(), [term()]},
    template :: boolean(),  % of simple_one_for_one: each start has further arguments
    started = false :: boolean()
}).

%% Loads the module supervisor again. The code server would refuse that, since the module is sticky.
-spec hook() -> ok.
hook() ->
    {_, Original, _} = code:get_object_code(supervisor),
    ok = erlang:finish_loading([erlang:prepare_loading(supervisor, Original)]).

-spec patch(module(), binary()) -> binary().
patch(supervisor, Beam) -> erlflow_imports:redirect(Beam, {apply, 3}, ?MODULE);
patch(_, Beam) -> Beam.

%% Notes the children in what a measured init/1 has returned.
-spec adopt(term()) -> ok.
adopt({ok, {Flags, Specs}}) when length(Specs) >= 0 ->
    Starts = lists:zip(lists:seq(1, length(Specs)), lists:map(fun start_of/1, Specs)),
    Template = strategy(Flags) =:= simple_one_for_one,
    erlflow_probe:remember(?MODULE, [#child{position = At, start = Start, template = Template} || {At, {_, _, _} = Start} <- Starts]);
adopt(_) ->
    erlflow_probe:remember(?MODULE, []).

-spec start_of(term()) -> term().
start_of(#{start := Start}) -> Start;
start_of({_Id, Start, _Restart, _Shutdown, _Type, _Modules}) -> Start;
start_of(_) -> none.

-spec strategy(term()) -> term().
strategy(#{strategy := Strategy}) -> Strategy;
strategy({Strategy, _Intensity, _Period}) -> Strategy;
strategy(_) -> one_for_one.

-spec apply(module(), atom(), [term()]) -> term().
apply(Module, Name, Args) ->
    Children = erlflow_probe:recall(?MODULE, []),
    case choose([Child || Child <- Children, is_start(Child, Module, Name, Args)]) of
        #child{position = Position} = Child ->
            erlflow_probe:remember(?MODULE, lists:keyreplace(Position, #child.position, Children, Child#child{started = true})),
            erlflow_code:exports_measured(Module, Name, length(Args)) andalso erlflow_probe:path(?START_CHILD, Position);
        none ->
            ok
    end,
    erlang:apply(Module, Name, Args).

-spec is_start(#child{}, module(), atom(), [term()]) -> boolean().
is_start(#child{start = {Module, Name, Own}, template = true}, Module, Name, Args) -> is_prefix(Own, Args);
is_start(#child{start = {Module, Name, Own}}, Module, Name, Args) -> erts_debug:same(Own, Args);
is_start(_, _, _, _) -> false.

-spec is_prefix(term(), term()) -> boolean().
is_prefix([A | As], [B | Bs]) -> erts_debug:same(A, B) andalso is_prefix(As, Bs);
is_prefix(Rest, _) -> Rest =:= [].

%% Children whose arguments are equal constants share them. They first start in order, but nothing tells which is restarted.
-spec choose([#child{}]) -> #child{} | none.
choose([Only]) ->
    Only;
choose(Alike) ->
    case lists:keyfind(false, #child.started, Alike) of
        false -> none;
        Next -> Next
    end.
