package beam

import (
	"slices"
	"strings"

	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
	"erlflow/runner/beam/instrument"
)

// functionsOf returns the functions in the code of a beam.
func functionsOf(beam []byte) ([]beamfile.Function, error) {
	file, err := beamfile.Parse(beam)
	if err != nil {
		return nil, err
	}
	return file.Functions()
}

// plainFunctions lists what has no probes in instrumented code: a function as {Name, Arity}, and a fun by its made-up name.
func plainFunctions(code []byte) etf.Term {
	functions, err := functionsOf(code)
	if err != nil {
		return etf.Atom("unknown")
	}
	var plain etf.List
	for _, f := range functions {
		switch {
		case slices.ContainsFunc(f.Calls, instrument.IsProbe):
		case strings.HasPrefix(f.Function, "-"):
			plain = append(plain, etf.Atom(f.Function))
		default:
			plain = append(plain, etf.Tuple{etf.Atom(f.Function), f.Arity})
		}
	}
	return plain
}
