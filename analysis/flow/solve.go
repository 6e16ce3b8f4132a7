package flow

import (
	"context"
	"math"
	"slices"
	"sync"
	"unsafe"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A solution tells which stores and which definitions reach each vertex, at one level.
//
// Where values may leave calls, each vertex is two nodes of the network. At the first
// it ascends: it is in no call that it has entered. At the last it descends, and may be in one.
type solution struct {
	*graph
	level    Level
	slice    *slice // nil for the whole graph
	prunings prunings
	calls    func() *callGraph

	phases  reach.Node
	network *reach.Network

	stores   []access // by token
	carriers *reach.Propagation

	defs    []vertex      // by token
	tokens  []reach.Token // by member, of one that is a definition
	origins *reach.Propagation

	mu       sync.Mutex
	searches [3]*provenance // for witnesses, which share most of their work
}

// An access is a store or a load between two nodes.
type access struct {
	label
	from, to reach.Node
	edge     edgeID
}

func (s *solution) size() int {
	if s.slice == nil {
		return len(s.vertices)
	}
	return len(s.slice.members)
}

// member returns the vertex with the given number in the solution.
func (s *solution) member(i int) vertex {
	if s.slice == nil {
		return vertex(i)
	}
	return s.slice.members[i]
}

// number is the inverse of member.
func (s *solution) number(v vertex) (i reach.Node, ok bool) {
	if s.slice == nil {
		return reach.Node(v), true
	}
	index, ok := s.slice.index[v]
	return reach.Node(index), ok
}

// at returns the tokens that reach a vertex, in either phase.
func (s *solution) at(propagation *reach.Propagation, v vertex) reach.Set {
	if i, ok := s.number(v); ok && propagation != nil {
		return propagation.At((i+1)*s.phases - 1)
	}
	return nil
}

func (s *solution) solve(ctx context.Context, bytes int) error {
	budget := bytes / int(unsafe.Sizeof(reach.Word{}))
	if s.level == Pairs {
		budget = math.MaxInt // there is nothing weaker to settle for
	}
	if loads := s.connect(); len(loads) > 0 && len(s.stores) > 0 {
		if err := s.matchFields(ctx, loads, budget); err != nil {
			return err
		}
	}
	err := s.propagateDefinitions(ctx, budget)
	s.network = nil
	return err
}

// connect makes the network of the edges that pass values on (rule 12). It notes the stores and returns the loads.
func (s *solution) connect() (loads []access) {
	s.phases = 1
	if s.level.Allows(Result) && s.follows(Result) {
		s.phases = 2
	}
	last := s.phases - 1
	s.network = reach.NewNetwork(s.size()*int(s.phases), s.size()*int(2*s.phases-1))
	for i := range s.size() {
		from := reach.Node(i) * s.phases
		if last > 0 {
			s.network.AddArc(from, from+last, 0)
		}
		for id, e := range s.out(s.member(i)) {
			to, ok := s.number(e.to)
			if !ok || !s.allows(e) {
				continue
			}
			to *= s.phases
			switch s.transition(e) {
			case enter:
				s.network.AddArc(from+last, to+last, reach.Filter(e.filter))
			case leave:
				s.network.AddArc(from, to, reach.Filter(e.filter))
			case jump:
				s.network.AddArc(from+last, to, reach.Filter(e.filter))
			case local, summarized:
				for phase := range s.phases {
					a := access{e.label, from + phase, to + phase, id}
					switch e.op {
					case pass:
						s.network.AddArc(a.from, a.to, reach.Filter(e.filter))
					case store:
						s.stores = append(s.stores, a)
					case load:
						loads = append(loads, a)
					}
				}
			}
		}
	}
	return loads
}

// isDefinition reports whether a vertex is that of a definition, and not a variant's copy of one.
func (g *graph) isDefinition(v vertex) bool {
	info := &g.vertices[v]
	return info.def != 0 && g.functions[info.owner].variable(info.def) == v
}

// propagateDefinitions sends each definition as a token wherever its values go.
// The tokens are numbered by component, which keeps the sets dense.
func (s *solution) propagateDefinitions(ctx context.Context, budget int) error {
	propagation := s.network.Propagate(s.size())
	component := func(i int) reach.Node { return propagation.Component(reach.Node(i) * s.phases) }
	ends := make([]reach.Token, propagation.Components())
	for i := range s.size() {
		if s.isDefinition(s.member(i)) {
			ends[component(i)]++
		}
	}
	var count reach.Token
	for c, n := range ends {
		if n > 0 {
			propagation.Seed(reach.Node(c), count, count+n)
		}
		ends[c] = count
		count += n
	}
	s.defs = make([]vertex, count)
	s.tokens = make([]reach.Token, s.size())
	shaped := make([]uint64, count/64+1)
	for i := range s.size() {
		if v := s.member(i); s.isDefinition(v) {
			t := ends[component(i)]
			ends[component(i)]++
			s.defs[t] = v
			s.tokens[i] = t
			if s.vertices[v].shape != shape.Any {
				shaped[t/64] |= 1 << (t % 64)
			}
		}
	}
	var admitted tokenMemo[reach.Filter]
	propagation.Admit = func(f reach.Filter, w reach.Word) reach.Word {
		if s.filters.rebuilds(filter(f)) {
			return reach.Word{}
		}
		tested := reach.Word{Index: w.Index, Bits: w.Bits & shaped[w.Index]}
		passed := admitted.keep(f, tested, func(t reach.Token) bool { return s.admits(filter(f), label{s.vertices[s.defs[t]].shape, itself}) })
		w.Bits &^= tested.Bits &^ passed.Bits
		return w
	}
	s.origins = propagation
	return propagation.Run(ctx, budget)
}

// find returns the function of a node, if the graph has it.
func (g *graph) find(module flowgraph.ModuleID, node flowgraph.NodeID) *function {
	m := g.modules[module]
	if m == nil || node == 0 {
		return nil
	}
	id := m.Nodes[node].Func
	if f := m.functions[id]; f != nil {
		return f
	}
	return m.functions[m.Funcs[id].Owner]
}

// reads returns the vertex that a use reads, or 0 if the use is not measured.
func (g *graph) reads(use Use) vertex {
	m := g.cfa.Program.Modules[use.Module]
	u := &m.Uses[use.ID]
	if f := g.find(use.Module, u.Node); f != nil && m.Measured(u.Node) {
		return f.read(u)
	}
	return 0
}

// defines returns the vertex of a definition, or 0.
func (g *graph) defines(def Def) vertex {
	if f := g.find(def.Module, g.cfa.Program.Modules[def.Module].Vars[def.ID].Node); f != nil {
		return f.variable(def.ID)
	}
	return 0
}

// arrives reports whether the values of the definition at one vertex come to another.
func (s *solution) arrives(def, at vertex) bool {
	i, ok := s.number(def)
	return ok && def != 0 && s.at(s.origins, at).Has(s.tokens[i])
}

func (s *solution) has(f Flow) bool { return s.arrives(s.defines(f.Def), s.reads(f.Use)) }

func (s *solution) to(use Use) []Flow {
	origins := s.at(s.origins, s.reads(use))
	flows := make([]Flow, 0, origins.Len())
	for t := range origins.All() {
		flows = append(flows, Flow{s.def(s.defs[t]), use})
	}
	slices.SortFunc(flows, compareFlows)
	return flows
}
