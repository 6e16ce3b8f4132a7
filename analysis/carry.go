package analysis

import (
	"sync"

	"erlflow/analysis/flow"
	"erlflow/analysis/site"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
)

// A Carrier takes the coverage of a saved snapshot over to a draft, function by
// function. A function keeps its coverage wherever it has moved, as long as it
// has the same text and its macros and records give it the same meaning.
type Carrier struct {
	draft    *Draft
	coverage *Coverage
	matches  sync.Map // from a module's name to its func() []twin
}

// A twin is a named function of a saved module, and what has become of it.
type twin struct {
	saved, draft flowgraph.FuncID // the second is 0 if the function has changed
	was, is      draw.Extent
}

// Carry returns the carrier for coverage that was laid over d.Saved.
func (d *Draft) Carry(c *Coverage) *Carrier { return &Carrier{draft: d, coverage: c} }

func (c *Carrier) twins(module string) []twin {
	match, _ := c.matches.LoadOrStore(module, sync.OnceValue(func() []twin {
		return matchFunctions(c.draft.Saved.Module(module), c.draft.Module(module))
	}))
	return match.(func() []twin)() //nolint:forcetypeassert // the map holds nothing else
}

func matchFunctions(saved, draft *Module) (twins []twin) {
	if saved == nil || draft == nil {
		return nil
	}
	g, h := saved.Graph, draft.Graph
	for id, f := range g.Functions() {
		t := twin{saved: id, was: draw.ExtentOf(g, f.Span)}
		other := h.Lookup(f.Name, f.Arity)
		if now := &h.Funcs[other]; f.Import != 0 && !now.Outside && now.Import != 0 &&
			(g == h || sameText(g.Files.Text(f.Span), h.Files.Text(now.Span)) && g.FormatFunc(id) == h.FormatFunc(other)) {
			t.draft, t.is = other, draw.ExtentOf(h, now.Span)
		}
		twins = append(twins, t)
	}
	return twins
}

// Lines returns the lines of a measured module that have not changed, with the numbers that they have in the draft.
func (c *Carrier) Lines(m *ModuleSummary) (lines []Line) {
	shifts, changed := map[int]int{}, map[int]bool{}
	for _, t := range c.twins(m.Name) {
		for line := t.was.Line; t.was.File == m.Path && line <= t.was.EndLine; line++ {
			shift := t.is.Line - t.was.Line
			other, shared := shifts[line]
			shifts[line], changed[line] = shift, changed[line] || t.draft == 0 || t.is.File != m.Path || shared && other != shift
		}
	}
	for _, line := range m.Lines {
		if shift, ok := shifts[line.Number]; ok && !changed[line.Number] {
			moved := *line
			moved.Number += shift
			lines = append(lines, moved)
		}
	}
	return lines
}

// Forward returns what a site of a module of the coverage is in the draft, or nil if it has changed.
func (c *Carrier) Forward(ran *Module, r site.Ref) (*Module, site.Ref) {
	saved, draft := c.draft.Saved.Module(ran.Name), c.draft.Module(ran.Name)
	if r, ok := sameSite(ran, saved, r); ok {
		for _, t := range c.twins(ran.Name) {
			if t.draft != 0 && t.saved == ownerOf(saved.Graph, r) {
				return draft, renumber(r, &saved.Graph.Funcs[t.saved], &draft.Graph.Funcs[t.draft])
			}
		}
	}
	return nil, site.Ref{}
}

// backward is the inverse of Forward. It gives the site the Module of its unit.
func (c *Carrier) backward(draft *Module, r site.Ref) (*UnitCoverage, site.Ref) {
	saved, ran, owner := c.draft.Saved.Module(draft.Name), c.coverage.Snapshot.Module(draft.Name), ownerOf(draft.Graph, r)
	for _, t := range c.twins(draft.Name) {
		if t.draft != owner || c.coverage.IsStale(draft.Name) {
			continue
		}
		if r, ok := sameSite(saved, ran, renumber(r, &draft.Graph.Funcs[t.draft], &saved.Graph.Funcs[t.saved])); ok {
			u, id := c.coverage.Unit(ran)
			return u, site.Ref{Module: id, Kind: r.Kind, ID: r.ID}
		}
	}
	return nil, site.Ref{}
}

// Flow returns the row that a flow of the draft has in the coverage. It reports false if there is no data, or an end has changed.
func (c *Carrier) Flow(in *Unit, f flow.Flow, level flow.Level) (Flow, bool) {
	if !c.coverage.HasData {
		return Flow{}, false
	}
	u, def := c.backward(in.Modules[f.Def.Module], site.OfDef(f.Def))
	other, use := c.backward(in.Modules[f.Use.Module], site.OfUse(f.Use))
	if u == nil || u != other {
		return Flow{}, false
	}
	return u.Describe(flow.Flow{Def: def.Def(), Use: use.Use()}, level), true
}

// IsStale reports whether all that was measured of a module was measured on other text.
func (c *Coverage) IsStale(module string) bool {
	for _, stale := range c.Stale {
		if stale.Module == module {
			return !stale.Partial
		}
	}
	return false
}

// sameSite finds a site of one build of some source in another.
func sameSite(from, to *Module, r site.Ref) (site.Ref, bool) {
	if from.Code == to.Code {
		return r, true
	}
	return to.sites().Find(from.sites().Name(r))
}

func ownerOf(g *flowgraph.Module, r site.Ref) flowgraph.FuncID {
	node, _ := r.Locate(g)
	return g.Funcs[g.Nodes[node].Func].Owner
}

// renumber takes a site from a function to its twin.
func renumber(r site.Ref, from, to *flowgraph.Func) site.Ref {
	r.ID += map[site.Kind]int32{
		site.Def: int32(to.Vars.Start - from.Vars.Start), site.Use: int32(to.Uses.Start - from.Uses.Start),
		site.Node: int32(to.Nodes.Start - from.Nodes.Start), site.Row: int32(to.Clauses.Start - from.Clauses.Start),
	}[r.Kind]
	return r
}
