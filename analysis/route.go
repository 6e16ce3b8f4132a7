package analysis

import (
	"context"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/cfa"
	"erlflow/erlparse/abstract"
	"erlflow/flowgraph"
)

// A formerUnit is a unit as a layer measured it. Stored flows have only their
// ends, so it takes that code to tell which may have passed through a module that has changed since.
type formerUnit struct {
	modules map[string]formerModule // by site.Prefix
	impact  *flow.Impact            // nil if some of the code is lost
}

type formerModule struct {
	id    flowgraph.ModuleID
	sites *site.Index
}

// mayBeRerouted reports whether a route between a definition and a use may have passed through code that has changed.
func (j *joiner) mayBeRerouted(ctx context.Context, u *UnitCoverage, def, use site.Ref, needs flow.Level, loose bool) (bool, error) {
	if needs == flow.Pairs || len(j.changed) == 0 {
		return false, nil
	}
	unit := j.current[site.Prefix(u.Modules[def.Module].Graph.Name)].storedUnit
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
	from, hasDef := former.find(u.Modules[def.Module].sites().Name(def))
	to, hasUse := former.find(u.Modules[use.Module].sites().Name(use))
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
		g, sites := j.graphOf(v)
		if g == nil {
			return former, nil
		}
		former.modules[site.Prefix(v.Name)] = formerModule{flowgraph.ModuleID(len(graphs)), sites}
		graphs = append(graphs, g)
	}
	solved := &solution{Program: flowgraph.NewProgram(graphs...), cache: new(cfa.Cache)}
	flows, err := solved.Flows(ctx)
	if err != nil {
		return nil, err
	}
	ran := j.changedFunctionsThatRan()
	hasChanged := func(f cfa.Func) bool { return ran[graphs[f.Module].MFA(f.ID).String()] }
	former.impact = flows.Impact(hasChanged, former.edges(j.layer, solved.Program))
	return former, nil
}

// graphOf returns a stored version, or nil if its tree cannot be read.
func (j *joiner) graphOf(v *store.Module) (*flowgraph.Module, *site.Index) {
	if m := j.Snapshot.Module(v.Name); m != nil && m.isVersion(v) {
		return m.Graph, m.sites()
	}
	tree, err := abstract.Decode(v.Tree)
	if err != nil {
		return nil, nil
	}
	g, _ := flowgraph.Build(tree, project.IsTestFunction)
	return g, site.NewIndex(g)
}

// changedFunctionsThatRan returns them by their names, as lists:map/2. No value has passed through the others.
func (j *joiner) changedFunctionsThatRan() map[string]bool {
	ran := map[string]bool{}
	for key := range j.layer.Tallies(storedNodes) {
		if node := key.Sites()[0]; j.changed[site.ModuleOf(node)] {
			function, _, _ := site.StartOf(node)
			ran[function] = true
		}
	}
	return ran
}

// edges returns the call, throw and message edges that the layer's runs took.
func (f *formerUnit) edges(layer *store.Layer, p *flowgraph.Program) (taken [][2]cfa.Node) {
	for key := range layer.Tallies(storedEdges) {
		var ends []site.Ref
		for _, name := range key.Sites() {
			if r, ok := f.find(name); ok {
				ends = append(ends, r)
			}
		}
		if !shaped(ends, site.Node, site.Node) {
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

func (f *formerUnit) find(name store.Site) (site.Ref, bool) {
	m, known := f.modules[site.ModuleOf(name)]
	if !known {
		return site.Ref{}, false
	}
	r, ok := m.sites.Find(name)
	r.Module = m.id
	return r, ok
}
