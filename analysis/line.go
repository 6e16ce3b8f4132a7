package analysis

import (
	"cmp"
	"slices"

	"erlflow/flowgraph"
)

// A statement is a flowgraph.Statement that counts.
type statement struct {
	line  int
	first flowgraph.NodeID
}

// findStatements returns the measured statements of the module's own file, by line.
func (c *Code) findStatements() []statement {
	var all []statement
	for _, st := range c.Graph.Statements {
		file, offset := c.Graph.Files.Locate(st.At)
		if file == c.File() && !c.Choice.Excludes(st.At) && c.Graph.Measured(st.First) {
			all = append(all, statement{file.LineOf(offset), st.First})
		}
	}
	slices.SortFunc(all, func(a, b statement) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.first, b.first)) })
	return slices.Compact(all)
}
