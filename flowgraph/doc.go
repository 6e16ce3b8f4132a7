// Package flowgraph builds the flow graph of an Erlang module, after Widera's
// "Structural testing of Erlang programs" (section III).
//
// # Named-definition form
//
// [Build] lowers each function so that every subexpression is a variable or a
// constant, the function has one clause with variables as parameters, and each
// branch binds the one return variable:
//
//	fac(0) -> 1;                 fac(~Arg1~) ->
//	fac(N) -> N * fac(N-1).          case ~Arg1~ of
//	                                     0 ->
//	                                         ~Ret~ = 1;
//	                                     N ->
//	                                         ~Var1~ = N - 1,
//	                                         ~Var2~ = fac(~Var1~),
//	                                         ~Ret~ = N * ~Var2~
//	                                 end.
//
// Each line of that form is a [Node], in the compiler's order of evaluation.
// Operands, patterns and guards are trees of [Term]. The graph is the whole
// meaning of the code: it can be printed, interpreted, or turned back into Erlang.
//
// The graph holds the neighborhood edges. Package cfa computes the call, throw
// and message edges, and keeps them beside it.
//
// # Definitions and uses
//
// A [Var] is one definition of a variable. Where several branches bind the
// same variable, later uses refer to a merge of their definitions, as in SSA
// form, so the du-pairs of a [Use] are just [Module.Reaching].
//
// A tail call takes the place of its function's return. The return node does
// not use the call's result, since no runner sees a server loop come back.
//
// # Synthetic code
//
// What a parse transform has written is lowered like any other code, so it runs
// and values are followed through it. Its nodes, rows, definitions and uses have
// no span, and it has no [Statement]. Its At still gives the compiler's line.
//
// # Invariants
//
//   - IDs are dense and local to a module. Zero means none: row 0 of each table is a dummy.
//   - A named function's nodes, clauses, variables and uses are contiguous, its funs' included.
//   - Control is structured: the arms of a construct all go on to its Next, and
//     the only edges that lead backwards are those of comprehensions.
//   - A Module is immutable, and holds no syntax trees.
//
// The tests check them on all of OTP; see verify_test.go.
package flowgraph
