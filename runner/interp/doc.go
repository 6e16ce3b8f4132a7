// Package interp is the embedded interpreter: the test execution stage of
// Widera's "Structural testing of Erlang programs" (section II.B). It executes
// flow graphs, and reports their paths as package trace lays down.
//
// # Model
//
// A function is compiled when it is first called: each node becomes an
// instruction, a Go closure that returns the next one. Frames lie on a stack
// that the Erlang process owns, so no program recurses on Go's stack, and a
// process is suspended just by keeping its next instruction.
//
// A machine holds what lasts for a run: code, accounts and results. For each
// schedule it starts a system, which is to it what a node is to Erlang. One
// goroutine runs it all, while another feeds the sink. The scheduler is seeded and the clock is virtual, so a
// run repeats exactly.
//
// # Invariants
//
//   - A program reaches nothing of the host but [Config.Output]. What is not
//     implemented stops the run by name, and no program can catch that.
//   - Between two instructions, every live term can be reached from the roots
//     that the heap's census starts from.
//   - A process is preempted only where the replay waits for an event anyway,
//     so one that is killed has run all that it is credited with.
//   - The memory limit covers the sink too. What is live is charged with its shadow,
//     and the sink is told of each message that is lost.
//   - Events are handed over whenever a timeslice ends, which makes their order causal.
//   - Runs share only the immutable graphs of package library.
package interp
