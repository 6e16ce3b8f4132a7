package instrument

import (
	"fmt"
	"slices"

	"erlflow/erlparse/etf"
)

// A Wrapper has calls of a function go to Shim:Hook(Original, Args).
type Wrapper struct {
	Function   string
	Arity      int // 0 for any
	Shim, Hook string
}

// Wrap returns the forms of a module with the wrappers in place.
func Wrap(built etf.List, wrappers []Wrapper) (etf.List, error) {
	forms := slices.Clone(built)
	for _, w := range wrappers {
		found := false
		for i, f := range forms {
			if n := parts(f, "function", 5); n != nil && n[2] == atom(w.Function) && (w.Arity == 0 || n[3] == int64(w.Arity)) {
				forms[i], found = w.wrap(n), true
			}
		}
		if !found {
			return nil, fmt.Errorf("it has no function %s", w.Function)
		}
	}
	return forms, nil
}

func (w Wrapper) wrap(function tuple) form {
	at := lineOf(function[1])
	arity, _ := function[3].(int64)
	args := make(list, arity)
	for i := range args {
		args[i] = at.variable(atom(fmt.Sprint("Erlflow@", i)))
	}
	original := at.node("fun", tuple{atom("clauses"), function[4]})
	return at.node("function", function[2], arity, list{at.clause(args, at.call(w.Shim, w.Hook, original, at.list(args...)))})
}

// Copy returns the forms of a module under another name, as meck makes them to
// pass calls through: all is exported, and no on_load function runs again.
func Copy(forms etf.List, name string) etf.List {
	var copied etf.List
	for _, f := range forms {
		switch {
		case attribute(f, "module") != nil:
			copied = append(copied, line(0).node("attribute", atom("module"), atom(name)), line(0).node("attribute", atom("compile"), atom("export_all")))
		case attribute(f, "on_load") == nil && attribute(f, "spec") == nil: // a spec may name the module
			copied = append(copied, f)
		}
	}
	return copied
}

// Generated reports whether forms were made in memory, as a mock's are, and not read from a file.
func Generated(forms etf.List) bool {
	return !slices.ContainsFunc(forms, func(f form) bool { return attribute(f, "file") != nil })
}
