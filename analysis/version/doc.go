// Package version tells whether stored coverage is of the code at hand.
//
// # Model
//
// A layer of coverage has a version of each module: the tree that ran, and digests
// of the files that it was read from ([Of]) and of its other [Inputs], such as
// the build's macros and the headers of dependencies. A version is current while
// none of those has changed, and stale from then on.
//
// A build may run other code than the source shows, through its macros and parse
// transforms. So [AsMeasured] puts the stored tree in the place of a module whose
// version is current. If two builds of one text are, it takes the one in which more
// ran, and a [Divergence] marks where the other has other code.
//
// # Invariants
//
//   - A version does not depend on the folder that the project lies in.
//   - What only differs between machines, such as OTP's headers, makes nothing stale.
package version
