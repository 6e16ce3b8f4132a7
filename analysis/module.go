package analysis

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"erlflow/analysis/project"
	"erlflow/analysis/site"
	"erlflow/cfa/model"
	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A Module is a module of a snapshot.
type Module struct {
	*project.Module
	*Code
}

// Code is one version of a module. Snapshots share it for as long as it is current.
type Code struct {
	Tree   *ast.Module
	Graph  *flowgraph.Module // what Choice leaves out is Outside
	Choice project.Choice

	serial        uint64 // tells this version from all others in the process
	options       erlparse.Options
	diagnostics   []source.Diagnostic
	digests       []string // of the tree's files, as they were read
	hash          func() string
	sites         func() *site.Index
	statements    func() []statement
	functionNames func() []string
	countsAll     func() bool // every measured site counts, whatever has run
}

var serials atomic.Uint64

// Measured reports whether the module counts: it is not test code, generated or excluded.
func (c *Code) Measured() bool { return c.Choice.Module == "" }

// HasErrors reports whether some of the module could not be read or lowered.
func (c *Code) HasErrors() bool { return HasErrors(c.diagnostics) }

// Counts reports whether a site counts: the user wrote it, it can run, and neither its function nor its line is left out.
func (c *Code) Counts(r site.Ref) bool {
	node, span := r.Locate(c.Graph)
	return !span.Synthetic() && c.Graph.Measured(node) && !c.Choice.Excludes(span.Start)
}

// read returns the module in a file, or nil if it cannot be read. It reuses the snapshot's code if that is still right.
func (s *Snapshot) read(ctx context.Context, file *project.Module, options erlparse.Options) (*Module, []source.Diagnostic) {
	if old := s.byName[file.Name]; old != nil && old.isCurrent(file, options) {
		return &Module{file, old.Code}, old.diagnostics
	}
	return parse(ctx, file, options)
}

// parse is read with nothing to reuse.
func parse(ctx context.Context, file *project.Module, options erlparse.Options) (*Module, []source.Diagnostic) {
	options.Done = ctx.Done()
	tree, faults := file.ParseWith(options)
	if tree == nil {
		return nil, faults
	}
	choice, warnings := file.Choose(tree)
	m := lower(file, tree, choice, append(faults, warnings...))
	m.options = options
	return m, m.diagnostics
}

// lower makes a module of a tree, which had the given faults.
func lower(file *project.Module, tree *ast.Module, choice project.Choice, faults []source.Diagnostic) *Module {
	outside := func(f *ast.Function) bool { return choice.Module != "" || choice.Functions[f.FuncName] != "" }
	graph, refusals := flowgraph.Build(tree, outside)
	if followed := excludedCallbacks(tree, graph, choice); len(followed) > 0 {
		graph, refusals = flowgraph.Build(tree, func(f *ast.Function) bool { return outside(f) && !slices.Contains(followed, f) })
		for _, f := range followed {
			choice.Spans = append(slices.Clip(choice.Spans), f.Span)
		}
	}
	c := &Code{Tree: tree, Graph: graph, Choice: choice, serial: serials.Add(1), diagnostics: slices.Concat(faults, refusals)}
	for _, f := range tree.Files.Files() {
		c.digests = append(c.digests, file.Project().Digest(f.Path))
	}
	c.hash = sync.OnceValue(func() string {
		sum := abstract.Hash(c.Tree)
		return hex.EncodeToString(sum[:])
	})
	c.sites = sync.OnceValue(func() *site.Index { return site.NewIndex(graph) })
	c.statements, c.functionNames = sync.OnceValue(c.findStatements), sync.OnceValue(c.nameFunctions)
	c.countsAll = sync.OnceValue(func() bool { return len(choice.Spans) == 0 && !hasSyntheticCode(graph) })
	return &Module{file, c}
}

// hasSyntheticCode reports whether a parse transform has written some of the measured code.
func hasSyntheticCode(g *flowgraph.Module) bool {
	return slices.ContainsFunc(g.Vars, func(v flowgraph.Var) bool { return v.Span.Synthetic() && g.Measured(v.Node) }) ||
		slices.ContainsFunc(g.Uses, func(u flowgraph.Use) bool {
			return (u.Span.Synthetic() || g.Nodes[u.Node].Optional) && g.Measured(u.Node)
		})
}

// excludedCallbacks returns the excluded functions that can replace a server's state. They
// are followed like excluded lines, since all the flows through that state would end at them.
func excludedCallbacks(tree *ast.Module, g *flowgraph.Module, choice project.Choice) (found []*ast.Function) {
	if choice.Module != "" || len(choice.Functions) == 0 {
		return nil
	}
	behaviour := model.BehaviourOf(g)
	for _, form := range tree.Forms {
		if f, ok := form.(*ast.Function); ok && choice.Functions[f.FuncName] == project.Excluded {
			if callback := behaviour.Callback(g, g.Lookup(f.Name, f.Arity)); callback != nil && callback.Returns != nil {
				found = append(found, f)
			}
		}
	}
	return found
}

// isCurrent reports whether reading the file would give m again. A module with
// errors never is, since a header that it lacked may have appeared.
func (m *Module) isCurrent(file *project.Module, options erlparse.Options) bool {
	if m.Path != file.Path || file.IsBeam() || !sameOptions(m.options, options) || HasErrors(m.diagnostics) {
		return false
	}
	for i, f := range m.Tree.Files.Files() {
		if file.Project().Digest(f.Path) != m.digests[i] {
			return false
		}
	}
	choice, _ := file.Choose(m.Tree)
	return sameChoice(choice, m.Choice)
}

func sameOptions(a, b erlparse.Options) bool {
	return a.Release == b.Release && slices.Equal(a.Includes, b.Includes) && maps.Equal(a.Defines, b.Defines) && maps.Equal(a.Features, b.Features)
}

func sameChoice(a, b project.Choice) bool {
	return a.Module == b.Module && maps.Equal(a.Functions, b.Functions)
}

// HasErrors reports whether some of the diagnostics are more than warnings.
func HasErrors(diagnostics []source.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d source.Diagnostic) bool { return d.Severity == source.Error })
}
