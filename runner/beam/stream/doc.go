// Package stream turns what VMs send into the calls of a trace.Sink.
//
// # Words
//
// A process's log is a sequence of 64-bit words:
//
//	value<<27 | code<<1   a path, and the first of its payload unless that is a sequence
//	(value+1)<<1          any other value of a payload, after its path
//	time<<1 | 1           a stamp
//
// The code is that of a path of some module, which stands for a few events,
// or else a marker plus one.
//
// # Order
//
// A process stamps its log just before any event that may depend on another
// process: when it takes a message, gets a reply or is born. So the stretch
// between two stamps depends on nothing later than the first, and sorting the
// stretches by stamp gives a causal order.
//
// A VM sends its logs in rounds. A round holds all that was logged before its
// time, so the stretches before the time that every VM has reached are complete,
// and can be delivered. [Merge] always reads from the VM that is furthest behind.
// The others wait, so memory holds a bounded part of each, however long the run.
//
// # Tests
//
// A runner, the process in which a framework runs a test, works for that test
// alone, and between tests for none. Of any other process, a stretch belongs to
// the test that sent the last message, while that test runs. Else it belongs to
// the test that started the process, and if there is none, to the only test that
// is running, unless a fixture has asked for it. A process that takes a message
// after its own test has ended is a server, and belongs to that test no more.
package stream
