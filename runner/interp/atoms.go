package interp

import "erlflow/runner/interp/term"

var (
	atomDOWN     = term.NewAtom("DOWN")
	atomEXIT     = term.NewAtom("EXIT")
	atomErlang   = term.NewAtom("erlang")
	atomFile     = term.NewAtom("file")
	atomInfinity = term.NewAtom("infinity")
	atomIterator = term.NewAtom("$iterator")
	atomKill     = term.NewAtom("kill")
	atomLine     = term.NewAtom("line")
	atomNode     = term.NewAtom("nonode@nohost")
	atomNone     = term.NewAtom("none")
	atomNoproc   = term.NewAtom("noproc")
	atomNormal   = term.NewAtom("normal")
	atomProcess  = term.NewAtom("process")
	atomTimeout  = term.NewAtom("timeout")
)
