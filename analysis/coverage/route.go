package coverage

import (
	"context"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/store"
	"erlflow/analysis/version"
	"erlflow/cfa"
	"erlflow/erlparse/abstract"
	"erlflow/flowgraph"
)

// A formerUnit is a unit as a layer measured it. Stored flows have only their
// ends, so it takes that code to tell which may have passed through a module that has changed since.
type formerUnit struct {
	modules map[string]formerModule // by entity.Prefix
	impact  *flow.Impact            // nil if some of the code is lost
}

type formerModule struct {
	id       flowgraph.ModuleID
	entities *entity.Index
}

// mayBeRerouted reports whether a route between a definition and a use may have passed through code that has changed.
func (j *joiner) mayBeRerouted(ctx context.Context, u *Unit, def, use entity.Ref, needs flow.Level, loose bool) (bool, error) {
	if needs == flow.Pairs || len(j.changed) == 0 {
		return false, nil
	}
	unit := j.current[entity.Prefix(u.Modules[def.Module].Graph.Name)].storedUnit
	if !j.changedUnits[unit] {
		return false, nil
	}
	if j.former[unit] == nil {
		former, err := j.restoreUnit(ctx, unit)
		if err != nil {
			return false, err
		}
		j.former[unit] = former
	}
	former := j.former[unit]
	from, hasDef := former.find(u.Modules[def.Module].Entities().Name(def))
	to, hasUse := former.find(u.Modules[use.Module].Entities().Name(use))
	if former.impact == nil || !hasDef || !hasUse {
		return true, nil
	}
	return former.impact.Has(ctx, flow.Flow{Def: from.Def(), Use: to.Use()}, needs, loose)
}

func (j *joiner) restoreUnit(ctx context.Context, unit int) (*formerUnit, error) {
	former := &formerUnit{modules: map[string]formerModule{}}
	var graphs []*flowgraph.Module
	for i := range j.layer.Modules {
		v := &j.layer.Modules[i]
		if v.Unit != unit || v.Hash == "" {
			continue
		}
		g, entities := j.graphOf(v)
		if g == nil {
			return former, nil
		}
		former.modules[entity.Prefix(v.Name)] = formerModule{flowgraph.ModuleID(len(graphs)), entities}
		graphs = append(graphs, g)
	}
	program := flowgraph.NewProgram(graphs...)
	edges, err := cfa.Solve(ctx, program)
	if err != nil {
		return nil, err
	}
	ran := j.changedFunctionsThatRan()
	hasChanged := func(f cfa.Func) bool { return ran[graphs[f.Module].MFA(f.ID).String()] }
	former.impact = flow.Analyze(edges, flow.Options{}).Impact(hasChanged, former.edges(j.layer, program))
	return former, nil
}

// graphOf returns a stored version, or nil if its tree cannot be read.
func (j *joiner) graphOf(v *store.Module) (*flowgraph.Module, *entity.Index) {
	if m := j.Snapshot.Module(v.Name); m != nil && version.Matches(m, v) {
		return m.Graph, m.Entities()
	}
	tree, err := abstract.Decode(v.Tree)
	if err != nil {
		return nil, nil
	}
	g, _ := flowgraph.Build(tree, project.IsTestFunction)
	return g, entity.NewIndex(g)
}

// changedFunctionsThatRan returns them by their names, as lists:map/2. No value has passed through the others.
func (j *joiner) changedFunctionsThatRan() map[string]bool {
	ran := map[string]bool{}
	for key := range j.layer.Tallies(store.Nodes) {
		if node := key.Entities()[0]; j.changed[entity.ModuleOf(node)] {
			function, _, _ := entity.StartOf(node)
			ran[function] = true
		}
	}
	return ran
}

// edges returns the call, throw and message edges that the layer's runs took.
func (f *formerUnit) edges(layer *store.Layer, p *flowgraph.Program) (taken [][2]cfa.Node) {
	for key := range layer.Tallies(store.Edges) {
		var ends []entity.Ref
		for _, name := range key.Entities() {
			if r, ok := f.find(name); ok {
				ends = append(ends, r)
			}
		}
		if !entity.HaveKinds(ends, entity.Node, entity.Node) {
			continue
		}
		from, to := ends[0].Node(), ends[1].Node()
		if !isStep(p.Modules[from.Module], from, to) {
			taken = append(taken, [2]cfa.Node{from, to})
		}
	}
	return taken
}

// isStep reports whether an edge is a neighborhood edge, which layers keep with the others.
func isStep(g *flowgraph.Module, from, to cfa.Node) bool {
	n := &g.Nodes[from.ID]
	communicates := n.Kind.IsCall() || n.Kind == flowgraph.Send || n.Kind == flowgraph.Raise
	return !communicates || from.Module == to.Module && to.ID == n.Next && g.Nodes[n.Next].Kind != flowgraph.Receive
}

func (f *formerUnit) find(name store.Entity) (entity.Ref, bool) {
	m, known := f.modules[entity.ModuleOf(name)]
	if !known {
		return entity.Ref{}, false
	}
	r, ok := m.entities.Find(name)
	r.Module = m.id
	return r, ok
}
