package snapshot

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"erlflow/analysis/entity"
	"erlflow/analysis/project"
	"erlflow/cfa/model"
	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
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
	Tree      *ast.Module
	Graph     *flowgraph.Module // what Omissions has is Outside
	Omissions project.Omissions

	ReadWith    erlparse.Options
	Diagnostics []source.Diagnostic
	Digests     []string // of the tree's files, as they were read

	serial        uint64 // tells this version from all others in the process
	hashOnce      func() string
	index         func() *entity.Index
	statements    func() []Statement
	functionNames func() []string
	allCount      func() bool
}

var serials atomic.Uint64

// ParseTransforms returns those that the build or the tree names. A built tree names none.
func (m *Module) ParseTransforms(testing bool) []string {
	return slices.Concat(m.Transforms(testing), lint.NewNames(m.Tree).ParseTransforms())
}

// Measured reports whether the module counts: it is not test code, generated or excluded.
func (c *Code) Measured() bool { return c.Omissions.Module == "" }

// HasErrors reports whether some of the module could not be read or lowered.
func (c *Code) HasErrors() bool { return source.HasErrors(c.Diagnostics) }

// Counts reports whether an entity counts: the user wrote it, it can run, and neither its function nor its line is left out.
func (c *Code) Counts(r entity.Ref) bool {
	node, span := r.Locate(c.Graph)
	return !span.Synthetic() && c.Graph.Measured(node) && !c.Omissions.Excludes(span.Start)
}

// CountsAll reports whether every measured entity counts, whatever has run.
func (c *Code) CountsAll() bool { return c.allCount() }

// Hash identifies the tree. It is the same in every folder.
func (c *Code) Hash() string { return c.hashOnce() }

// Entities returns the names under which the module's entities are stored.
func (c *Code) Entities() *entity.Index { return c.index() }

// WasReadWith reports whether the code's options read a file as the given ones do.
func (c *Code) WasReadWith(options erlparse.Options) bool {
	old := c.ReadWith
	return old.Release == options.Release && slices.Equal(old.Includes, options.Includes) &&
		maps.Equal(old.Defines, options.Defines) && maps.Equal(old.Features, options.Features)
}

// read returns the module in a file, or nil if it cannot be read. It reuses the snapshot's code if that is still right.
func (s *Snapshot) read(ctx context.Context, file *project.Module, options erlparse.Options) (*Module, []source.Diagnostic) {
	if old := s.byName[file.Name]; old != nil && old.isCurrent(file, options) {
		return &Module{file, old.Code}, old.Diagnostics
	}
	return Parse(ctx, file, options)
}

// Parse reads and lowers the module in a file. It returns nil if that cannot be read.
func Parse(ctx context.Context, file *project.Module, options erlparse.Options) (*Module, []source.Diagnostic) {
	m, faults := parse(ctx, file, options)
	if m != nil {
		m.ReadWith = options
		m.digestFiles()
	}
	return m, faults
}

// ParseGraph is like Parse, but keeps neither the tree nor what it was read from. A
// snapshot of such modules serves for graphs, edges and flows, and not for coverage or a Reload.
func ParseGraph(ctx context.Context, file *project.Module, options erlparse.Options) (*Module, []source.Diagnostic) {
	m, faults := parse(ctx, file, options)
	if m != nil {
		m.Tree = nil
	}
	return m, faults
}

func parse(ctx context.Context, file *project.Module, options erlparse.Options) (*Module, []source.Diagnostic) {
	options.Done = ctx.Done()
	tree, faults := file.ParseWith(options)
	if tree == nil {
		return nil, faults
	}
	omissions, warnings := file.OmissionsIn(tree)
	m := lower(file, tree, omissions, append(faults, warnings...))
	return m, m.Diagnostics
}

// Lower makes a module of a tree, which had the given faults.
func Lower(file *project.Module, tree *ast.Module, omissions project.Omissions, faults []source.Diagnostic) *Module {
	m := lower(file, tree, omissions, faults)
	m.digestFiles()
	return m
}

func (m *Module) digestFiles() {
	for _, f := range m.Tree.Files.Files() {
		m.Digests = append(m.Digests, m.Project().Digest(f.Path))
	}
}

func lower(file *project.Module, tree *ast.Module, omissions project.Omissions, faults []source.Diagnostic) *Module {
	outside := func(f *ast.Function) bool { return omissions.Module != "" || omissions.Functions[f.FuncName] != "" }
	graph, refusals := flowgraph.Build(tree, outside)
	if followed := excludedCallbacks(tree, graph, omissions); len(followed) > 0 {
		graph, refusals = flowgraph.Build(tree, func(f *ast.Function) bool { return outside(f) && !slices.Contains(followed, f) })
		for _, f := range followed {
			omissions.Spans = append(slices.Clip(omissions.Spans), f.Span)
		}
	}
	c := &Code{Tree: tree, Graph: graph, Omissions: omissions, serial: serials.Add(1), Diagnostics: slices.Concat(faults, refusals)}
	c.hashOnce = sync.OnceValue(func() string {
		sum := abstract.Hash(c.Tree)
		return hex.EncodeToString(sum[:])
	})
	c.index = sync.OnceValue(func() *entity.Index { return entity.NewIndex(graph) })
	c.statements = sync.OnceValue(c.findStatements)
	c.functionNames = sync.OnceValue(c.nameFunctions)
	c.allCount = sync.OnceValue(func() bool { return len(omissions.Spans) == 0 && !hasSyntheticCode(graph) })
	return &Module{file, c}
}

// LowerStored is like Lower, for a tree that was stored with its hash. A ?FILE in it
// may have a path that its files no longer have, so the hash cannot be worked out again.
func LowerStored(file *project.Module, tree *ast.Module, hash string, omissions project.Omissions, faults []source.Diagnostic) *Module {
	m := Lower(file, tree, omissions, faults)
	m.hashOnce = func() string { return hash }
	return m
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
func excludedCallbacks(tree *ast.Module, g *flowgraph.Module, omissions project.Omissions) (found []*ast.Function) {
	if omissions.Module != "" || len(omissions.Functions) == 0 {
		return nil
	}
	behaviour := model.BehaviourOf(g)
	for _, form := range tree.Forms {
		if f, ok := form.(*ast.Function); ok && omissions.Functions[f.FuncName] == project.Excluded {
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
	if m.Path != file.Path || file.IsBeam() || !m.WasReadWith(options) || source.HasErrors(m.Diagnostics) {
		return false
	}
	for i, f := range m.Tree.Files.Files() {
		if file.Project().Digest(f.Path) != m.Digests[i] {
			return false
		}
	}
	omissions, _ := file.OmissionsIn(m.Tree)
	return sameOmissions(omissions, m.Omissions)
}

func sameOmissions(a, b project.Omissions) bool {
	return a.Module == b.Module && maps.Equal(a.Functions, b.Functions)
}
