// Package analysis is erlflow's Go API, which every front end calls.
//
// # Model
//
// A [Snapshot] is a project's modules, parsed and lowered. Test code, generated
// code and what the user excludes are in it too, marked Outside: they run, and
// never count. A [Scope] parts the measured modules into units, and a [Unit]
// computes its edges and flows when they are first asked for.
//
// [Snapshot.Cover] runs tests, and returns what they did as store.Data.
// [Snapshot.Coverage] joins such data, or none, to a snapshot. The result lists
// flows and gaps and sums them up, in places that people can read:
//
//	p, err := project.Open([]string{"."}, project.Config{})
//	s, err := analysis.Load(ctx, p)
//	run, err := s.Cover(ctx, analysis.Tests{EUnit: true})
//	c, err := run.Snapshot.Coverage(ctx, run.Data, analysis.AppScope)
//	gaps, err := c.Gaps(ctx, flow.Full, analysis.Filter{})
//
// # Invariants
//
//   - Snapshots, units and coverage are immutable, and safe for concurrent use.
//   - Coverage is credited only to the code that was measured. What was measured on another
//     version is dropped, and named in [Coverage.Stale]. So is a flow that may have passed through it.
//   - A build may run other code than the source shows, through its macros and parse
//     transforms. Coverage therefore has a snapshot of its own, with the code
//     that ran, and the IDs in its answers are those of that snapshot's graphs.
//   - Every total is the sum of its parts: a requirement counts in the function where it ends.
package analysis
