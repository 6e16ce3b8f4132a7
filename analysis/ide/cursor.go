package ide

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A Cursor is a position in a named function that has no errors.
type Cursor struct {
	Module *snapshot.Module
	Func   flowgraph.FuncID
	pos    source.Pos
}

// CursorAt returns the cursor at a byte offset in one of the module's files. It reports false if no such function is there.
func CursorAt(m *snapshot.Module, file *source.File, offset int) (Cursor, bool) {
	pos := m.Graph.Files.Base(file) + source.Pos(offset)
	for id, f := range m.Graph.Functions() {
		if f.Import != 0 && f.Span.Start <= pos && pos <= f.Span.End {
			return Cursor{m, id, pos}, true
		}
	}
	return Cursor{}, false
}

// Value returns the entities of the variable that the cursor is on or just behind,
// or else of the smallest expression around it. There are several where a macro repeats its argument.
func (c Cursor) Value() []entity.Ref {
	g := c.Module.Graph
	f := &g.Funcs[c.Func]
	var written, around []entity.Ref
	var smallest source.Span
	isWritten := func(v flowgraph.VarID, span source.Span) bool {
		return span.Start <= c.pos && c.pos <= span.End && g.Files.Text(span) == g.VarName(v)
	}
	for id := range f.Vars.All() {
		v := &g.Vars[id]
		r := entity.Ref{Kind: entity.Def, ID: int32(id)}
		names := v.Span // the expression whose value it has
		if n := &g.Nodes[v.Node]; v.Kind == flowgraph.Named && n.Result == id {
			names = n.Span
		} else if v.Kind == flowgraph.Named {
			names = source.Span{}
		}
		switch {
		case v.Node == 0:
		case v.Kind == flowgraph.Named && isWritten(id, v.Span):
			written = append(written, r)
		case !names.Contains(c.pos):
		case around == nil || length(names) < length(smallest):
			around = []entity.Ref{r}
			smallest = names
		case names == smallest:
			around = append(around, r)
		}
	}
	for id := range f.Uses.All() {
		if use := &g.Uses[id]; isWritten(use.Var, use.Span) {
			written = append(written, entity.Ref{Kind: entity.Use, ID: int32(id)})
		}
	}
	if written != nil {
		return written
	}
	return around
}

func length(s source.Span) source.Pos { return s.End - s.Start }

// Origins traces where the value at a definition or a use of the unit comes from.
func Origins(ctx context.Context, u *snapshot.Unit, r entity.Ref, p flow.QueryOptions) ([]*flow.Answer, error) {
	a, err := u.Flows(ctx)
	if err != nil {
		return nil, err
	}
	var answer *flow.Answer
	if r.Kind == entity.Use {
		answer, err = a.Origins(ctx, r.Use(), p)
	} else {
		answer, err = a.OriginsOfDef(ctx, r.Def(), p)
	}
	if err != nil {
		return nil, err
	}
	return []*flow.Answer{answer}, nil
}

// Destinations traces where it goes. A use has a trace for each definition that reaches it.
func Destinations(ctx context.Context, u *snapshot.Unit, r entity.Ref, p flow.QueryOptions) ([]*flow.Answer, error) {
	a, err := u.Flows(ctx)
	if err != nil {
		return nil, err
	}
	defs := []flowgraph.VarID{flowgraph.VarID(r.ID)}
	if r.Kind == entity.Use {
		defs = slices.Collect(u.Program.Modules[r.Module].Reaching(flowgraph.UseID(r.ID)))
	}
	answers := make([]*flow.Answer, len(defs))
	for i, def := range defs {
		if answers[i], err = a.Destinations(ctx, flow.Def{Module: r.Module, ID: def}, p); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// A Relation is one kind of edge, seen from one of its ends.
type Relation struct {
	kind     cfa.Kind
	Backward bool
}

// Relations has the relations, each by the name of what it leads to.
var Relations = map[string]Relation{
	"callees": {cfa.Call, false}, "callers": {cfa.Call, true},
	"receives": {cfa.Message, false}, "sends": {cfa.Message, true},
	"handlers": {cfa.Throw, false}, "throws": {cfa.Throw, true},
}

// Edges yields the relation's edges at a node, the loose last. A request of a behaviour is both a call and a message.
func (rel Relation) Edges(edges *cfa.Edges, node cfa.Node) iter.Seq[cfa.Edge] {
	parts := []iter.Seq[cfa.Edge]{edges.From(node), edges.LooseFrom(node)}
	if rel.Backward {
		parts = []iter.Seq[cfa.Edge]{edges.To(node), edges.LooseTo(node)}
	}
	if rel.kind != cfa.Message { // a loose call edge says only that the arity fits
		parts = parts[:1]
	}
	return func(yield func(cfa.Edge) bool) {
		for _, part := range parts {
			for e := range part {
				if (e.Kind() == rel.kind || rel.kind == cfa.Message && e.Via == cfa.Request) && !yield(e) {
					return
				}
			}
		}
	}
}

// fits reports whether the relation is about a node, even if it has no edges there.
func (rel Relation) fits(edges *cfa.Edges, node cfa.Node) bool {
	kind := edges.Program.Modules[node.Module].Nodes[node.ID].Kind
	switch rel {
	case Relation{cfa.Call, false}:
		return kind.IsCall()
	case Relation{cfa.Call, true}:
		return kind == flowgraph.Import
	case Relation{cfa.Throw, false}:
		return kind == flowgraph.Raise
	case Relation{cfa.Throw, true}:
		return kind == flowgraph.Handler || kind == flowgraph.Catch
	default:
		for range rel.Edges(edges, node) { // calls send too, and callbacks receive
			return true
		}
		return kind == flowgraph.Send && !rel.Backward || kind == flowgraph.Receive && rel.Backward
	}
}

// Node returns the innermost node around the cursor that a relation is about.
// The cursor's module has the given ID in the program of the edges.
func (c Cursor) Node(edges *cfa.Edges, module flowgraph.ModuleID, rel Relation) (cfa.Node, bool) {
	g := c.Module.Graph
	extent := func(id flowgraph.NodeID) source.Span {
		switch n := &g.Nodes[id]; n.Kind {
		case flowgraph.Import:
			return g.Funcs[n.Func].Span
		case flowgraph.Handler, flowgraph.Catch:
			return g.Nodes[n.Partner].Span
		default:
			return n.Span
		}
	}
	around := slices.DeleteFunc(slices.Collect(g.Funcs[c.Func].Nodes.All()), func(id flowgraph.NodeID) bool { return !extent(id).Contains(c.pos) })
	slices.SortStableFunc(around, func(a, b flowgraph.NodeID) int { return cmp.Compare(length(extent(a)), length(extent(b))) })
	for _, id := range around {
		if node := (cfa.Node{Module: module, ID: id}); rel.fits(edges, node) {
			return node, true
		}
	}
	return cfa.Node{}, false
}
