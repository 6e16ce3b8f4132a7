package analysis

import (
	"cmp"
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A statement is an expression that makes its line executable. They are those
// that OTP's cover counts: each expression of a body, the qualifiers and
// templates of comprehensions, and the operands of andalso and orelse.
type statement struct {
	line  int
	first flowgraph.NodeID // the statement has begun when this node has
}

// findStatements returns the measured statements of the module's own file, by line.
func (c *Code) findStatements() []statement {
	var all []statement
	for _, form := range c.Tree.Forms {
		decl, ok := form.(*ast.Function)
		if !ok {
			continue
		}
		if f := &c.Graph.Funcs[c.Graph.Lookup(decl.Name, decl.Arity)]; !f.Outside && f.Span == decl.Span {
			finder := statementFinder{Code: c, found: all, nodes: slices.Collect(f.Nodes.All()), firsts: map[source.Span]flowgraph.NodeID{}}
			slices.SortFunc(finder.nodes, func(a, b flowgraph.NodeID) int { return finder.compareStart(a, c.Graph.Nodes[b].Span.Start) })
			finder.walk(decl)
			all = finder.found
		}
	}
	slices.SortFunc(all, func(a, b statement) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.first, b.first)) })
	return slices.Compact(all)
}

// A statementFinder walks one function.
type statementFinder struct {
	*Code
	nodes  []flowgraph.NodeID // by where they start
	firsts map[source.Span]flowgraph.NodeID
	found  []statement
}

func (f *statementFinder) walk(n ast.Node) {
	switch n := n.(type) {
	case *ast.Clause:
		f.add(n.Body...)
		for _, e := range n.Body { // and not the guard, whose andalso is no branch
			f.walk(e)
		}
		return
	case *ast.Block:
		f.add(n.Body...)
	case *ast.Maybe:
		f.add(n.Body...)
	case *ast.Receive:
		f.add(n.After...)
	case *ast.Try:
		f.add(n.Body...)
		f.add(n.After...)
	case *ast.Comprehension:
		for _, qualifier := range n.Qualifiers {
			if !f.sameLine(qualifier, n.Templates[0]) { // cover gives such a line to the template
				f.add(qualifier)
			}
		}
		for _, template := range n.Templates {
			if _, isBlock := template.(*ast.Block); !isBlock {
				f.add(template)
			}
		}
	case *ast.Infix:
		if shortCircuits(n) {
			f.add(n.X, n.Y)
		}
	}
	ast.Children(n, f.walk)
}

func shortCircuits(e *ast.Infix) bool { return e.Op == "andalso" || e.Op == "orelse" }

func (f *statementFinder) add(statements ...ast.Expr) {
	for _, e := range statements {
		at := anchor(e)
		file, offset := f.Tree.Files.Locate(at)
		first := f.firstNode(e.Where().Span)
		if file != nil && file == f.File() && !f.Choice.Excludes(at) && f.Graph.Measured(first) {
			f.found = append(f.found, statement{file.Position(offset).Line, first})
		}
	}
}

func (f *statementFinder) sameLine(a, b ast.Expr) bool {
	return f.Tree.Files.Position(anchor(a)).Line == f.Tree.Files.Position(anchor(b)).Line
}

// anchor returns the token whose line a statement counts for.
func anchor(e ast.Expr) source.Pos {
	switch e := e.(type) {
	case *ast.Generator:
		return anchor(e.Source)
	case *ast.Infix:
		if shortCircuits(e) {
			return anchor(e.X)
		}
	}
	return e.Where().At
}

// firstNode returns the node that runs first of those within a span, or 0.
func (f *statementFinder) firstNode(span source.Span) flowgraph.NodeID {
	first, known := f.firsts[span] // a macro's statements all have one span
	if known {
		return first
	}
	start, _ := slices.BinarySearchFunc(f.nodes, span.Start, f.compareStart)
	for _, id := range f.nodes[start:] {
		own := f.Graph.Nodes[id].Span
		if own.Start >= span.End {
			break
		}
		// A Return lies at the last token of its function, which may be a statement's too.
		if own.End <= span.End && f.Graph.Nodes[id].Kind != flowgraph.Return && (first == 0 || id < first) {
			first = id
		}
	}
	f.firsts[span] = first
	return first
}

func (f *statementFinder) compareStart(id flowgraph.NodeID, pos source.Pos) int {
	return cmp.Compare(f.Graph.Nodes[id].Span.Start, pos)
}
