package flowgraph

import (
	"slices"
	"strings"

	"erlflow/erlparse/format"
)

// A Line is one line of the named-definition form.
type Line struct {
	Depth int
	Text  string
	Node  NodeID   // 0 for a line that only ends a construct
	Row   ClauseID // if the line is a row of Node
}

// FormatFunc returns the named-definition form of a named function.
func (m *Module) FormatFunc(id FuncID) string {
	var text strings.Builder
	for _, line := range m.Lines(id) {
		text.WriteString(strings.Repeat("    ", line.Depth) + line.Text + "\n")
	}
	return text.String()
}

// Lines returns the named-definition form of a named function, with the node of each line.
func (m *Module) Lines(id FuncID) []Line {
	f := &m.Funcs[id]
	l := lister{m: m}
	if f.Import == 0 {
		return nil
	}
	head := printer{m: m}
	head.vars(format.Atom(f.Name)+"(", slices.Collect(f.Params.All()))
	l.add(head.String()+" ->", f.Import, 0)
	l.body(f)
	l.end(".")
	return l.lines
}

// A lister lays out the nodes of a function by their nesting.
type lister struct {
	m     *Module
	lines []Line
	depth int
	elses []NodeID // the else sections that an enclosing ?= will list
}

func (l *lister) add(text string, node NodeID, row ClauseID) {
	l.lines = append(l.lines, Line{l.depth, text, node, row})
}

func (l *lister) node(id NodeID) { l.add(l.m.FormatNode(id), id, 0) }

// end adds punctuation to the last line.
func (l *lister) end(mark string) { l.lines[len(l.lines)-1].Text += mark }

func (l *lister) body(f *Func) { l.block(l.m.Nodes[f.Context].Next, f.Return) }

// block lists, one level deeper, the steps from id up to the join.
func (l *lister) block(id, join NodeID) {
	l.depth++
	// Only the end of a comprehension leads backwards.
	for last := NodeID(0); id != join && id > last; id, last = l.step(id), id {
		if last != 0 {
			l.end(",")
		}
	}
	l.depth--
}

// step lists a node with all that it encloses, and returns the node after that.
func (l *lister) step(id NodeID) NodeID {
	m := l.m
	switch n := &m.Nodes[id]; {
	case n.Kind == Closure:
		l.add(m.FormatNode(id)+" ->", id, 0)
		l.body(&m.Funcs[n.Ref])
		l.add("end", 0, 0)
	case n.Kind == Try:
		return l.try(id, n)
	case n.Kind == Comprehend:
		l.node(id)
		l.block(n.Next, n.Partner)
		l.node(n.Partner)
		return m.Nodes[n.Partner].Next
	case n.Kind == Iterate:
		l.node(n.Next)
		return m.Clauses[m.Nodes[n.Next].Rows.Start].Body
	case n.Form == Filter:
		test := n.Args
		if test.Len() == 0 {
			l.add("filter "+m.FormatRow(n.Rows.Start), id, 0)
		} else {
			l.add("filter "+m.FormatTerm(m.List(test)[0]), id, 0)
		}
		return m.Clauses[n.Rows.Start].Body
	case n.Rows.Len() > 0:
		l.rows(id, n)
		l.add("end", 0, 0)
	default:
		l.node(id)
	}
	return m.Nodes[id].Next
}

func (l *lister) rows(id NodeID, n *Node) {
	m := l.m
	elses := l.elses
	l.node(id)
	l.depth++
	for row := range n.Rows.All() {
		if row > n.Rows.Start {
			l.end(";")
		}
		l.add(m.FormatRow(row)+" ->", id, row)
		l.elses = elses
		if n.Form == Maybe && row == n.Rows.Start {
			l.elses = append(l.elses, m.Clauses[row+1].Body)
		}
		if body := m.Clauses[row].Body; slices.Contains(elses, body) {
			l.end(" else")
		} else {
			l.block(body, n.Next)
		}
	}
	l.depth--
}

func (l *lister) try(id NodeID, n *Node) NodeID {
	m := l.m
	partner := &m.Nodes[n.Partner]
	l.node(id)
	if partner.Kind == Finally {
		end := m.EndOfFinally(n.Partner)
		l.block(n.Next, n.Partner)
		l.node(n.Partner)
		l.block(partner.Next, end)
		l.node(end)
		return m.Nodes[end].Next
	}
	if of := m.ofSection(id); of != 0 {
		l.block(n.Next, of)
		l.add("on success", 0, 0)
		l.block(of, partner.Next)
	} else {
		l.block(n.Next, partner.Next)
	}
	if partner.Kind == Catch {
		l.node(n.Partner)
	} else {
		l.rows(n.Partner, partner)
		l.add("end", 0, 0)
	}
	return partner.Next
}
