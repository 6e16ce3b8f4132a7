package ast

import "erlflow/erlparse/source"

// A Node is any part of a tree that has a location: a form, an expression, a
// type, a clause, a field or a segment.
type Node = Expr

// Walk calls visit for n and, if that returns true, walks n's children in the
// order of the text. It does nothing for a nil n.
func Walk(n Node, visit func(Node) bool) {
	var walk func(Node)
	walk = func(n Node) {
		if visit(n) {
			Children(n, walk)
		}
	}
	if n != nil {
		walk(n)
	}
}

// Children calls f for each child of n, in the order of the text.
func Children(n Node, f func(Node)) {
	switch n := n.(type) {
	case *Tuple:
		each(f, n.Elems...)
	case *List:
		each(f, n.Elems...)
		each(f, n.Tail)
	case *Map:
		each(f, n.Base)
		each(f, n.Fields...)
	case *MapField:
		each(f, n.Key, n.Value)
	case *Binary:
		each(f, n.Segments...)
	case *Segment:
		each(f, n.Value, n.Size)
	case *Record:
		each(f, n.Base)
		each(f, n.Fields...)
	case *RecordField:
		each(f, n.Name, n.Value)
	case *RecordAccess:
		f(n.Base)
		f(n.Field)
	case *RecordIndex:
		f(n.Field)
	case *Match:
		each(f, n.Pattern, n.Value)
	case *Unary:
		f(n.X)
	case *Infix:
		each(f, n.X, n.Y)
	case *Call:
		f(n.Callee)
		each(f, n.Args...)
	case *Remote:
		each(f, n.Module, n.Name)
	case *Fun:
		each(f, n.Clauses...)
	case *FunRef:
		each(f, n.Module, n.Name, n.Arity)
	default:
		controlChildren(n, f)
	}
}

func controlChildren(n Node, f func(Node)) {
	switch n := n.(type) {
	case *Clause:
		each(f, n.Patterns...)
		for _, tests := range n.Guard {
			each(f, tests...)
		}
		each(f, n.Body...)
	case *Block:
		each(f, n.Body...)
	case *Case:
		f(n.Subject)
		each(f, n.Clauses...)
	case *If:
		each(f, n.Clauses...)
	case *Receive:
		each(f, n.Clauses...)
		each(f, n.Timeout)
		each(f, n.After...)
	case *Try:
		each(f, n.Body...)
		each(f, n.Clauses...)
		each(f, n.Handlers...)
		each(f, n.After...)
	case *Catch:
		f(n.X)
	case *Maybe:
		each(f, n.Body...)
		each(f, n.Else...)
	case *MaybeMatch:
		each(f, n.Pattern, n.Value)
	case *Comprehension:
		each(f, n.Templates...)
		each(f, n.Qualifiers...)
	case *Generator:
		each(f, n.Pattern, n.Source)
	case *Zip:
		each(f, n.Generators...)
	default:
		declarationChildren(n, f)
	}
}

func declarationChildren(n Node, f func(Node)) {
	switch n := n.(type) {
	case *Function:
		each(f, n.Clauses...)
	case *RecordDecl:
		each(f, n.Fields...)
	case *FieldDecl:
		f(n.Name)
		each(f, n.Default, n.Type)
	case *Attribute:
		f(n.Value)
	case *TypeDecl:
		each(f, n.Params...)
		f(n.Type)
	case *Spec:
		each(f, n.Signatures...)
	case *NamedType:
		each(f, n.Module, n.Name)
		each(f, n.Args...)
	case *CompoundType:
		each(f, n.Args...)
	case *AnnotatedType:
		f(n.Var)
		f(n.Type)
	}
}

// each calls f for those of the nodes that are present.
func each[N interface {
	comparable
	Node
}](f func(Node), nodes ...N) {
	var absent N
	for _, n := range nodes {
		if n != absent {
			f(n)
		}
	}
}

// FirstAt returns the annotation that Erlang's parser takes for the start of e:
// the last on a walk of e that only ever moves to the left.
func FirstAt(e Expr) source.Pos {
	const reach = 256 // the nodes of a macro's body all have one annotation
	w := leftwardWalk{at: e.Where().At, steps: reach}
	Children(e, w.visit)
	return w.at
}

type leftwardWalk struct {
	at    source.Pos
	steps int // how many it may still take
}

func (w *leftwardWalk) visit(n Node) {
	if w.steps == 0 || n.Where().At > w.at {
		w.steps = 0
		return
	}
	w.at = n.Where().At
	w.steps--
	Children(n, w.visit)
}

// Anchor returns the token of e whose line OTP's cover counts for it. It lies within e's span, wherever a transform has moved At.
func Anchor(e Expr) source.Pos {
	loc := e.Where()
	at := loc.At
	switch e := e.(type) {
	case *Generator:
		at = Anchor(e.Source)
	case *Infix:
		if e.ShortCircuits() {
			at = Anchor(e.X)
		}
	}
	if at < loc.Start || at > loc.End {
		return loc.Start
	}
	return at
}
