%% Knows which of the loaded code has probes, and which module a mock has replaced.
-module(erlflow_code).

-export([measured/2, replaced/1, restored/1, is_replaced/1, has_probes/1, is_measured/1, exports_measured/3]).

-include("erlflow.hrl").

%% Set once any module has been replaced. Until then a call needs only this quick look.
-define(ANY_REPLACED, erlflow_replaced).

%% The functions of a module that have probes, with the made-up names of such funs, and whether it loads native code.
-type probed() :: {[{atom(), arity()} | atom()], HasNifs :: boolean()}.

%% Notes that a module is loaded with probes.
-spec measured(module(), probed()) -> ok.
measured(Module, {Functions, HasNifs}) ->
    persistent_term:put({?LOG, Module}, {maps:from_keys(Functions, true), HasNifs}).

%% Notes that other code is loaded under the name of a measured or modelled module.
-spec replaced(module()) -> ok.
replaced(Module) ->
    persistent_term:put(?ANY_REPLACED, true),
    persistent_term:put({?LOG, Module}, replaced).

%% Notes that a modelled module is the real one.
-spec restored(module()) -> ok.
restored(Module) ->
    persistent_term:erase({?LOG, Module}),
    ok.

%% A mock that is unloaded leaves no module, and the next call loads the real one.
-spec is_replaced(term()) -> boolean().
is_replaced(Module) ->
    persistent_term:get(?ANY_REPLACED, false) andalso
        persistent_term:get({?LOG, Module}, none) =:= replaced andalso
        erlang:module_loaded(Module).

-spec has_probes(module()) -> boolean().
has_probes(Module) ->
    is_tuple(persistent_term:get({?LOG, Module}, none)).

%% Tells whether a call of a function, or of a fun by its made-up name, goes straight to code with probes.
-spec is_measured(mfa()) -> boolean().
is_measured({Module, Name, Arity} = Function) ->
    case persistent_term:get({?LOG, Module}, none) of
        {#{Name := _}, _} -> true;
        {#{{Name, Arity} := _}, HasNifs} -> not (HasNifs andalso lists:member({Name, Arity}, Module:module_info(nifs)));
        {_, _} -> false;
        _ -> load(Module) andalso is_measured(Function)
    end.

-spec exports_measured(term(), term(), term()) -> boolean().
exports_measured(Module, Name, Arity) when is_atom(Module), is_atom(Name), is_integer(Arity) ->
    is_measured({Module, Name, Arity}) andalso
        (erlang:function_exported(Module, Name, Arity) orelse load(Module) andalso exports_measured(Module, Name, Arity));
exports_measured(_, _, _) ->
    false.

%% Loads a module that may be measured, as the call is about to. It tells whether that has happened now.
-spec load(module()) -> boolean().
load(Module) ->
    not erlang:module_loaded(Module) andalso
        is_map_key(Module, (persistent_term:get(?LOG))#shared.wanted) andalso
        code:ensure_loaded(Module) =:= {module, Module}.
