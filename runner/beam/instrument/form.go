package instrument

import (
	"slices"
	"strconv"

	"erlflow/erlparse/etf"
)

// Short names for the terms of the abstract format.
type (
	form  = etf.Term
	atom  = etf.Atom
	tuple = etf.Tuple
	list  = etf.List
)

// The modules of the shim that instrumented code calls.
const (
	probes       = "erlflow_probe"
	selectors    = "erlflow_select"
	fingerprints = "erlflow_fingerprint"
	tags         = "erlflow_tag"
	calls        = "erlflow_call"
	loadedCode   = "erlflow_code"
	mocks        = "erlflow_mock"
	servers      = "erlflow_server"
	stacks       = "erlflow_stack"
)

// A line makes forms that are annotated with it.
type line int64

func (l line) node(tag atom, parts ...form) tuple {
	return append(append(make(tuple, 0, 2+len(parts)), tag, int64(l)), parts...)
}

func (l line) atom(name string) form       { return l.node("atom", atom(name)) }
func (l line) integer(n int) form          { return l.node("integer", int64(n)) }
func (l line) variable(name atom) form     { return l.node("var", name) }
func (l line) wildcard() form              { return l.variable("_") }
func (l line) tuple(elems ...form) form    { return l.node("tuple", list(elems)) }
func (l line) match(left, right form) form { return l.node("match", left, right) }
func (l line) block(body list) form        { return l.node("block", body) }

func (l line) boolean(b bool) form { return l.atom(strconv.FormatBool(b)) }

// entry returns a field of a map, with an atom as its key.
func (l line) entry(key string, value form) form {
	return l.node("map_field_assoc", l.atom(key), value)
}

func (l line) cons(elems []form, tail form) form {
	for _, elem := range slices.Backward(elems) {
		tail = l.node("cons", elem, tail)
	}
	return tail
}

func (l line) list(elems ...form) form { return l.cons(elems, l.node("nil")) }

func (l line) call(module, name string, args ...form) form {
	return l.node("call", l.node("remote", l.atom(module), l.atom(name)), list(args))
}

func (l line) clause(patterns list, body ...form) form {
	return l.node("clause", patterns, list{}, list(body))
}

func (l line) try(body, of, handlers, after list) form {
	return l.node("try", body, of, handlers, after)
}

// handler returns a clause of a catch section.
func (l line) handler(class, reason, stack form, body ...form) form {
	return l.clause(list{l.tuple(class, reason, stack)}, body...)
}

// choose returns a case on a boolean.
func (l line) choose(condition, ifTrue, ifFalse form) form {
	return l.node("case", condition, list{l.clause(list{l.atom("true")}, ifTrue), l.clause(list{l.atom("false")}, ifFalse)})
}

// guardedClause returns a clause of an if.
func (l line) guardedClause(alternatives list, body ...form) form {
	return l.node("clause", list{}, alternatives, list(body))
}

// fail returns erlang:error({tag, value}).
func (l line) fail(tag string, value form) form {
	return l.call("erlang", "error", l.tuple(l.atom(tag), value))
}

// parts returns t if it is a node with the tag and so many parts in all, and else nil.
func parts(t form, tag atom, size int) tuple {
	if n, _ := t.(tuple); len(n) == size && n[0] == tag {
		return n
	}
	return nil
}

// lineOf returns the line of an annotation.
func lineOf(anno form) line {
	switch anno := anno.(type) {
	case int64:
		return line(anno)
	case tuple:
		if len(anno) == 2 {
			return lineOf(anno[0])
		}
	case list:
		for _, property := range anno {
			if location := parts(property, "location", 2); location != nil {
				return lineOf(location[1])
			}
		}
	}
	return 0
}

// variablesIn appends the names of the variables in a form.
func variablesIn(names []atom, f form) []atom {
	if variable := parts(f, "var", 3); variable != nil {
		name, _ := variable[2].(atom)
		return append(names, name)
	}
	kids, _ := f.(list)
	if node, ok := f.(tuple); ok {
		kids = list(node)
	}
	for _, kid := range kids {
		names = variablesIn(names, kid)
	}
	return names
}
