package flow

import "slices"

// The fuel for one slice, so that an editor gets its answer in time.
const sliceFuel = 100_000

// A slice is the vertices that can matter to one definition or use. Cutting it
// builds the graph that far.
//
// It follows the value, and from each store on, the carrier, until a load gives
// the value back. Backwards the two change places, and since filters test the
// store, it then has too many vertices, which solving the slice sorts out.
type slice struct {
	*graph
	level    Level
	backward bool

	members []vertex
	index   map[vertex]int32 // in members

	trips  []trip
	byRoot map[root]tripID
	seen   map[visit]struct{}
	work   []visit // nearest first, in case the fuel runs out
}

// A spot is a vertex, and whether the walk is in a call that it may not come out of.
type spot struct {
	at     vertex
	inCall bool
}

type tripID int32

// A trip follows one carrier. Trip 0 follows the value itself.
type trip struct {
	label
	riders []tripID // the trips that have gone into the carrier
	exits  []spot   // where they come out again
}

type root struct {
	spot
	label
}

type visit struct {
	spot
	trip tripID
}

func newSlice(g *graph, level Level) *slice {
	g.fuel = sliceFuel
	return &slice{
		graph: g, level: level, trips: []trip{{label: label{field: itself}}},
		index: make(map[vertex]int32), byRoot: make(map[root]tripID), seen: make(map[visit]struct{}),
	}
}

// complete reports whether the walk came to its end.
func (s *slice) complete() bool { return s.fuel > 0 }

func (s *slice) from(def Def) {
	if m := s.module(def.Module); m != nil && m.Vars[def.ID].Node != 0 {
		f := s.function(m, m.Nodes[m.Vars[def.ID].Node].Func)
		s.build(f.owner)
		s.trips[0].shape = s.vertices[f.variable(def.ID)].shape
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
	s.add(visit{spot: spot{at: start}})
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
	s.seen[v], s.work = struct{}{}, append(s.work, v)
	if _, ok := s.index[v.at]; !ok {
		s.index[v.at], s.members = int32(len(s.members)), append(s.members, v.at)
	}
}

func (s *slice) step(v visit) {
	s.build(s.owner(v.at))
	if s.level.Allows(Result) {
		if s.vertices[v.at].exit && !v.inCall {
			s.link(s.owner(v.at))
		}
		for id := range s.out(v.at) {
			s.resolve(id)
		}
	}
	for _, e := range s.out(v.at) {
		if (e.route != leave || !v.inCall) && s.admits(e.filter, s.trips[v.trip].label) {
			s.cross(v.trip, e, spot{e.to, e.route == enter || v.inCall && e.route != jump})
		}
	}
}

func (s *slice) stepBack(v visit) {
	if f := s.owner(v.at); s.takesFromOthers(f, v.at) {
		s.link(f)
	} else {
		s.build(f)
	}
	for id, e := range s.in(v.at) {
		switch {
		case !s.level.Allows(Result):
		case e.route == leave:
			for entry := range s.sites[e.site].entries.All() {
				s.resolve(entry)
			}
		case v.inCall:
			s.resolveIfGivenUp(id)
		}
	}
	for _, e := range s.in(v.at) {
		if (e.route != enter || !v.inCall) && s.mayAdmit(e.filter, s.trips[v.trip].label) {
			s.cross(v.trip, e, spot{e.from, e.route == leave || v.inCall && e.route != jump})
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

// cross takes a trip over an edge.
func (s *slice) cross(id tripID, e *edge, to spot) {
	s.fuel--
	switch {
	case !s.level.Allows(e.needs):
	case e.op == pass:
		s.add(visit{to, id})
	case (e.op == store) != s.backward:
		s.board(id, root{to, e.label})
	case id != 0 && s.opens(s.trips[id].label, e.label):
		s.trips[id].exits = append(s.trips[id].exits, to)
		for _, rider := range s.trips[id].riders {
			s.add(visit{to, rider})
		}
	}
}

// board puts a trip into a carrier.
func (s *slice) board(rider tripID, r root) {
	id, ok := s.byRoot[r]
	if !ok {
		id, s.trips = tripID(len(s.trips)), append(s.trips, trip{label: r.label})
		s.byRoot[r] = id
		s.add(visit{r.spot, id})
	}
	s.trips[id].riders = append(s.trips[id].riders, rider)
	for _, exit := range s.trips[id].exits {
		s.add(visit{exit, rider})
	}
}

// carries reports whether a forward walk has taken the value itself to a vertex.
func (s *slice) carries(v vertex) bool {
	_, free := s.seen[visit{spot: spot{v, false}}]
	_, inCall := s.seen[visit{spot: spot{v, true}}]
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
			if use := (Use{Module: f.module.id, ID: id}); s.carries(s.reads(use)) {
				flows = append(flows, Flow{def, use})
			}
		}
	}
	slices.SortFunc(flows, compareFlows)
	return flows
}
