package snapshot

import (
	"cmp"
	"slices"

	"erlflow/flowgraph"
)

// A Statement is a flowgraph.Statement that counts.
type Statement struct {
	Line  int
	First flowgraph.NodeID
}

// Statements returns the measured statements of the module's own file, by line.
func (c *Code) Statements() []Statement { return c.statements() }

func (c *Code) findStatements() []Statement {
	var all []Statement
	for _, st := range c.Graph.Statements {
		file, offset := c.Graph.Files.Locate(st.At)
		if file == c.File() && !c.Omissions.Excludes(st.At) && c.Graph.Measured(st.First) {
			all = append(all, Statement{file.LineOf(offset), st.First})
		}
	}
	slices.SortFunc(all, func(a, b Statement) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.First, b.First)) })
	return slices.Compact(all)
}
