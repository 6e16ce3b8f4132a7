package shape

import "erlflow/flowgraph"

// A Matrix is the shapes of the patterns in a node's rows: its clause matrix. It only reads its table.
type Matrix struct {
	flowgraph.Range[flowgraph.ClauseID]
	guards
	table    *Table
	columns  int
	patterns []ID
}

// Matrix reads the rows of a node that matches the given number of subjects.
func (r *Reader) Matrix(n *flowgraph.Node, columns int) Matrix {
	m := Matrix{Range: n.Rows, guards: r.guards, table: r.table, columns: columns, patterns: make([]ID, n.Rows.Len()*columns)}
	for row := range n.Rows.All() {
		c := &r.module.Clauses[row]
		for i, pattern := range r.module.List(c.Patterns) {
			m.Row(row)[i] = r.Pattern(pattern, c.Guard)
		}
	}
	return m
}

// Row returns the shapes of a row's patterns.
func (m *Matrix) Row(row flowgraph.ClauseID) []ID {
	return m.patterns[int(row-m.Start)*m.columns:][:m.columns]
}

// Match visits the rows that some subjects may take, one subject for each column.
// It reports whether they are sure to take one, after which it visits no more.
func (m *Matrix) Match(subjects []ID, visit func(flowgraph.ClauseID)) (sure bool) {
	for row := range m.All() {
		c := &m.module.Clauses[row]
		if c.Patterns.Len() != m.columns { // the after section of a receive
			continue
		}
		may, must := m.matchRow(row, subjects)
		if may {
			visit(row)
		}
		if must && m.Decides(c) {
			return true
		}
	}
	return false
}

func (m *Matrix) matchRow(row flowgraph.ClauseID, subjects []ID) (may, must bool) {
	must = true
	for i, pattern := range m.Row(row) {
		if !m.table.Overlap(pattern, subjects[i]) {
			return false, false
		}
		must = must && m.table.Covers(pattern, subjects[i])
	}
	return true, must
}
