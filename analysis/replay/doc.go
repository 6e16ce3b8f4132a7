// Package replay walks the paths that a runner reports over the flow graph,
// and tallies what they cover.
//
// # Model
//
// The replay is an abstract interpreter that the events steer. In place of each
// value it holds a shadow: the value's history, which is the definitions that
// it has been bound at with the joins that each needed to get here, and the
// shadows of its parts if it was built in measured code. A use credits one flow
// for each definition in the history, so one walk serves every level.
//
// The zero shadow is a value of which nothing is known. Whatever comes out of
// plain code is that, unless the runner has confirmed that it is what went in.
// So where the route is unknown nothing is credited.
//
// # Walking
//
// Each event first moves its process on to the place that reported it, since
// only then is it known that no node on the way has failed. The operands
// of a failing node count as used; its successor does not count as run. A tail call pops its frame, as on the BEAM.
//
// # Cost
//
// Histories are interned and their steps memoized, so a node costs a lookup for
// each definition and an increment for each use. Memory follows the program's
// size and live data, not the length of the run.
package replay
