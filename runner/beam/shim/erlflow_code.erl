%% Knows which of the loaded code has probes, and which module a mock has replaced.
-module(erlflow_code).

-export([measured/2, replaced/1, restored/1, is_replaced/1, is_measured/1]).

-include("erlflow.hrl").

%% Set once any module has been replaced. Until then a call needs only this quick look.
-define(ANY_REPLACED, erlflow_replaced).

%% Notes that a module is loaded with probes, but for the given functions and funs.
-spec measured(module(), [{atom(), arity()} | atom()] | unknown) -> ok.
measured(Module, unknown) ->
    persistent_term:put({?LOG, Module}, unknown);
measured(Module, PlainFunctions) ->
    persistent_term:put({?LOG, Module}, maps:from_keys(PlainFunctions, plain)).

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

%% Tells whether a call of a function, or of a fun by its made-up name, goes straight to code with probes.
-spec is_measured(mfa()) -> boolean().
is_measured({Module, Name, Arity}) ->
    case persistent_term:get({?LOG, Module}, none) of
        #{} = Plain -> not (is_map_key(Name, Plain) orelse is_map_key({Name, Arity}, Plain));
        _ -> false
    end.
