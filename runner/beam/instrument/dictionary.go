package instrument

import "slices"

// showsLog reports whether a function of the module erlang would show the
// program, or take away, the probes' entry in a process's dictionary.
func showsLog(name string, arity int) bool {
	switch name {
	case "get", "get_keys", "erase":
		return arity == 0
	default:
		return name == "process_info" && (arity == 1 || arity == 2)
	}
}

// hidingLog returns a call of such a function that does not.
func (l line) hidingLog(name string, args list) form {
	if name == "erase" {
		return l.call(probes, "clear")
	}
	return l.call(probes, "without_log", l.atom(name), l.call("erlang", name, args...))
}

type function struct {
	name  string
	arity int
}

func functionOf(name, arity form) function {
	a, _ := name.(atom)
	n, _ := arity.(int64)
	return function{string(a), int(n)}
}

// ownFunctions returns the functions that a module defines or imports, so that their bare names are not BIFs.
func ownFunctions(built list) map[function]bool {
	own := map[function]bool{}
	for _, f := range built {
		if n := parts(f, "function", 5); n != nil {
			own[functionOf(n[2], n[3])] = true
		}
		if imported, _ := attribute(f, "import").(tuple); len(imported) == 2 {
			pairs, _ := imported[1].(list)
			for _, pair := range pairs {
				if pair, _ := pair.(tuple); len(pair) == 2 {
					own[functionOf(pair[0], pair[1])] = true
				}
			}
		}
	}
	return own
}

// hideLog returns a copy of plain code in which no call shows the probes' entry.
func hideLog(f form, own map[function]bool) form {
	within := func(forms []form) []form {
		forms = slices.Clone(forms)
		for i, f := range forms {
			forms[i] = hideLog(f, own)
		}
		return forms
	}
	switch f := f.(type) {
	case list:
		return list(within(f))
	case tuple:
		f = within(f)
		if call := parts(f, "call", 4); call != nil {
			args, _ := call[3].(list)
			name, isBIF := atomIn(call[2]), !own[function{atomIn(call[2]), len(args)}]
			if remote := parts(call[2], "remote", 4); remote != nil {
				name, isBIF = atomIn(remote[3]), atomIn(remote[2]) == "erlang"
			}
			if isBIF && showsLog(name, len(args)) {
				return lineOf(call[1]).hidingLog(name, args)
			}
		}
		return f
	}
	return f
}

// atomIn returns the name of an atom's form, and "" for any other.
func atomIn(f form) string {
	if n := parts(f, "atom", 3); n != nil {
		name, _ := n[2].(atom)
		return string(name)
	}
	return ""
}
