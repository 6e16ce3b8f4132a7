package beam

import (
	"regexp"
	"slices"
	"strconv"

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

// probedFunctions describes instrumented code for erlflow_code:measured/2. If the code
// cannot be read it lists nothing, and the calls that name no callee are not followed.
func probedFunctions(code []byte) etf.Term {
	functions, _ := functionsOf(code)
	hasProbes := map[beamfile.Name]bool{}
	for _, f := range functions {
		hasProbes[f.Name] = slices.ContainsFunc(f.Calls, instrument.IsProbe)
	}
	var probed etf.List
	hasNifs := false
	for _, f := range functions {
		hasNifs = hasNifs || slices.ContainsFunc(f.Calls, loadsNif)
		switch owner, isFun := ownerOf(f.Name); {
		case !isFun && hasProbes[f.Name]:
			probed = append(probed, etf.Tuple{etf.Atom(f.Function), f.Arity})
		case hasProbes[f.Name], hasProbes[owner] && len(f.Calls) == 1 && hasProbes[f.Calls[0].Callee]: // as "fun f/1" may be compiled
			probed = append(probed, etf.Atom(f.Function))
		}
	}
	return etf.Tuple{probed, etf.Atom(strconv.FormatBool(hasNifs))}
}

// The compiler names a fun after the function that it is written in, as '-run/1-fun-0-'.
var madeUpName = regexp.MustCompile(`^-(.+?)/(\d+)-`)

func ownerOf(f beamfile.Name) (owner beamfile.Name, isFun bool) {
	parts := madeUpName.FindStringSubmatch(f.Function)
	if parts == nil {
		return owner, false
	}
	arity, _ := strconv.Atoi(parts[2])
	return beamfile.Name{Module: f.Module, Function: parts[1], Arity: arity}, true
}

func loadsNif(c beamfile.Call) bool {
	return c.Callee.Module == "erlang" && c.Callee.Function == "load_nif"
}

// isMock reports whether a beam is one of meck's mocks.
func isMock(beam []byte) bool {
	functions, _ := functionsOf(beam)
	for _, f := range functions {
		if slices.ContainsFunc(f.Calls, func(c beamfile.Call) bool { return c.Callee.Module == "meck_code_gen" }) {
			return true
		}
	}
	return false
}
