%% Compiles for erlflow, in a VM of its own, so that the tests' VM is left as it would be.
%%
%% Jobs come in on file descriptor 3 and run at the same time. Results go out on 4.
-module(erlflow_compiler).

-export([main/0]).

-type job() :: {forms, [erl_parse:abstract_form()], Original :: binary()} | {file, string(), [term()], [string()]}.

-spec main() -> no_return().
main() ->
    loop(open_port({fd, 3, 4}, [binary, eof, {packet, 4}])).

-spec loop(port()) -> no_return().
loop(Port) ->
    receive
        {Port, {data, Packet}} ->
            spawn(fun() ->
                {Id, Job} = binary_to_term(Packet),
                port_command(Port, term_to_binary({Id, attempt(binary_to_term(Job))}))
            end),
            loop(Port);
        {Port, eof} ->
            erlang:halt(0, [{flush, false}])
    end.

-spec attempt(job()) -> {ok, binary()} | {error, binary()}.
attempt(Job) ->
    try compile(Job) of
        {ok, _, Beam} -> {ok, Beam};
        {error, Errors, Warnings} -> failure(lists:map(fun diagnostics/1, if Errors =:= [] -> Warnings; true -> Errors end));
        Other -> failure(io_lib:format("the compiler returned ~tP", [Other, 20]))
    catch
        Class:Reason -> failure(io_lib:format("the compiler failed: ~tP", [{Class, Reason}, 20]))
    end.

-spec compile(job()) -> term().
compile({forms, Forms, Original}) ->
    {ok, {_, [{_, {_, _, {_, Recorded}}}, {_, Info}]}} =
        beam_lib:chunks(Original, [debug_info, compile_info], [allow_missing_chunks]),
    %% The option deterministic leaves the options out of the compile info.
    Options =
        case is_list(Info) andalso maps:from_list(Info) of
            #{options := Given, source := Source} -> [{source, Source} | Given];
            _ -> Recorded
        end,
    %% The optimizer takes more time than all else, and saves little beside the probes.
    Ours = [return_errors, no_ssa_opt],
    compile:noenv_forms(lists:map(fun lenient/1, Forms), Ours ++ lists:filter(fun still_applies/1, Options));
compile({file, Path, Options, Folders}) ->
    ok = code:add_pathsz(Folders),
    compile:noenv_file(Path, [binary, debug_info, return_errors | lists:map(fun option/1, Options)]).

-spec lenient(erl_parse:abstract_form()) -> erl_parse:abstract_form().
lenient({attribute, Anno, compile, Options}) ->
    {attribute, Anno, compile, lists:filter(fun still_applies/1, lists:flatten([Options]))};
lenient(Form) ->
    Form.

%% The forms are already transformed, and our own warnings are not the user's.
-spec still_applies(term()) -> boolean().
still_applies({Key, _}) -> not lists:member(Key, [parse_transform, outdir, makedep_output]);
still_applies(Flag) ->
    not lists:member(Flag, [warnings_as_errors, report, report_errors, report_warnings, return, return_warnings,
                            makedep_side_effect, time, verbose]).

-spec option(term()) -> term().
option({d, Name, Text}) ->
    {ok, Tokens, _} = erl_scan:string(Text ++ "\n."),
    {ok, Value} = erl_parse:parse_term(Tokens),
    {d, Name, Value};
option(Option) ->
    Option.

-spec diagnostics({file:filename(), [erl_lint:error_info()]}) -> unicode:chardata().
diagnostics({File, Errors}) ->
    [io_lib:format("~ts~s: ~ts~n", [File, place(At), Module:format_error(What)]) || {At, Module, What} <- Errors].

-spec place(erl_anno:location() | none) -> iodata().
place({Line, Column}) -> io_lib:format(":~b:~b", [Line, Column]);
place(none) -> "";
place(Line) -> io_lib:format(":~b", [Line]).

-spec failure(unicode:chardata()) -> {error, binary()}.
failure(Message) ->
    {error, unicode:characters_to_binary(string:trim(Message))}.
