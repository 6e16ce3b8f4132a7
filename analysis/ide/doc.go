// Package ide answers the questions of someone who is looking at code, or editing it.
//
// # Model
//
// A [Draft] is a snapshot with an editor's unsaved buffers laid over it, and a
// [Mapping] takes the coverage of the saved code over to the draft. A [Cursor] finds
// the value or the node at a position. From there [Origins] and [Destinations] follow
// flows, and a [Relation] follows edges. [View] draws functions with their edges and coverage.
//
// # Invariants
//
//   - A draft depends on the saved snapshot and the buffers alone, and not on the edits that led there.
//   - A function that has changed has no coverage. One that has only moved keeps it.
package ide
