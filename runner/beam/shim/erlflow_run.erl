%% Runs calls or EUnit tests in a VM that erlflow itself has started.
-module(erlflow_run).

-export([main/0]).

-include("erlflow.hrl").

-spec main() -> no_return().
main() ->
    spawn(fun end_with_erlflow/0),
    ok = io:setopts(standard_io, [{encoding, unicode}]),
    ok = io:setopts(standard_error, [{encoding, unicode}]),
    Passed =
        case erlflow_collector:call({ask, {job}}) of
            {Folders, Jobs} ->
                ok = code:add_pathsa(lists:reverse(Folders)),
                erlflow_agent:prepare(),
                all_pass(fun run/1, Jobs);
            _ ->
                false
        end,
    _ = logger_std_h:filesync(default),
    erlang:halt(if Passed -> 0; true -> 1 end).

-spec end_with_erlflow() -> no_return().
end_with_erlflow() ->
    monitor(process, (persistent_term:get(?LOG))#shared.collector),
    receive {'DOWN', _, _, _, shutdown} -> erlang:halt(1, [{flush, false}]) end.

-spec run({calls, [string()]} | {eunit, [module()]}) -> boolean().
run({calls, Calls}) -> all_pass(fun call/1, Calls);
run({eunit, Modules}) -> eunit:test(without_companions(Modules)) =:= ok.

%% Unlike lists:all/2, this goes on after a failure.
-spec all_pass(fun((Item) -> boolean()), [Item]) -> boolean().
all_pass(Run, Items) ->
    not lists:member(false, lists:map(Run, Items)).

%% EUnit runs m_tests along with m.
-spec without_companions([module()]) -> [{module, module()}].
without_companions(Modules) ->
    Companions = [list_to_atom(atom_to_list(Module) ++ "_tests") || Module <- Modules],
    [{module, Module} || Module <- Modules -- Companions].

-spec call(string()) -> boolean().
call(Text) ->
    Test = erlflow_test:start({call, '', Text, ""}, []),
    Passed = in_new_process(Test, Text),
    erlflow_test:stop(Test, if Passed -> passed; true -> failed end),
    Passed.

-spec in_new_process(reference(), string()) -> boolean().
in_new_process(Test, Text) ->
    Caller = self(),
    {Pid, Monitor} = spawn_monitor(fun() ->
        erlflow_test:join(Test),
        Caller ! {self(), evaluate(Text)}
    end),
    receive
        {'DOWN', Monitor, _, _, Reason} ->
            receive
                {Pid, ok} -> true;
                {Pid, {error, Message}} -> explain(Text, Message)
            after 0 ->
                explain(Text, io_lib:format("its process exited: ~tp", [Reason]))
            end
    end.

-spec explain(string(), unicode:chardata()) -> false.
explain(Text, Message) ->
    io:format(standard_error, "~ts failed: ~ts~n", [Text, string:trim(Message)]),
    false.

-spec evaluate(string()) -> ok | {error, unicode:chardata()}.
evaluate(Text) ->
    case parse(Text) of
        {ok, Expressions} ->
            try erl_eval:exprs(Expressions, erl_eval:new_bindings()) of
                _ -> ok
            catch
                Class:Reason:Stack ->
                    Trim = fun(Module, _, _) -> lists:member(Module, [erl_eval, ?MODULE]) end,
                    {error, erl_error:format_exception(Class, Reason, Stack, #{stack_trim_fun => Trim})}
            end;
        {error, {_, Module, Description}} ->
            {error, Module:format_error(Description)}
    end.

-spec parse(string()) -> {ok, [erl_parse:abstract_expr()]} | {error, erl_scan:error_info()}.
parse(Text) ->
    case erl_scan:string(Text ++ "\n") of
        {ok, Tokens, End} -> erl_parse:parse_exprs(Tokens ++ [{dot, End} || not lists:keymember(dot, 1, Tokens)]);
        {error, Error, _} -> {error, Error}
    end.
