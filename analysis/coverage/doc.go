// Package coverage lays what tests did over the code.
//
// # Model
//
// [Join] credits stored data, or none, to a snapshot. The [Coverage] that it returns
// has a [Unit] of tallies for each unit of the code, and the project's marks on
// what is infeasible. All else is asked of that: the lists of flows, gaps,
// requirements and marks, and the [Summary], whose figures a [Threshold] can judge.
//
// # Invariants
//
//   - Coverage is immutable, and safe for concurrent use.
//   - It is credited only to the code that was measured. What was measured on another
//     version is dropped, and named in [Coverage.Stale]. So is a flow that may have passed through it.
//   - It has a snapshot of its own, with the code as it ran, and the IDs in its answers are those of that snapshot's graphs.
//   - Every total is the sum of its parts: a requirement counts in the function where it ends.
package coverage
