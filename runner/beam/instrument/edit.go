package instrument

import (
	"fmt"
	"slices"

	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
)

// A Wrapper lets a module of the shim in on the calls of a function.
type Wrapper struct {
	Function string
	Arity    int // 0 for any
	Shim     string
	// Calls go to Around(Original, Args). That shows in stack traces, so a function
	// that users see there keeps its body, and runs Before(Args) first. If there
	// is an After, it gets that result and the body's, and its own is returned.
	Around, Before, After string
}

// Wrap returns the forms of a module with the wrappers in place.
func Wrap(built etf.List, wrappers []Wrapper) (etf.List, error) {
	forms := slices.Clone(built)
	for _, w := range wrappers {
		found := false
		for i, f := range forms {
			if n := parts(f, "function", 5); n != nil && n[2] == atom(w.Function) && (w.Arity == 0 || n[3] == int64(w.Arity)) {
				forms[i] = w.wrap(n)
				found = true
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
	args := at.parameters(int(arity))
	clauses, _ := function[4].(list)
	return at.node("function", function[2], arity, list{at.clause(args, w.body(at, args, clauses)...)})
}

func (w Wrapper) body(at line, args, clauses list) list {
	if w.Around != "" {
		return list{at.call(w.Shim, w.Around, at.node("fun", tuple{atom("clauses"), clauses}), at.list(args...))}
	}
	before, original := at.call(w.Shim, w.Before, at.list(args...)), at.asCase(args, clauses)
	if w.After == "" {
		return list{before, original}
	}
	state := at.variable("Erlflow@State")
	return list{at.match(state, before), at.call(w.Shim, w.After, state, original)}
}

// parameters returns variables that no other code has.
func (l line) parameters(arity int) list {
	args := make(list, arity)
	for i := range args {
		args[i] = l.variable(atom(fmt.Sprint("Erlflow@", i)))
	}
	return args
}

// asCase returns an expression that holds some arguments against the clauses of a function.
func (l line) asCase(args, clauses list) form {
	var cases list
	for _, f := range clauses {
		clause := parts(f, "clause", 5)
		patterns, _ := clause[2].(list)
		cases = append(cases, tuple{clause[0], clause[1], list{l.tuple(patterns...)}, clause[3], clause[4]})
	}
	return l.node("case", l.tuple(args...), cases)
}

// Copy returns the instrumented forms of a module under another name, as meck makes
// them to pass calls through: all is exported, and no on_load function runs again.
func Copy(forms etf.List, m *flowgraph.Module, name string) etf.List {
	var copied etf.List
	for _, f := range forms {
		switch n := parts(f, "function", 5); {
		case n != nil && isEntry(m, functionOf(n[2], n[3])):
			copied = append(copied, passedThrough(n, name))
		case attribute(f, "module") != nil:
			copied = append(copied, line(0).node("attribute", atom("module"), atom(name)), line(0).node("attribute", atom("compile"), atom("export_all")))
		case attribute(f, "on_load") == nil && attribute(f, "spec") == nil: // a spec may name the module
			copied = append(copied, f)
		}
	}
	return copied
}

// isEntry reports whether other modules can call a function, and it has probes.
func isEntry(m *flowgraph.Module, declared function) bool {
	f := &m.Funcs[m.Lookup(declared.name, declared.arity)]
	return f.Exported && !f.Outside
}

// passedThrough returns a function of a copy that hands itself to erlflow_mock if a mock has called it.
func passedThrough(original tuple, module string) form {
	at, declared := lineOf(original[1]), functionOf(original[2], original[3])
	args := at.parameters(declared.arity)
	clauses, _ := original[4].(list)
	isPassed := at.call(mocks, "is_passed", at.atom(module), at.atom(declared.name), at.integer(declared.arity))
	pass := at.call(mocks, "pass", at.atom(module), at.atom(declared.name), at.list(args...))
	return at.node("function", original[2], original[3], list{at.clause(args, at.choose(isPassed, pass, at.asCase(args, clauses)))})
}

// Generated reports whether forms were made in memory, as a mock's are, and not read from a file.
func Generated(forms etf.List) bool {
	return !slices.ContainsFunc(forms, func(f form) bool { return attribute(f, "file") != nil })
}
