package instrument

import (
	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
	"erlflow/runner/trace"
)

// A Path is the points that one probe reports, in order.
type Path []trace.PointID

// Module returns the forms of a built module, with probes in the functions that
// the plan measures. The probe of paths[i] has the code first+i, where first is
// what place answers. The compiled functions are those of the module's own beam.
func Module(built etf.List, compiled []beamfile.Function, plan *trace.Plan, place func(paths []Path) (first uint32)) (forms etf.List) {
	g := newGenerator(plan, compiled)
	shadowed := ownFunctions(built)
	for _, f := range built {
		if n := parts(f, "function", 5); n != nil {
			declared := functionOf(n[2], n[3])
			if id := plan.Module.Lookup(declared.name, declared.arity); id != 0 && !plan.Module.Funcs[id].Outside {
				f = tuple{n[0], n[1], n[2], n[3], g.named(id, lineOf(n[1]))}
			} else {
				f = hideLog(f, shadowed)
			}
		}
		forms = append(forms, f)
	}
	first := place(g.paths)
	for i, code := range g.codes {
		code[2] = int64(first) + int64(i)
	}
	return forms
}

// attribute returns the value of a form that is the named attribute, and else nil.
func attribute(f form, name atom) form {
	if n := parts(f, "attribute", 4); n != nil && n[2] == name {
		return n[3]
	}
	return nil
}
