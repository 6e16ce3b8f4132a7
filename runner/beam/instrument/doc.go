// Package instrument turns a flow graph back into Erlang, with probes at the
// points of its plan.
//
// # Paths
//
// Most points cost nothing. The points that a function passes are known when it
// is compiled, so they are held back, and one probe reports them together as a
// numbered path, in the manner of Ball and Larus. A probe is due only where
// control leaves the function, may wait, has an effect that others can see, or
// joins another arm. A process that is killed between two probes has thus done
// nothing that it could not as well have left undone.
//
// A Fault is a last clause or a catch that reports, and then raises just what
// the plain code raises. Neither costs anything until it is taken.
//
// # Checks
//
// Before a call that may go to plain code, the shim checks whether it does. A
// behaviour's callback, and a function of meck's copy, hand themselves to the shim
// when plain code has entered them, so that it sees what they get and what they return.
//
// # Variables
//
// Each definition gets a fresh variable, so the rules by which Erlang exports
// and shadows variables never apply. The arms of a construct hand on the
// variables that are needed after it as their value.
package instrument
