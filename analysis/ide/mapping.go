package ide

import (
	"sync"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
)

// A Mapping takes the coverage of a saved snapshot over to a draft, function by
// function. A function keeps its coverage wherever it has moved, as long as it
// has the same text and its macros and records give it the same meaning.
type Mapping struct {
	draft    *Draft
	coverage *coverage.Coverage
	matches  sync.Map // from a module's name to its func() []match
}

// A match is a named function of a saved module, and what has become of it.
type match struct {
	saved, draft flowgraph.FuncID // the second is 0 if the function has changed
	was, is      draw.Extent
}

// MapCoverage returns the mapping for coverage that was laid over d.Saved.
func (d *Draft) MapCoverage(c *coverage.Coverage) *Mapping { return &Mapping{draft: d, coverage: c} }

func (c *Mapping) matchesIn(module string) []match {
	once, _ := c.matches.LoadOrStore(module, sync.OnceValue(func() []match {
		return matchFunctions(c.draft.Saved.Module(module), c.draft.Module(module))
	}))
	return once.(func() []match)() //nolint:forcetypeassert // the map holds nothing else
}

func matchFunctions(saved, draft *snapshot.Module) (matches []match) {
	if saved == nil || draft == nil {
		return nil
	}
	g, h := saved.Graph, draft.Graph
	for id, f := range g.Functions() {
		t := match{saved: id, was: draw.ExtentOf(g, f.Span)}
		other := h.Lookup(f.Name, f.Arity)
		if now := &h.Funcs[other]; f.Import != 0 && !now.Outside && now.Import != 0 &&
			(g == h || sameText(g.Files.Text(f.Span), h.Files.Text(now.Span)) && g.FormatFunc(id) == h.FormatFunc(other)) {
			t.draft = other
			t.is = draw.ExtentOf(h, now.Span)
		}
		matches = append(matches, t)
	}
	return matches
}

// Lines returns the lines of a measured module that have not changed, with the numbers that they have in the draft.
func (c *Mapping) Lines(m *coverage.ModuleSummary) (lines []coverage.Line) {
	shifts := map[int]int{}
	changed := map[int]bool{}
	for _, t := range c.matchesIn(m.Name) {
		for line := t.was.Line; t.was.File == m.Path && line <= t.was.EndLine; line++ {
			shift := t.is.Line - t.was.Line
			other, shared := shifts[line]
			shifts[line] = shift
			changed[line] = changed[line] || t.draft == 0 || t.is.File != m.Path || shared && other != shift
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

// Forward returns what an entity of a module of the coverage is in the draft, or nil if it has changed.
func (c *Mapping) Forward(ran *snapshot.Module, r entity.Ref) (*snapshot.Module, entity.Ref) {
	saved, draft := c.draft.Saved.Module(ran.Name), c.draft.Module(ran.Name)
	if r, ok := sameEntity(ran, saved, r); ok {
		for _, t := range c.matchesIn(ran.Name) {
			if t.draft != 0 && t.saved == r.Owner(saved.Graph) {
				return draft, renumber(r, &saved.Graph.Funcs[t.saved], &draft.Graph.Funcs[t.draft])
			}
		}
	}
	return nil, entity.Ref{}
}

// backward is the inverse of Forward. It gives the entity the Module of its unit.
func (c *Mapping) backward(draft *snapshot.Module, r entity.Ref) (*coverage.Unit, entity.Ref) {
	saved := c.draft.Saved.Module(draft.Name)
	ran := c.coverage.Snapshot.Module(draft.Name)
	owner := r.Owner(draft.Graph)
	for _, t := range c.matchesIn(draft.Name) {
		if t.draft != owner || c.coverage.IsStale(draft.Name) {
			continue
		}
		if r, ok := sameEntity(saved, ran, renumber(r, &draft.Graph.Funcs[t.draft], &saved.Graph.Funcs[t.saved])); ok {
			u, id := c.coverage.Unit(ran)
			return u, entity.Ref{Module: id, Kind: r.Kind, ID: r.ID}
		}
	}
	return nil, entity.Ref{}
}

// Flow returns the row that a flow of the draft has in the coverage. It reports false if there is no data, or an end has changed.
func (c *Mapping) Flow(in *snapshot.Unit, f flow.Flow, level flow.Level) (coverage.Flow, bool) {
	if !c.coverage.HasData {
		return coverage.Flow{}, false
	}
	u, def := c.backward(in.Modules[f.Def.Module], entity.OfDef(f.Def))
	other, use := c.backward(in.Modules[f.Use.Module], entity.OfUse(f.Use))
	if u == nil || u != other {
		return coverage.Flow{}, false
	}
	return u.Describe(flow.Flow{Def: def.Def(), Use: use.Use()}, level), true
}

// sameEntity finds an entity of one build of some source in another.
func sameEntity(from, to *snapshot.Module, r entity.Ref) (entity.Ref, bool) {
	if from.Code == to.Code {
		return r, true
	}
	return to.Entities().Find(from.Entities().Name(r))
}

// renumber takes an entity from a function to its match in the draft, or back.
func renumber(r entity.Ref, from, to *flowgraph.Func) entity.Ref {
	r.ID += map[entity.Kind]int32{
		entity.Def: int32(to.Vars.Start - from.Vars.Start), entity.Use: int32(to.Uses.Start - from.Uses.Start),
		entity.Node: int32(to.Nodes.Start - from.Nodes.Start), entity.Row: int32(to.Clauses.Start - from.Clauses.Start),
	}[r.Kind]
	return r
}
