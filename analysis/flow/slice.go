package flow

import "slices"

// The fuel for one slice, so that an editor gets its answer in time.
const sliceFuel = 100_000

// A slice is the vertices that can matter to one definition or use (rule 15). Finding it
// builds the graph that far.
//
// It follows the value, and from each store on, the carrier, until a load gives
// the value back. Backwards the two are swapped, and since filters test the
// store, it then has too many vertices, which solving the slice sorts out.
type slice struct {
	*graph
	level    Level
	backward bool

	members []vertex
	index   map[vertex]int32 // in members

	subqueries []subquery
	byKey      map[subqueryKey]subqueryID
	seen       map[visit]struct{}
	work       []visit // nearest first, in case the fuel runs out
}

// A walkState is a vertex, and whether the walk is in a call that it may not come out of.
type walkState struct {
	at     vertex
	inCall bool
}

type subqueryID int32

// A subquery follows one carrier. Subquery 0 follows the value itself.
type subquery struct {
	label
	dependents []subqueryID // the subqueries that have gone into the carrier
	results    []walkState  // where they come out again
}

type subqueryKey struct {
	walkState
	label
}

type visit struct {
	walkState
	subquery subqueryID
}

func newSlice(g *graph, level Level) *slice {
	g.fuel = sliceFuel
	return &slice{
		graph: g, level: level, subqueries: []subquery{{label: label{field: itself}}},
		index: make(map[vertex]int32), byKey: make(map[subqueryKey]subqueryID), seen: make(map[visit]struct{}),
	}
}

// complete reports whether the walk came to its end.
func (s *slice) complete() bool { return s.fuel > 0 }

func (s *slice) from(def Def) {
	if m := s.module(def.Module); m != nil && m.Vars[def.ID].Node != 0 {
		f := s.function(m, m.Nodes[m.Vars[def.ID].Node].Func)
		s.build(f.owner)
		s.subqueries[0].shape = s.vertices[f.variable(def.ID)].shape
		s.walk(f.variable(def.ID))
	}
}

func (s *slice) to(use Use) {
	if m := s.module(use.Module); m != nil && m.Measured(m.Uses[use.ID].Node) {
		f := s.function(m, m.Nodes[m.Uses[use.ID].Node].Func)
		s.backward = true
		s.walk(f.read(&m.Uses[use.ID]))
	}
}

func (s *slice) walk(start vertex) {
	s.add(visit{walkState: walkState{at: start}})
	for ; len(s.work) > 0 && s.fuel > 0; s.work = s.work[1:] {
		if s.backward {
			s.stepBack(s.work[0])
		} else {
			s.step(s.work[0])
		}
	}
}

func (s *slice) add(v visit) {
	s.fuel--
	if _, ok := s.seen[v]; ok {
		return
	}
	s.seen[v] = struct{}{}
	s.work = append(s.work, v)
	if _, ok := s.index[v.at]; !ok {
		s.index[v.at] = int32(len(s.members))
		s.members = append(s.members, v.at)
	}
}

func (s *slice) step(v visit) {
	s.build(s.owner(v.at))
	if s.level.Allows(Result) {
		if s.vertices[v.at].exit && !v.inCall {
			s.buildWithCallers(s.owner(v.at))
		}
		for id := range s.out(v.at) {
			s.summarizeCall(id)
		}
	}
	for _, e := range s.out(v.at) {
		if (e.transition != leave || !v.inCall) && s.admits(e.filter, s.subqueries[v.subquery].label) {
			s.cross(v.subquery, e, walkState{e.to, e.transition == enter || v.inCall && e.transition != jump})
		}
	}
}

func (s *slice) stepBack(v visit) {
	if f := s.owner(v.at); s.takesFromOthers(f, v.at) {
		s.buildWithCallers(f)
	} else {
		s.build(f)
	}
	for id, e := range s.in(v.at) {
		switch {
		case !s.level.Allows(Result):
		case e.transition == leave:
			for entry := range s.callSites[e.callSite].entries.All() {
				s.summarizeCall(entry)
			}
		case v.inCall:
			s.jumpIfGivenUp(id)
		}
	}
	for _, e := range s.in(v.at) {
		if (e.transition != enter || !v.inCall) && s.mayAdmit(e.filter, s.subqueries[v.subquery].label) {
			s.cross(v.subquery, e, walkState{e.from, e.transition == leave || v.inCall && e.transition != jump})
		}
	}
}

// takesFromOthers reports whether other functions may add edges that reach a vertex of f.
func (s *slice) takesFromOthers(f *function, v vertex) bool {
	if def := s.vertices[v].def; def != 0 {
		id := f.module.Vars[def].Node
		fn := &f.module.Funcs[f.module.Nodes[id].Func]
		return id == fn.Import || id == fn.Head
	}
	return s.vertices[v].entry
}

// cross takes a subquery over an edge.
func (s *slice) cross(id subqueryID, e *edge, to walkState) {
	s.fuel--
	switch {
	case !s.level.Allows(e.needs):
	case e.op == pass:
		s.add(visit{to, id})
	case (e.op == store) != s.backward:
		s.followCarrier(id, subqueryKey{to, e.label})
	case id != 0 && s.matches(s.subqueries[id].label, e.label):
		s.subqueries[id].results = append(s.subqueries[id].results, to)
		for _, dependent := range s.subqueries[id].dependents {
			s.add(visit{to, dependent})
		}
	}
}

// followCarrier makes a subquery wait for that of the carrier into which its value has gone.
func (s *slice) followCarrier(dependent subqueryID, key subqueryKey) {
	id, ok := s.byKey[key]
	if !ok {
		id = subqueryID(len(s.subqueries))
		s.subqueries = append(s.subqueries, subquery{label: key.label})
		s.byKey[key] = id
		s.add(visit{key.walkState, id})
	}
	s.subqueries[id].dependents = append(s.subqueries[id].dependents, dependent)
	for _, result := range s.subqueries[id].results {
		s.add(visit{result, dependent})
	}
}

// carries reports whether a forward walk has taken the value itself to a vertex.
func (s *slice) carries(v vertex) bool {
	_, free := s.seen[visit{walkState: walkState{v, false}}]
	_, inCall := s.seen[visit{walkState: walkState{v, true}}]
	return free || inCall
}

// flowsFrom returns the flows that a forward walk has found.
func (s *slice) flowsFrom(def Def) (flows []Flow) {
	scanned := make(map[*function]bool)
	for _, v := range s.members {
		f := s.owner(v)
		if scanned[f] || !s.carries(v) {
			continue
		}
		scanned[f] = true
		for id := range f.Uses.All() {
			use := Use{Module: f.module.id, ID: id}
			if s.carries(s.reads(use)) {
				flows = append(flows, Flow{def, use})
			}
		}
	}
	slices.SortFunc(flows, compareFlows)
	return flows
}
