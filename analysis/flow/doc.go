// Package flow finds the flows of a program: the definitions and uses that
// du-chains join, after Widera's "Structural testing of Erlang programs" (section IV).
//
// # An example
//
//	1  -module(m).
//	2  -export([f/2]).
//	3  f(X, Y) ->
//	4      {ok, A} = wrap(X),
//	5      {ok, B} = wrap(Y),
//	6      io:write(A), io:write(B).
//	7  wrap(V) -> {ok, V}.
//
// [Analyze] builds a value-flow graph, in which each variable is a vertex. An edge
// passes a value on, stores it in a field of a carrier, or loads what a field
// holds. Each edge names the letters that it needs, so one graph serves all levels.
//
// X and Y both enter wrap/1 (rule 3), where V is stored in the second field of a
// tuple (rule 2). That returns to both calls, where the patterns load the field. So
// the graph has a route from X to B, which no value can take. To rule it out, wrap/1
// gets a summary: "store in the second field of {ok, _}". A summary edge does
// that from each argument to the result of the same call (rule 11), and a value that
// has entered a call may not leave it (rule 12). Last, each store is matched
// with the loads that its tuple reaches (rule 10). These are all the flows
// between the variables of the source, each with its weakest level and its witness (rule 16):
//
//	from  to   level  witness
//	X@3   X@4  pairs  start X
//	Y@3   Y@5  pairs  start Y
//	X@3   A@6  asr    start X, argument V, element A
//	A@4   A@6  pairs  start A
//	V@7   A@6  asr    start V, element A
//	Y@3   B@6  asr    start Y, argument V, element B
//	B@5   B@6  pairs  start B
//	V@7   B@6  asr    start V, element B
//	X@3   V@7  a      start X, argument V
//	Y@3   V@7  a      start Y, argument V
//	V@7   V@7  pairs  start V
//
// # Rules
//
// The code and the tests cite these by number. The first nine make the graph. It follows
// only the firm edges of package cfa.
//
//  1. A use reads the vertex of its variable, to which that variable's definitions lead.
//     A match with a variable passes the value on, and needs a.
//  2. A tuple, a list cell and a map are carriers. Building one stores, and taking it apart
//     loads, which needs s. An update passes on the fields that it does not set.
//  3. An argument enters a call, to the formal-in of its parameter. A result leaves it, from a formal-out, which needs r.
//  4. An exception is a carrier of its reason, and a second kind of result. It needs r.
//  5. A closure is a carrier of the variables that it captures. It needs f.
//  6. A message jumps to its receive or callback: it forgets the calls that it has entered. It needs m.
//  7. What one callback returns as its state, the next one gets. Servers that different
//     nodes start are instances, which keep their states apart by calling their callbacks through summaries.
//  8. A library model becomes edges of its own at each call.
//  9. Shapes keep a value from a pattern that it cannot match, or that an earlier row is sure to take it
//     from. A call gets the variant of its callee that has just the rows that its arguments can take.
//
// A flow is a route on which stores and loads pair up like brackets, and on which calls
// and returns do too. Each alone is CFL-reachability. Both at once are undecidable, so:
//
//  10. Fields are matched exactly, to any depth, by finding which stores reach each load.
//     A match edge then leads from what was stored to what is loaded.
//  11. A call that a value passes through is replaced by summary edges, after Reps, Horwitz and
//     Sagiv. A summary is the access paths, of loads and then stores, from a formal-in to the formal-out.
//  12. What is left of a route first only leaves calls and then only enters them, which two phases check.
//  13. A summary that grows too big is given up. A value that enters there may
//     then return to any caller, which adds flows and loses none.
//  14. Where the sets outgrow their budget, the modules that hold most of them are
//     pruned: they lose some returns, and are named as incomplete.
//
// [Analysis.At] solves the whole graph for all definitions at once. The rest are queries:
//
//  15. A query about one definition or use builds and solves only a slice of the graph.
//  16. A witness is a shortest chain of a flow. It is found by provenance: a walk backwards over a solution, one join at a time.
//  17. Chains differ by the definitions that they pass, with the cycles of recursion cut out.
//  18. A gap is an uncovered flow whose ends have both run, with a chain of which every shorter part is covered.
//
// # Invariants
//
//   - Every du-pair of measured code is a flow, at every level.
//   - Unless a module is incomplete, the flows of a level are flows of every stronger level.
//   - With the same proviso, a flow that package replay can credit along firm edges is listed.
//
// # Where precision is lost
//
//   - A summary tells apart at most 6 nested fields and 4 cells of a list, and has at most 32 access paths to a vertex (rule 13).
//   - A shape keeps 4 elements of a tuple, and of a record only its name. Of guards it knows only type tests.
//   - A model keeps apart the elements of a list only if the source shows that there are at most 8.
//   - A position or a key that only a run knows matches every field.
package flow
