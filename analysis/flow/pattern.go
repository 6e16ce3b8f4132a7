package flow

import (
	"slices"

	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// How many rows of a node can keep values from later ones. It keeps huge functions linear.
const maxDecisiveRows = 64

// A matrix is the clause matrix of a Branch or a Receive.
type matrix struct {
	shape.Matrix
	// decisive is the patterns that alone decide whether their row is taken.
	decisive []matrixEntry
}

type matrixEntry struct {
	row    flowgraph.ClauseID
	column int
}

func (b builder) matrix(n *flowgraph.Node, columns int) matrix {
	t := matrix{Matrix: b.module.reader.Matrix(n, columns)}
	for row := n.Rows.Start; row+1 < n.Rows.End && len(t.decisive) < maxDecisiveRows; row++ {
		if column, ok := onlyRefutable(t.Row(row)); ok && t.Decides(&b.module.Clauses[row]) {
			t.decisive = append(t.decisive, matrixEntry{row, column})
		}
	}
	return t
}

// onlyRefutable returns which of some patterns may fail to match, if just one may.
func onlyRefutable(patterns []shape.ID) (column int, ok bool) {
	refutable := func(pattern shape.ID) bool { return pattern != shape.Any }
	column = slices.IndexFunc(patterns, refutable)
	return column, column >= 0 && !slices.ContainsFunc(patterns[column+1:], refutable)
}

// feasible appends the rows that some subjects can take.
func (t *matrix) feasible(rows []flowgraph.ClauseID, subjects []value) []flowgraph.ClauseID {
	shapes := make([]shape.ID, 0, 8)
	for _, subject := range subjects {
		shapes = append(shapes, subject.shape)
	}
	t.Match(shapes, func(row flowgraph.ClauseID) { rows = append(rows, row) })
	return rows
}

// matchRow makes the edges from the subjects to the variables of a row (rule 9).
func (b builder) matchRow(t *matrix, row flowgraph.ClauseID, subjects []value) {
	c := &b.module.Clauses[row]
	for i, pattern := range b.module.List(c.Patterns) {
		if !b.binds(pattern) {
			continue
		}
		subject := subjects[i]
		s := t.Row(row)[i]
		for _, earlier := range t.decisive {
			if earlier.row >= row {
				break
			}
			taken := t.Row(earlier.row)[i]
			if earlier.column == i && !b.shapes.Get(taken).Inexact && b.shapes.Overlap(taken, s) {
				subject = b.narrow(subject, missed, int32(taken))
			}
		}
		b.match(pattern, c.Guard, s, subject)
	}
}

// binds reports whether a pattern hands its subject, or a part of it, to a variable.
func (b builder) binds(pattern flowgraph.TermID) bool {
	switch t := &b.module.Terms[pattern]; t.Kind {
	case flowgraph.Bind:
		return true
	case flowgraph.Both, flowgraph.Tuple, flowgraph.List, flowgraph.Map, flowgraph.Native, flowgraph.Exact:
		return !t.Ground && slices.ContainsFunc(b.module.List(t.Kids), b.binds)
	default:
		return false
	}
}

// matchAlone is match for a pattern that is not in a matrix.
func (b builder) matchAlone(pattern, guard flowgraph.TermID, subject value) {
	if b.binds(pattern) {
		b.match(pattern, guard, b.module.reader.Pattern(pattern, guard), subject)
	}
}

// match makes the edges from a subject to the variables of a pattern of the shape s.
func (b builder) match(pattern, guard flowgraph.TermID, s shape.ID, subject value) {
	t := &b.module.Terms[pattern]
	kids := b.module.Kids(pattern)
	switch t.Kind {
	case flowgraph.Bind:
		to := b.fn.variable(flowgraph.VarID(t.Ref))
		subject = b.matching(subject, s)
		b.vertices[to].shape = subject.shape
		b.copyTo(subject, to)
	case flowgraph.Both:
		for _, kid := range kids {
			if b.module.Terms[kid].Kind == flowgraph.Bind {
				b.match(kid, guard, s, subject)
			} else {
				b.matchAlone(kid, guard, subject)
			}
		}
	case flowgraph.Tuple:
		if subject.filter != 0 {
			subject = b.materialize(subject)
		}
		for i, kid := range kids {
			b.matchPart(kid, guard, subject, label{s, field(i + 1)})
		}
	case flowgraph.List:
		last := len(kids) - 1
		for i, kid := range kids[:last] {
			b.matchPart(kid, guard, subject, label{s, head})
			if i == last-1 {
				b.matchPart(kids[last], guard, subject, label{s, tail})
			} else {
				subject = b.part(subject, label{s, tail})
				s = b.partShape(s, tail)
			}
		}
	case flowgraph.Map, flowgraph.Native:
		for _, entry := range kids {
			key := b.module.Kids(entry)[0]
			b.matchPart(b.module.Kids(entry)[1], guard, subject, label{s, b.patternKey(key)})
		}
	default:
	}
}

// patternKey knows only constants: a caller may ask for a head's edges before the variables have shapes.
func (b builder) patternKey(key flowgraph.TermID) field {
	if b.module.Terms[key].Ground {
		return b.keyField(b.operand(key))
	}
	return anyField
}

func (b builder) matchPart(pattern, guard flowgraph.TermID, carrier value, l label) {
	t := &b.module.Terms[pattern]
	switch {
	case t.Kind == flowgraph.Bind && b.module.reader.Pattern(pattern, guard) == shape.Any:
		to := b.fn.variable(flowgraph.VarID(t.Ref))
		b.vertices[to].shape = b.partShape(carrier.shape, l.field)
		b.connect(carrier, to, loads, l)
	case b.binds(pattern):
		b.match(pattern, guard, b.module.reader.Pattern(pattern, guard), b.part(carrier, l))
	}
}
