// Package flow finds the flows of a program: the definitions and uses that
// du-chains join, after Widera's "Structural testing of Erlang programs" (section IV).
//
// # The value-flow graph
//
// Each variable is a vertex, and a use reads the vertex of its variable. An
// edge passes a value on, stores it in a field of a carrier, or loads what a
// field holds. Tuples, list cells, maps, closures and exceptions are all
// carriers. Each edge names the letters that it needs, so one graph serves all
// levels. Library models become edges of their own at each call, and only the
// firm edges of package cfa are followed.
//
// A flow is a path on which stores and loads pair up like brackets, and on
// which calls and returns do too. Matching both at once is undecidable, so:
//
//   - Fields are matched exactly, to any depth, by finding which stores reach each load.
//   - A call that the value passes through is replaced by its summary: the loads
//     and stores between a parameter and the result. What is left of a path
//     first only leaves calls and then only enters them, which two phases check.
//   - A summary that grows too big is given up. A value that enters there may
//     then return to any caller, which adds flows and loses none.
//
// Shapes keep values from patterns that they cannot match, and calls from the
// clauses that their arguments rule out. Servers that different nodes start are
// instances, which call the callbacks that they share through summaries too.
//
// Where the sets outgrow their budget, the modules that hold most of them are
// cut: they lose some returns, and are named as incomplete.
//
// # Questions
//
// [Analysis.At] solves the whole graph for all definitions at once. The
// questions about one definition or use build and solve only a slice of it.
// Witnesses, chains and gaps walk backwards over a solution, one join at a time.
//
// # Invariants
//
//   - Every du-pair of measured code is a flow, at every level.
//   - Unless a module is incomplete, the flows of a level are flows of every stronger level.
//   - With the same proviso, a flow that package replay can credit along firm edges is listed.
package flow
