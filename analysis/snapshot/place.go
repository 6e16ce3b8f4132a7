package snapshot

import (
	"cmp"
	"fmt"

	"erlflow/analysis/entity"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
)

// A Place is a range of source text. Lines and columns count from 1, a column
// counts code points, and the end is just past the text.
type Place struct {
	File      string
	Line      int
	Column    int
	EndLine   int
	EndColumn int
	Function  string // the enclosing named function, as lists:map/2
	Var       string // of a definition or a use; ~Var1~ if it is made up
	Text      string // what to show for Var: its name, or the expression that a made-up one names

	Module *Module
	Node   flowgraph.NodeID // the node of Module.Graph that the place belongs to
}

// String formats the start of the place as compilers do.
func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// SourceLine returns the line on which the place starts.
func (p Place) SourceLine() string {
	if f := p.Module.Source(p.File); f != nil {
		return f.Line(p.Line)
	}
	return ""
}

// File returns the module's own source file. That of a beam without source is blank.
func (c *Code) File() *source.File {
	if files := c.Graph.Files.Files(); len(files) > 0 {
		return files[0]
	}
	return new(source.File)
}

// Source returns the module's own file or one of its headers, or nil.
func (c *Code) Source(path string) *source.File {
	for _, f := range c.Graph.Files.Files() {
		if f.Path == path {
			return f
		}
	}
	return nil
}

// NodePlace returns the place of a node.
func (m *Module) NodePlace(id flowgraph.NodeID) Place {
	return m.Place(entity.Ref{Kind: entity.Node, ID: int32(id)})
}

// Place returns the place of one of the module's entities. It disregards r.Module.
func (m *Module) Place(r entity.Ref) Place {
	g := m.Graph
	node, span := r.Locate(g)
	p := m.locate(g.Nodes[node].Func, node, span)
	switch r.Kind {
	case entity.Def:
		p.Var, p.Text = describe(g, flowgraph.VarID(r.ID), node, span)
	case entity.Use:
		p.Var, p.Text = describe(g, g.Uses[r.ID].Var, node, span)
	default:
	}
	return p
}

// FunctionPlace returns the place of a function or a fun. It may have errors, and so no nodes.
func (m *Module) FunctionPlace(id flowgraph.FuncID) Place {
	f := &m.Graph.Funcs[id]
	return m.locate(id, f.Import, f.Span)
}

// locate returns the place of a span that belongs to a node of a function.
func (m *Module) locate(f flowgraph.FuncID, node flowgraph.NodeID, span source.Span) Place {
	g := m.Graph
	if n := &g.Nodes[node]; span.Synthetic() && n.At != 0 {
		span = source.Span{Start: n.At, End: n.At}
	} else if span.Synthetic() {
		span = g.Funcs[g.Owner(node)].Span
	}
	start, end := g.Files.Position(span.Start), g.Files.Position(span.End)
	return Place{
		File: cmp.Or(start.File, m.Path), Line: max(start.Line, 1), Column: max(start.Column, 1),
		EndLine: max(end.Line, 1), EndColumn: max(end.Column, 1),
		Function: m.FunctionName(f), Module: m, Node: node,
	}
}

// FunctionName returns the name of a function, or of the one around a fun, as lists:map/2.
func (c *Code) FunctionName(id flowgraph.FuncID) string { return c.functionNames()[id] }

// nameFunctions returns, for each function and fun, the name of the enclosing named function.
func (c *Code) nameFunctions() []string {
	names := make([]string, len(c.Graph.Funcs))
	for id := range c.Graph.Functions() {
		names[id] = c.Graph.MFA(id).String()
	}
	for id, f := range c.Graph.Funcs {
		names[id] = names[f.Owner]
	}
	return names
}

// describe returns the name of a variable, and what a reader knows it as where a node has it at span.
func describe(g *flowgraph.Module, id flowgraph.VarID, node flowgraph.NodeID, span source.Span) (name, text string) {
	name = g.VarName(id)
	switch kind := g.Vars[id].Kind; {
	case kind == flowgraph.Named || kind == flowgraph.Arg:
		return name, draw.VarLabel(g, id)
	case g.Nodes[node].Kind == flowgraph.Return:
		return name, "the result"
	default:
		return name, cmp.Or(draw.Excerpt(g, span), name)
	}
}
