// Package cfa computes the call, throw and message edges of a program, after
// Widera's "Structural testing of Erlang programs" (section III) and in the style of 0CFA.
//
// # Edges
//
// An edge is firm when the analysis saw the value that makes it: the fun, the
// atoms, the pid or the registered name. A node is open when it may also reach
// something else. Its loose edges are then all that its arity or its message
// allows; they are computed on request, and never stored.
//
// The result is sound: whatever a run does between two measured nodes is a firm
// edge, or else its source is open. Exported functions and escaping funs may be
// called from outside, with unknown arguments. Outside functions are plain code.
//
// One kind of firm edge is a guess. When a behaviour's callback module makes a
// request of an unknown process, the request reaches that module's own
// callbacks, since this is how client functions are written. The node stays open.
//
// A message has no firm edge to a crowd of receives in other modules that name
// none of its atoms. Those are the libraries that its destination calls. The node is open.
//
// # Method
//
// Each module is read once, on its own, into a summary. Linking the summaries
// gives the direct calls. The other edges depend on values, and those are found
// on demand: each dynamic call, spawn and send asks for its operands, and the
// question travels backwards through variables, structures, calls, handlers and
// receives. Most of a program is never asked about.
//
// A place is something that holds values, such as a variable or a function's
// result. A question is a place and a sort, such as "the funs in X", and its
// answer is a cell: a set that only grows. Cells pass on just what is new. A
// cell that overflows its cap is widened, which opens the nodes that depend on
// it. So each subset edge carries a bounded number of values, and cycles need
// no collapsing.
//
// In a large program the shared parameters of library functions tie nearly all
// data together, and distant answers are mostly false. So questions are answered
// nearest first, out to a horizon that a budget sets, and the rest are widened.
// A program of ordinary size never meets its horizon.
//
// Throw edges decide no other edge, although thrown values do. They are traced
// through the finished call graph.
//
// # Where precision is lost
//
//   - A function's callers share its parameters and its result. Models are applied per call site.
//   - The elements of a list are not told apart, other than as the arguments of an apply.
//   - A map keeps the old value of a key beside the new one.
//   - The updates of a record that one module updates in many places are taken as one.
//   - A fun escapes as soon as it is stored, returned or passed to another module.
//   - Guards are not evaluated.
package cfa
