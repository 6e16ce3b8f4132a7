// Package cfa computes the call, throw and message edges of a program, after
// Widera's "Structural testing of Erlang programs" (section III) and in the style of 0CFA.
//
// # An example
//
//	 1  -module(m).
//	 2  -export([start/0]).
//	 3  start() ->
//	 4      Pid = spawn(fun worker/0),
//	 5      Pid ! {run, fun check/1}.
//	 6  worker() ->
//	 7      receive
//	 8          stop -> ok;
//	 9          {run, F} -> catch F(0)
//	10      end.
//	11  check(N) -> throw({bad, N}).
//
// The spawn, the send and the call of F are sites: nodes whose edges depend on
// values. [Solve] starts from them, and asks backwards. Most of a program is never asked about.
//
// The spawn asks for the funs in its argument, and so makes a process that runs
// worker/0 (rule 8). The send asks for the pids in Pid, and for the receives
// that their processes run. Its message can match only the second row (rule 9).
// The call asks for the funs in F. Those are the second elements of the messages
// that may match {run, F} (rule 2): check/1, and whatever a sender outside the
// scope may give. So the call has a firm edge, and is open too (rule 7). That
// opens the send in turn, since the unknown callee might take the message. Last,
// the throw is followed out of check/1 to the catch (rule 14). It may also leave
// the scope: the fun was put in a tuple, so code outside the scope may call it (rule 4).
//
//	from  to  via      open because
//	4     6   spawn
//	5     7   send     shared
//	9     11  dynamic  unknown
//	11    9   raise    leaves
//
// # Method
//
// Each module is read once, on its own. Linking those facts gives the direct
// calls. The rest is a system of subset constraints between set variables, such
// as a variable or a function's result, which is made and solved on demand. A
// query is a set variable and a sort, such as "the funs in F". Its answer only
// grows, and it propagates just what is new.
//
// A top value stands for values that the solver does not see, and says why: see
// [Openness]. A site that gets one is open: it may reach more than its firm edges say.
//
// # Rules
//
// The code and the tests cite these by number. The first five say what a set variable holds.
//
//  1. One value stands for all that one term, fun or spawn in the text makes.
//  2. A pattern takes parts only from the values whose shapes it may match. The parts of a top value are that value.
//  3. A function's callers share its parameters and its result.
//  4. Code outside the scope may call, with unknown arguments, an exported function and a fun that
//     escapes: one that is stored, returned or passed to another module. Plain code counts as outside the scope.
//  5. A model takes the place of a library function, at each call on its own.
//  6. A call that names a function in scope has an edge to it.
//  7. A dynamic call has an edge to each function of its arity that its fun, or its
//     module and name, may be. So has an apply, and a library function that calls a fun.
//  8. A spawn has such edges too. Its process runs the receives of those functions, and of all that they call.
//  9. A send has an edge to each receive that its destination, a pid or a registered
//     name, runs, with the rows that can match. A receive may also get any message from outside.
//  10. But it has none to many receives in other modules that name none of its
//     atoms. Those are in the libraries that its destination calls. The send is open.
//  11. A behaviour is a process that calls back as its model says. A start, a request or a message has an
//     edge to each callback that can match it, and an explicit reply to the requests whose From it has.
//  12. The start of a supervisor has an edge to the start function of each child that init/1
//     returns. If the strategy that it returns is simple_one_for_one, more arguments may follow.
//  13. A request that a callback module makes of an unknown process reaches that module's own callbacks,
//     since this is how client functions are written. This edge is a guess, and the node stays open.
//  14. A raise has an edge to each nearest handler that can match, and onward past one that may not.
//     Throw edges decide no other edge, although thrown values do, so they are found last.
//  15. A site whose callee or destination is not known has loose edges: all that its
//     arity or its message allows. They are computed on request, and never stored.
//  16. An answer that overflows its limit is widened to a top value. So each constraint
//     carries a bounded number of values, and cycles need no collapsing.
//  17. Queries are answered nearest first, out to a horizon that a budget sets, and the rest are
//     widened. In a large program the shared parameters of library functions tie nearly all data
//     together, and distant answers are mostly false. A program of ordinary size never meets its horizon.
//
// # Invariants
//
//   - The result is sound: whatever a run does between two measured nodes is a firm edge, or else its source is open.
//   - An edge is firm only if the solver saw the value that makes it, or by rule 13.
//   - The result depends on the program alone: not on the number of cores, nor on what a [Cache] holds.
//
// # Where precision is lost
//
//   - A function's callers are not told apart (rule 3).
//   - Nor are the elements of a list, other than as the arguments of an apply.
//   - A map keeps the old value of a key beside the new one.
//   - The updates of a record that one module updates many times are taken as one.
//   - Guards are not evaluated.
package cfa
