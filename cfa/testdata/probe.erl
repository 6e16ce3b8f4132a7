%% Records what the dynamic calls of some modules really call, while they do real work.
%% A place is {Module, Line, Column}.
-module(probe).
-export([trace/3, made/2, called/2, named/4, applied/4]).

%% Loops maps each library function that takes a fun to the position of that argument.
-spec trace([{module(), file:filename(), [file:filename()]}], #{mfa() => pos_integer()}, fun(() -> term())) ->
    {Instrumented :: non_neg_integer(), [{Site :: tuple(), Callee :: {closure | named, tuple()}}]}.
trace(Sources, Loops, Work) ->
    ets:new(calls, [named_table, public]),
    ets:new(closures, [named_table, public]),
    Parent = self(),
    Jobs = [spawn_link(fun() -> Parent ! {self(), instrument(Source, Loops)} end) || Source <- Sources],
    Beams = lists:append([receive {Job, Beam} -> Beam end || Job <- Jobs]),
    [begin code:unstick_mod(M), {module, M} = code:load_binary(M, "", Beam) end || {M, Beam} <- Beams],
    Work(),
    {length(Beams), [{Site, identify(Callee)} || {{Site, Callee}} <- ets:tab2list(calls)]}.

-spec identify(mfa()) -> {closure | named, tuple()}.
identify(MFA) ->
    case ets:lookup(closures, MFA) of
        [{_, Place}] -> {closure, Place};
        [] -> {named, MFA}
    end.

%% Passes over a module that lacks a header, or whose lines a -file attribute has moved.
-spec instrument({module(), file:filename(), [file:filename()]}, map()) -> [{module(), binary()}].
instrument({Module, Path, Includes}, Loops) ->
    {ok, Forms} = epp:parse_file(Path, [{includes, Includes}, {location, {1, 1}}, {macros, [{'VSN', "0"}, {'COMPILER_VSN', "0"}]}]),
    Moved = [File || {attribute, Anno, file, {File, _}} <- Forms, erl_anno:generated(Anno)],
    Own = [{Name, Arity} || {function, _, Name, Arity, _} <- Forms],
    Context = #{module => Module, loops => Loops, own => Own},
    {Probed, _} = lists:mapfoldl(fun(Form, File) -> form(Form, File, Path, Context) end, Path, Forms),
    case Moved =:= [] andalso compile:forms(Probed, [no_copt, no_ssa_opt, no_postopt]) of
        {ok, Module, Beam} -> [{Module, Beam}];
        _ -> []
    end.

-spec form(tuple(), file:filename(), file:filename(), map()) -> {tuple(), file:filename()}.
form(Form = {attribute, _, file, {File, _}}, _, _, _) -> {Form, File};
form(Form = {function, _, _, _, _}, Path, Path, Context) -> {walk(Form, Context), Path};
form(Form, File, _, _) -> {Form, File}.

-spec walk(term(), map()) -> term().
walk(Call = {call, _, {remote, _, _, {atom, _, fun2ms}}, _}, _) -> Call;
walk(Node, Context) when is_tuple(Node) -> rewrite(list_to_tuple(walk(tuple_to_list(Node), Context)), Context);
walk([H | T], Context) -> [walk(H, Context) | walk(T, Context)];
walk(Leaf, _) -> Leaf.

-spec rewrite(tuple(), map()) -> tuple().
rewrite(Fun = {'fun', A, {clauses, _}}, Context) ->
    probe(made, A, [Fun], Context);
rewrite(Fun = {named_fun, A, _, _}, Context) ->
    probe(made, A, [Fun], Context);
rewrite(Call = {call, A, {atom, _, apply}, Args}, Context = #{own := Own}) ->
    case lists:member({apply, length(Args)}, Own) of
        true -> Call;
        false -> rewrite({call, A, {remote, A, {atom, A, erlang}, {atom, A, apply}}, Args}, Context)
    end;
rewrite(Call = {call, _, {atom, _, _}, _}, _) ->
    Call;
rewrite({call, A, {remote, _, {atom, _, erlang}, {atom, _, apply}}, Args = [_, _, _]}, Context) ->
    probe(applied, A, Args, Context);
rewrite(Call = {call, A, Callee = {remote, _, {atom, _, M}, {atom, _, F}}, Args}, Context = #{loops := Loops}) ->
    case maps:find({M, F, length(Args)}, Loops) of
        {ok, I} ->
            {Before, [Fun | After]} = lists:split(I - 1, Args),
            {call, A, Callee, Before ++ [probe(called, A, [Fun], Context) | After]};
        error -> Call
    end;
rewrite({call, A, {remote, _, M, F}, Args}, Context) ->
    {call, A, probe(named, A, [M, F, {integer, A, length(Args)}], Context), Args};
rewrite({call, A, Fun, Args}, Context) ->
    {call, A, probe(called, A, [Fun], Context), Args};
rewrite(Node, _) ->
    Node.

-spec probe(atom(), erl_anno:anno(), [tuple()], map()) -> tuple().
probe(Name, A, Args, #{module := Module}) ->
    Place = erl_parse:abstract({Module, erl_anno:line(A), erl_anno:column(A)}),
    {call, A, {remote, A, {atom, A, ?MODULE}, {atom, A, Name}}, [Place | Args]}.

%% The probes themselves call only BIFs, since all else may be instrumented.

-spec made(tuple(), Fun) -> Fun.
made(Place, Fun) -> ets:insert(closures, {erlang:fun_info_mfa(Fun), Place}), Fun.

-spec called(tuple(), Fun) -> Fun.
called(Site, Fun) -> is_function(Fun) andalso ets:insert(calls, {{Site, erlang:fun_info_mfa(Fun)}}), Fun.

-spec named(tuple(), module(), atom(), arity()) -> function().
named(Site, M, F, Arity) -> called(Site, fun M:F/Arity).

-spec applied(tuple(), module(), atom(), list()) -> term().
applied(Site, M, F, Args) -> apply(named(Site, M, F, length(Args)), Args).
