%% Checks where a call goes, just before it is made.
-module(erlflow_call).

-export([to_library/1, to_fun/2, to_function/3, is_mocked/2, is_mocked/3, arity/1, iterations/2, filter/1, unwrapped/1]).

-include("erlflow_markers.hrl").

-spec to_library(module()) -> ok.
to_library(Module) ->
    detour_unless(not erlflow_code:is_replaced(Module)).

-spec to_fun(term(), arity() | none) -> ok.
to_fun(Fun, Arity) ->
    detour_unless(enters_measured(Fun, Arity)).

-spec to_function(term(), term(), arity() | none) -> ok.
to_function(Module, Name, Arity) ->
    detour_unless(erlflow_code:exports_measured(Module, Name, Arity)).

%% Like to_fun/2 and to_function/3, but a call of a mock is left to erlflow_mock.
-spec is_mocked(term(), arity() | none) -> boolean().
is_mocked(Fun, Arity) ->
    not enters_measured(Fun, Arity) andalso mock_or_detour(enters_mock(Fun, Arity)).

-spec is_mocked(term(), term(), arity() | none) -> boolean().
is_mocked(Module, Name, Arity) ->
    not erlflow_code:exports_measured(Module, Name, Arity) andalso
        mock_or_detour(Arity =/= none andalso erlflow_code:is_replaced(Module)).

-spec mock_or_detour(boolean()) -> boolean().
mock_or_detour(IsMock) ->
    detour_unless(IsMock),
    IsMock.

-spec arity(term()) -> arity() | none.
arity(Args) when length(Args) =< 255 -> length(Args);
arity(_) -> none.

-spec detour_unless(boolean()) -> ok.
detour_unless(true) -> ok;
detour_unless(false) -> erlflow_probe:path(?DETOUR).

-spec enters_measured(term(), arity() | none) -> boolean().
enters_measured(Fun, Arity) when is_function(Fun, Arity) -> erlflow_code:is_measured(erlang:fun_info_mfa(Fun));
enters_measured(_, _) -> false.

-spec enters_mock(term(), arity() | none) -> boolean().
enters_mock(Fun, Arity) when is_function(Fun, Arity) ->
    erlflow_code:is_replaced(element(1, erlang:fun_info_mfa(Fun))) andalso erlang:fun_info(Fun, type) =:= {type, external};
enters_mock(_, _) ->
    false.

%% Returns a fun for a loop of the library, which reports each call that the loop makes.
-spec iterations(term(), 0..3) -> term().
iterations(Fun, Arity) ->
    case enters_measured(Fun, Arity) andalso Arity of
        false -> mocked_iterations(Fun, Arity);
        0 -> fun() -> begin_iteration(1), Fun() end;
        1 -> fun(A) -> begin_iteration(1), Fun(A) end;
        2 -> fun(A, B) -> begin_iteration(1), Fun(A, B) end;
        3 -> fun(A, B, C) -> begin_iteration(1), Fun(A, B, C) end
    end.

-spec mocked_iterations(term(), 0..3) -> term().
mocked_iterations(Fun, Arity) ->
    case enters_mock(Fun, Arity) andalso Arity of
        false -> Fun;
        0 -> fun() -> begin_iteration(1), erlflow_mock:call(Fun, []) end;
        1 -> fun(A) -> begin_iteration(1), erlflow_mock:call(Fun, [A]) end;
        2 -> fun(A, B) -> begin_iteration(1), erlflow_mock:call(Fun, [A, B]) end;
        3 -> fun(A, B, C) -> begin_iteration(1), erlflow_mock:call(Fun, [A, B, C]) end
    end.

%% Like iterations/2, for a loop that filters. Its result does not tell which of two equal elements was kept.
-spec filter(term()) -> term().
filter(Test) when is_function(Test, 1) ->
    Measured = ?BIT(enters_measured(Test, 1)),
    fun(Element) ->
        begin_iteration(Measured),
        try Test(Element) of
            true -> erlflow_probe:path(?ACCEPT), true;
            Other -> Other
        catch
            Class:Reason:Stack -> erlflow_stack:unwind(Class, Reason, Stack, process_info(self(), current_stacktrace))
        end
    end;
filter(Other) ->
    Other.

-spec begin_iteration(0..1) -> ok.
begin_iteration(Measured) ->
    erlflow_probe:path(?ITERATION, Measured).

%% Undoes iterations/2 and filter/1.
-spec unwrapped(term()) -> term().
unwrapped(Term) ->
    case is_function(Term) andalso erlang:fun_info(Term, module) of
        {module, ?MODULE} -> hd(lists:filter(fun is_function/1, element(2, erlang:fun_info(Term, env))));
        _ -> Term
    end.
