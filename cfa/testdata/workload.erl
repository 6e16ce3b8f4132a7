%% Real work for stdlib, compiler and xmerl.
-module(workload).
-export([run/0]).

-spec run() -> ok.
run() ->
    compile(),
    xml(),
    evaluate(),
    containers(),
    ok.

-spec compile() -> term().
compile() ->
    Source = filename:join(code:lib_dir(stdlib), "src"),
    [begin
         Path = filename:join(Source, Name),
         {ok, _, Beam} = compile:file(Path, [binary, debug_info, inline, {i, filename:join(code:lib_dir(stdlib), "include")}]),
         {ok, {_, [{abstract_code, {_, Forms}}]}} = beam_lib:chunks(Beam, [abstract_code]),
         {beam_disasm:file(Beam), [erl_pp:form(Form) || Form <- Forms]}
     end || Name <- ["queue.erl", "base64.erl", "erl_posix_msg.erl"]].

-spec xml() -> term().
xml() ->
    Text = "<?xml version='1.0'?>"
           "<shop xmlns:x='urn:x'><item id='1' x:kind='a'>green &amp; hot</item><!-- none --><item id='2'><![CDATA[<b>]]></item></shop>",
    {Document, _} = xmerl_scan:string(Text, [{namespace_conformant, true}]),
    [_ | _] = xmerl_xpath:string("//item[@id > 1 or contains(text(), 'green')]/@id", Document),
    [xmerl:export_simple([Document], Format) || Format <- [xmerl_xml, xmerl_html, xmerl_text]],
    {ok, _, _} = xmerl_sax_parser:stream(Text, [{event_fun, fun(Event, _, Events) -> [Event | Events] end}, {event_state, []}]).

-spec evaluate() -> term().
evaluate() ->
    Text = "Sum = fun S([]) -> 0; S([H | T]) -> H + S(T) end, #{k := V} = #{k => [X * 2 || <<X>> <= <<1, 2, 3>>]},"
           "try lists:map(fun(X) -> throw(X) end, V) catch N -> Sum([N | V]) end,"
           "qlc:e(qlc:sort(qlc:q([{X, Y} || X <- V, Y <- V, X =:= Y]))).",
    {ok, Tokens, _} = erl_scan:string(Text),
    {ok, Exprs} = erl_parse:parse_exprs(Tokens),
    {value, Value, _} = erl_eval:exprs(Exprs, []),
    io_lib:format("~p ~ts", [Value, re:replace(string:titlecase("tea time"), "t", "T", [global])]).

-spec containers() -> term().
containers() ->
    Pairs = [{N, rand:uniform(9)} || N <- lists:seq(1, 50)],
    Graph = digraph:new(),
    [digraph:add_edge(Graph, digraph:add_vertex(Graph, A), digraph:add_vertex(Graph, B)) || {A, B} <- Pairs],
    ok = file:write_file("terms", [io_lib:format("~p.~n", [Pair]) || Pair <- Pairs]),
    {ok, _} = zip:create("terms.zip", ["terms"]),
    ok = erl_tar:create("terms.tar", ["terms"]),
    {digraph_utils:strong_components(Graph), zip:extract("terms.zip", [memory]), erl_tar:extract("terms.tar", [memory]),
     dict:fold(fun(_, V, Sum) -> V + Sum end, 0, dict:merge(fun(_, A, _) -> A end, dict:from_list(Pairs), dict:new())),
     gb_trees:map(fun(K, _) -> K end, gb_trees:from_orddict(Pairs)),
     sofs:relation_to_family(sofs:relation(Pairs)), array:sparse_map(fun(_, V) -> V end, array:from_list(Pairs))}.
