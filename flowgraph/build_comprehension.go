package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
)

// From this release on, P = E among a comprehension's qualifiers is an assignment, not a filter.
const assignmentRelease = 29

// A loop is a comprehension while it is lowered.
type loop struct {
	generate NodeID // the innermost so far
	toEnd    []exit
}

// next sends exits on to the next element, or to the end if no generator has started.
func (b *builder) next(l *loop, exits ...exit) {
	if l.generate == 0 {
		l.toEnd = append(l.toEnd, exits...)
		return
	}
	for _, e := range exits {
		b.link(e, l.generate)
	}
}

// endPath sends the cursor on to the next element.
func (b *builder) endPath(l *loop) {
	b.next(l, b.exits[b.base:]...)
	b.exits = b.exits[:b.base]
}

func (b *builder) comprehension(e *ast.Comprehension, d *dest) {
	mark := len(b.bindings)
	form := [...]Form{ast.OfList: ListOf, ast.OfBinary: BinaryOf, ast.OfMap: MapOf}[e.Kind]
	start := b.emit(&e.Loc, Node{Kind: Comprehend, Form: form, Slot: b.fn.tempSlot()})
	var l loop
	for _, qualifier := range e.Qualifiers {
		b.beginQualifier(qualifier, e.Templates[0])
		b.qualifier(&l, qualifier)
	}
	for _, template := range e.Templates {
		b.beginTemplate(template)
		from := b.pending()
		args := b.list(mapEach(halves(template), b.operand)...)
		b.consume(from, template.Where(), Node{Kind: Yield, Partner: start, Args: args})
	}
	b.endPath(&l)
	b.leave(mark)
	b.exits = append(b.exits, l.toEnd...)
	end := b.emit(&e.Loc, Node{Kind: Collect, Partner: start})
	b.m.Nodes[start].Partner = end
	b.define(d, end)
}

// halves returns the key and value of a map's field, or just e.
func halves(e ast.Expr) []ast.Expr {
	if field, ok := e.(*ast.MapField); ok {
		return []ast.Expr{field.Key, field.Value}
	}
	return []ast.Expr{e}
}

func mapEach[T any](items []T, lower func(T) TermID) []TermID {
	terms := make([]TermID, len(items))
	for i, item := range items {
		terms[i] = lower(item)
	}
	return terms
}

func (b *builder) qualifier(l *loop, e ast.Expr) {
	switch e := e.(type) {
	case *ast.Generator:
		b.generators(l, &e.Loc, e)
		return
	case *ast.Zip:
		b.generators(l, &e.Loc, e.Generators...)
		return
	case *ast.Match:
		if b.m.Release >= assignmentRelease {
			from := b.pending()
			b.matchOperand(from, e, b.isolated(e.Value), true)
			return
		}
	}
	b.filter(l, e)
}

// isolated lowers an operand whose variables nothing else can see.
func (b *builder) isolated(e ast.Expr) TermID {
	defer b.leave(len(b.bindings))
	return b.operand(e)
}

func (b *builder) filter(l *loop, e ast.Expr) {
	var row ClauseID
	if b.names.IsGuardTest(e) {
		node := b.emit(e.Where(), Node{Kind: Branch, Form: Filter})
		row = b.addRows(node, 2)
		from := b.pending()
		guard := b.guard([][]ast.Expr{{e}})
		b.m.Clauses[row].Guard = guard
		b.attach(from, node, row)
	} else {
		row = b.addRows(b.branch(e.Where(), Filter, e), 2)
		b.m.Clauses[row].Patterns = b.list(b.atom("true"))
		b.m.Clauses[row+1].Patterns = b.list(b.atom("false"))
	}
	b.next(l, b.rowExit(row+1))
	b.endPath(l)
	b.startPath(b.rowExit(row))
}

func (b *builder) generators(l *loop, at *ast.Loc, zipped ...*ast.Generator) {
	from := b.pending()
	slot := b.fn.slots + 1
	b.fn.slots += Slot(len(zipped))
	sources := b.list(mapEach(zipped, func(g *ast.Generator) TermID { return b.isolated(g.Source) })...)
	iterate := b.consume(from, at, Node{Kind: Iterate, Args: sources})
	node := b.emit(at, Node{Kind: Generate, Partner: iterate, Slot: slot})
	b.m.Nodes[iterate].Partner = node

	where := b.patternAt(node, true)
	patterns := mapEach(zipped, func(g *ast.Generator) TermID {
		t := Term{Kind: Generator, Ref: int32(g.Kind)}
		if g.Strict {
			t.Ref |= strictGenerator
		}
		t.Kids = b.list(mapEach(halves(g.Pattern), func(p ast.Expr) TermID { return b.pattern(p, where) })...)
		return b.newTerm(t)
	})
	rows := 2
	if slices.ContainsFunc(patterns, b.m.maySkip) {
		rows++
	}
	b.addRows(node, rows)
	take, skip, done := b.m.Loop(&b.m.Nodes[node])
	b.attach(from, node, take)
	if skip != 0 {
		b.m.Clauses[skip].Body = node
	}
	b.next(l, b.rowExit(done))
	b.endPath(l)
	l.generate = node
	b.enterRow(take, at.Span, b.list(patterns...))
}

// maySkip reports whether a generator may pass over an element.
func (m *Module) maySkip(generator TermID) bool {
	over, strict := m.Terms[generator].Walks()
	patterns := m.Kids(generator)
	switch {
	case strict:
		return false
	case over != ast.OfBinary:
		return slices.ContainsFunc(patterns, m.Refutable)
	default:
		// Too few bits end the loop. Only a wrong value is skipped, and a NaN matches no float.
		return slices.ContainsFunc(m.Kids(patterns[0]), func(segment TermID) bool {
			return m.Refutable(m.Kids(segment)[0]) || m.BitTypes[m.Terms[segment].Ref].Type == "float"
		})
	}
}
