// Package beam runs code on a real Erlang VM, with probes that report its paths.
//
// # How a run works
//
// The environment makes every VM that a command starts join the run over a private
// Unix socket, and load a small shim that it gets there. Whenever the VM is about to load a
// measured module, it sends the compiled code here and loads our answer in its
// place. So the user's build is as it would be without us, and the graph is made
// from the very forms that it compiled.
//
// Package instrument writes the answer's forms. They are compiled in another VM
// of the same installation, and cached by content. Package stream puts what the
// probes log into causal order, and hands it to the Sink.
//
// # Invariants
//
//   - Nothing is written outside the cache and one temporary folder.
//   - A module that cannot be measured is named, and runs plain.
//   - No process of the program is monitored, linked to or traced.
//   - No event is dropped. If a VM ends before it has sent its last, the Sink is told.
package beam
