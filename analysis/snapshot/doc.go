// Package snapshot holds a project's code as it was read at one moment, and all that follows from the code alone.
//
// # Model
//
// A [Snapshot] is a project's modules, parsed and lowered. Test code, generated
// code and what the user excludes are in it too, marked Outside: they run, and
// never count. A [Scope] parts the measured modules into units, and a [Unit]
// computes its edges and flows when they are first asked for.
//
// A [Place] is where an entity is written, as people read it. A [Filter] narrows an answer to some of the code.
//
// # Invariants
//
//   - Snapshots and units are immutable, and safe for concurrent use.
//   - A snapshot that is derived from another shares the [Code] of each module that
//     has not changed, and the edges and flows of each unit that has only such modules.
//   - A module that cannot be read costs that module only, and a diagnostic says why.
//   - Nothing here runs code, or reads stored coverage.
package snapshot
