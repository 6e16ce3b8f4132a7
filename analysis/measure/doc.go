// Package measure runs tests, and records what they did.
//
// # Model
//
// [Run] gives a snapshot's code to a runner, and the runner's events to the replay.
// It turns the replay's tallies, which go by the IDs of graphs, into store.Data,
// which goes by the names of entities.
//
// The embedded runner executes the snapshot's graphs. On a VM the build has its
// say: it may compile other forms than we read, sources that we could not know of,
// and one source more than once. So the [Result] has a snapshot of the code that
// ran, and its data has a layer for each build.
//
// # Invariants
//
//   - Nothing is written to the project, and no stored coverage is read.
//   - A run that fails, crashes or is cancelled keeps the coverage gathered so far.
//   - A tally is stored only with a version of the code that has the same code at its entities.
package measure
