%% Follows a call through a mock, to the copy that meck keeps of the module, and back.
-module(erlflow_mock).

-export([call/2, call/3, is_passed/3, pass/3]).

-include("erlflow_markers.hrl").

-type outcome() :: {return | error | exit | throw, term()}.

%% A call that a mock has got, and how the copy last ended it.
-record(call, {copy :: module(), name :: atom(), args :: [term()], outcome = none :: outcome() | none}).

%% Calls a module that is replaced, by a fun or by name.
-spec call(function(), [term()]) -> term().
call(Fun, Args) ->
    {Module, Name, _} = erlang:fun_info_mfa(Fun),
    call(Module, Name, Args).

-spec call(module(), term(), [term()]) -> term().
call(Module, Name, Args) ->
    Copy = binary_to_atom(<<(atom_to_binary(Module))/binary, "_meck_original">>),
    case erlang:module_loaded(Copy) of
        true ->
            Outer = erlflow_probe:recall(?MODULE, none),
            erlflow_probe:path(?INTERCEPT),
            erlflow_probe:remember(?MODULE, #call{copy = Copy, name = Name, args = Args}),
            observe(Module, Name, Args, fun(Outcome) -> finish(Outcome, Outer) end);
        false ->
            erlflow_probe:path(?DETOUR),
            apply(Module, Name, Args)
    end.

-spec finish(outcome(), #call{} | none) -> ok.
finish({How, Term}, Outer) ->
    Same =
        case erlflow_probe:recall(?MODULE, none) of
            #call{outcome = {How, Original}} -> erts_debug:same(Term, Original);
            _ -> false
        end,
    erlflow_probe:remember(?MODULE, Outer),
    erlflow_probe:path(if How =:= return -> ?MOCK_RETURN; true -> ?MOCK_RAISE end, ?BIT(Same)).

%% Tells a function of a copy, as it is entered, whether a mock is passing a call through to it.
-spec is_passed(module(), atom(), arity()) -> boolean().
is_passed(Copy, Name, Arity) ->
    erlflow_tag:forget_birth(),  % a spawn on another node could not know of the mock
    case erlflow_probe:recall(?MODULE, none) of
        #call{copy = Copy, name = Name, args = Args} -> length(Args) =:= Arity;
        _ -> false
    end.

%% Enters that function again, now that it is known what it gets.
-spec pass(module(), atom(), [term()]) -> term().
pass(Copy, Name, Args) ->
    Call = erlflow_probe:recall(?MODULE, none),
    erlflow_probe:remember(?MODULE, none),
    erlflow_probe:path(?PASS_THROUGH, same_arguments(Args, Call#call.args) band 16#ffffffff),
    observe(Copy, Name, Args, fun(Outcome) -> erlflow_probe:remember(?MODULE, Call#call{outcome = Outcome}) end).

-spec same_arguments([term()], [term()]) -> non_neg_integer().
same_arguments([A | As], [B | Bs]) -> same_arguments(As, Bs) bsl 1 + ?BIT(erts_debug:same(A, B));
same_arguments([], []) -> 0.

-spec observe(module(), atom(), [term()], fun((outcome()) -> ok)) -> term().
observe(Module, Name, Args, Observer) ->
    try apply(Module, Name, Args) of
        Result ->
            Observer({return, Result}),
            Result
    catch
        Class:Reason:Stack ->
            Observer({Class, Reason}),
            erlflow_stack:unwind(Class, Reason, Stack, process_info(self(), current_stacktrace))
    end.
