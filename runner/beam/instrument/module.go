package instrument

import (
	"slices"

	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A Path is the sites that one probe reports, in order.
type Path []trace.SiteID

// Module returns the forms of a built module, with probes in the functions that
// the plan measures. The probe of paths[i] has the code first+i, where first is
// what place answers.
func Module(built etf.List, plan *trace.Plan, place func(paths []Path) (first uint32)) (forms etf.List) {
	g := newGenerator(plan)
	hidden := dictionaryFunctions(plan.Module, built)
	for _, f := range built {
		if n := parts(f, "function", 5); n != nil {
			name, _ := n[2].(atom)
			arity, _ := n[3].(int64)
			if id := plan.Module.Lookup(string(name), int(arity)); id != 0 && !plan.Module.Funcs[id].Outside {
				f = tuple{n[0], n[1], name, arity, g.named(id, lineOf(n[1]))}
			} else {
				f = hideLog(f, hidden)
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

// withoutLog names the probes' stand-ins for the BIFs that show a whole dictionary.
var withoutLog = map[string]string{"get": "dictionary", "get_keys": "keys", "erase": "clear"}

// dictionaryFunctions returns those of the BIFs that the module can call by their bare names.
func dictionaryFunctions(m *flowgraph.Module, built etf.List) map[string]bool {
	bare := map[string]bool{}
	for name := range withoutLog {
		bare[name] = m.Lookup(name, 0) == 0
	}
	for _, f := range built {
		if imported, _ := attribute(f, "import").(tuple); len(imported) == 2 {
			functions, _ := imported[1].(list)
			for _, function := range functions {
				if pair, _ := function.(tuple); len(pair) == 2 && pair[1] == int64(0) {
					name, _ := pair[0].(atom)
					delete(bare, string(name))
				}
			}
		}
	}
	return bare
}

// hideLog returns a plain function in which the stand-ins take the place of those BIFs.
func hideLog(f form, bare map[string]bool) form {
	switch f := f.(type) {
	case list:
		return list(hideLogIn(f, bare))
	case tuple:
		if name, ok := nullaryBIF(f, bare); ok && withoutLog[name] != "" {
			return lineOf(f[1]).call(probes, withoutLog[name])
		}
		return tuple(hideLogIn(f, bare))
	}
	return f
}

func hideLogIn(forms []form, bare map[string]bool) []form {
	forms = slices.Clone(forms)
	for i, f := range forms {
		forms[i] = hideLog(f, bare)
	}
	return forms
}

// nullaryBIF returns the name of the function of the module erlang that a form calls with no arguments.
func nullaryBIF(f form, bare map[string]bool) (name string, ok bool) {
	call := parts(f, "call", 4)
	if call == nil {
		return "", false
	}
	if args, _ := call[3].(list); len(args) > 0 {
		return "", false
	}
	if remote := parts(call[2], "remote", 4); remote != nil {
		return atomIn(remote[3]), atomIn(remote[2]) == "erlang"
	}
	return atomIn(call[2]), bare[atomIn(call[2])]
}

// atomIn returns the name of an atom's form, and "" for any other.
func atomIn(f form) string {
	if n := parts(f, "atom", 3); n != nil {
		name, _ := n[2].(atom)
		return string(name)
	}
	return ""
}

// attribute returns the value of a form that is the named attribute, and else nil.
func attribute(f form, name atom) form {
	if n := parts(f, "attribute", 4); n != nil && n[2] == name {
		return n[3]
	}
	return nil
}
