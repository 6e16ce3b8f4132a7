%% Makes stack traces what they would be without us.
%%
%% Instrumented code keeps some frames that the plain code drops for a tail call,
%% since it has to see the call end. Those have an offset added to their line. They,
%% and the shim's own frames, are taken out as an exception passes them.
-module(erlflow_stack).

-export([reraise/3, unwind/4, caught/1, without_ours/1]).

%% As in package instrument. The frames of a comprehension's own function share its offset, and are not ours.
-define(HIDDEN_CALL, 5000000).
-define(HIDDEN_COMPREHENSION, 10000000).

-type class() :: error | exit | throw.
-type frame() :: tuple().

%% Raises an exception again. The compiler would do that without building the
%% stack trace, and the VM then forgets the line of a function_clause.
-spec reraise(class(), term(), [frame()]) -> no_return().
reraise(Class, Reason, [{lists, Name, [Fun | Args], Place} | Callers]) ->
    erlang:raise(Class, Reason, [{lists, Name, [erlflow_call:unwrapped(Fun) | Args], Place} | Callers]);
reraise(Class, Reason, Stack) ->
    erlang:raise(Class, Reason, Stack).

%% The same from a frame of ours, given its current_stacktrace. The VM cuts a
%% stack trace off at some depth, so without our frame there is room for one more.
-spec unwind(class(), term(), [frame()], {current_stacktrace, [frame()]}) -> no_return().
unwind(Class, Reason, Stack, {_, []}) ->  % backtrace_depth is 0
    reraise(Class, Reason, without_ours(Stack));
unwind(Class, Reason, Stack, {_, [_Own | Callers]}) ->
    case lists:splitwith(fun is_plain/1, Stack) of
        {Inner, [Ours | _]} -> reraise(Class, Reason, lists:sublist(splice(without_ours(Inner), Ours, Callers), length(Stack)));
        {_, []} -> reraise(Class, Reason, without_ours(Stack))
    end.

%% Returns what a handler is to see, although our frames below it are still there.
-spec caught([frame()]) -> [frame()].
caught(Stack) ->
    case lists:splitwith(fun is_plain/1, Stack) of
        {Inner, [Ours | Known]} ->
            {_, [_Here | Current]} = process_info(self(), current_stacktrace),
            Callers =
                case lists:dropwhile(fun is_plain/1, Current) of
                    [Ours | Deeper] when length(Deeper) > length(Known) -> Deeper;
                    _ -> Known
                end,
            lists:sublist(splice(without_ours(Inner), Ours, without_ours(Callers)), length(Stack));
        {_, []} ->
            without_ours(Stack)
    end.

-spec without_ours([frame()]) -> [frame()].
without_ours(Stack) ->
    [with_own_line(Frame) || Frame <- Stack, is_plain(Frame)].

%% Joins the frames on either side of one of ours. The VM shows a repeated frame once.
-spec splice([frame()], frame(), [frame()]) -> [frame()].
splice(Inner, Ours, Callers) ->
    case {is_hidden(Ours) andalso has_raised(Inner), lists:reverse(Inner), Callers} of
        {true, _, _} -> Inner ++ [with_own_line(Ours) | Callers];
        {false, [Repeated | _], [Repeated | Rest]} -> Inner ++ Rest;
        {false, _, _} -> Inner ++ Callers
    end.

%% A function that fails itself, or in a BIF, has made no tail call yet.
-spec has_raised([frame()]) -> boolean().
has_raised([]) -> true;
has_raised([{Module, Name, Args, _}]) when is_list(Args) -> erlang:is_builtin(Module, Name, length(Args));
has_raised(_) -> false.

-spec is_plain(frame()) -> boolean().
is_plain({Module, _, _, _}) when Module =:= erlflow_call; Module =:= erlflow_mock; Module =:= erlflow_server -> false;
is_plain(Frame) -> not is_hidden(Frame).

-spec is_hidden(frame()) -> boolean().
is_hidden({_, Name, _, [{file, _}, {line, Line} | _]}) when is_integer(Line), Line >= ?HIDDEN_CALL ->
    Line < ?HIDDEN_COMPREHENSION orelse binary:match(atom_to_binary(Name), <<"$^">>) =:= nomatch;
is_hidden(_) ->
    false.

-spec with_own_line(frame()) -> frame().
with_own_line({Module, Name, Arity, [File, {line, Line} | Details]}) when is_integer(Line) ->
    {Module, Name, Arity, [File, {line, Line rem ?HIDDEN_CALL} | Details]};
with_own_line(Frame) ->
    Frame.
