// Package replay walks the paths that a runner reports over the flow graph,
// and tallies what they cover.
//
// # Model
//
// The replay is an abstract interpreter that the events steer. In place of each
// value it holds a shadow, as a dynamic taint analysis does. A shadow has the
// value's provenance, which is the definitions that it has been bound at, each
// with the letters that it has needed since. If measured code has built the
// value, the shadow also has those of its parts.
//
// # An example
//
//	1  -module(m).
//	2  -export([run/0]).
//	3  run() ->
//	4      A = 1,
//	5      B = unwrap({ok, A}),
//	6      B + 1.
//	7  unwrap({ok, X}) -> X.
//
// A run of this has just two events: run/0 is entered, and the row of unwrap/1 is
// taken. The graph tells the rest. Leaving out the made-up variables, the walk finds:
//
//	use  definition  needs
//	A    A           pairs
//	X    A           as
//	X    X           pairs
//	B    A           asr
//	B    B           pairs
//	B    X           ar
//
// The tuple's shadow holds that of A (rule 2), so X has A in its provenance, with s
// for the way out (rule 3). The return adds r (rule 4). Each of these six is a covered
// flow at any level that has its letters, so one walk serves every level (rule 5).
//
// # Rules
//
// The code and the tests cite these by number.
//
//  1. Binding a variable adds its definition to the provenance, and a to the earlier ones.
//  2. A structure or a closure keeps the shadows of its parts as they went in.
//  3. A part that comes out needs s, or f from a closure, and all that its carrier has needed since it was built.
//  4. A return or an exception needs r, and a message m.
//  5. A use credits one flow for each definition in the provenance.
//  6. What comes out of plain code has the zero shadow, of which nothing is known,
//     unless the runner has confirmed that it is what went in.
//  7. A modelled call computes its result by the model, from the selectors that the runner reports.
//  8. A route along an edge that the analysis allows for, but does not demand, is loose.
//  9. The walk passes a node only once a later event, or the end of the process, shows
//     that it has not failed. The operands of a failing node count as used; its successor does not count as run.
//  10. A tail call pops its frame, as on the BEAM, and hands its continuation on.
//
// # Cost
//
// Provenances are interned and their steps memoized, so a node costs a lookup for
// each definition and an increment for each use. Memory follows the program's
// size and live data, not the length of the run.
package replay
