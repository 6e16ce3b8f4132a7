%% Runs calls or EUnit tests in a VM that erlflow itself has started.
-module(erlflow_run).

-export([main/0]).

-include("erlflow.hrl").

-define(POLL_MS, 20).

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
                erlflow_test:begin_run(),
                try all_pass(fun run/1, Jobs) after erlflow_test:end_run() end;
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

-spec in_new_process(erlflow_test:id(), string()) -> boolean().
in_new_process(Test, Text) ->
    Caller = self(),
    Pid = spawn(fun() ->
        erlflow_test:join(Test),
        Caller ! {self(), evaluate(Text)}
    end),
    Result = await_result(Pid),
    await_exit(Pid),
    case Result of
        ok -> true;
        {error, Message} -> explain(Text, Message)
    end.

%% The call would see a monitor.
-spec await_result(pid()) -> ok | {error, unicode:chardata()}.
await_result(Pid) ->
    Alive = is_process_alive(Pid),
    receive
        {Pid, Result} -> Result
    after ?POLL_MS ->
        case Alive of
            true -> await_result(Pid);
            false -> {error, "an exit signal ended its process"}
        end
    end.

%% A process is listed until it has given up its name and its tables, which the next call may want.
-spec await_exit(pid()) -> ok.
await_exit(Pid) ->
    case lists:member(Pid, processes()) of
        true -> receive after 1 -> await_exit(Pid) end;
        false -> ok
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
