package instrument

import (
	"slices"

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
	probes    = "erlflow_probe"
	selectors = "erlflow_select"
	tags      = "erlflow_tag"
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
