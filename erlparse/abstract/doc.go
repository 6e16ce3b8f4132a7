// Package abstract converts syntax trees to and from Erlang's abstract format
// (ERTS User's Guide, "The Abstract Format"), and stores them.
//
// Forms gives the forms that the compiler takes, and From reads those that it
// leaves in a module's debug_info. Reconcile joins the two views of a module:
// the build says what the code is, and our own parse says exactly where.
//
// A tree's positions are always real places in real files. The abstract format
// has the compiler's line numbers instead, which a -file attribute shifts; the
// conversions apply and undo that shift.
//
// The abstract format gives each node one point and no range. So From recovers
// ranges from the text, and knows no more of a macro's call than its name. It
// drops what else an annotation holds, such as the mark "generated". It reads
// whatever the compiler accepts, which is more than the format describes.
//
// Encode and Decode keep a whole module, with nothing lost, for stored coverage.
package abstract
