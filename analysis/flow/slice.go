package flow

import "slices"

// A slice is the vertices that can matter to one definition or use. Cutting it
// builds the graph that far. It is generous with fields: a load goes with any
// store in the slice that it opens, whether or not that one reaches it.
type slice struct {
	*graph
	level    Level
	backward bool

	members []vertex
	index   map[vertex]int32 // in members
	seen    []uint8          // by member, a bit for each state
	work    []visit

	// Forwards, the labels are those of stores, and loads wait for them; backwards, the reverse.
	labels  []label
	known   map[label]bool
	waiting map[label][]visit
}

type visit struct {
	at vertex
	state
}

type state uint8

const (
	inCall    state = 1 << iota // the walk has gone into a call, and may not come out of it
	inCarrier                   // it may be following a carrier, and not the value
)

func newSlice(g *graph, level Level) *slice {
	return &slice{graph: g, level: level, index: make(map[vertex]int32), known: make(map[label]bool), waiting: make(map[label][]visit)}
}

func (s *slice) from(def Def) {
	if m := s.module(def.Module); m != nil && m.Vars[def.ID].Node != 0 {
		s.walk(s.function(m, m.Nodes[m.Vars[def.ID].Node].Func).variable(def.ID))
	}
}

func (s *slice) to(use Use) {
	if m := s.module(use.Module); m != nil && m.Measured(m.Uses[use.ID].Node) {
		f := s.function(m, m.Nodes[m.Uses[use.ID].Node].Func)
		s.link(f.owner)
		s.backward = true
		s.walk(f.read(&m.Uses[use.ID]))
	}
}

func (s *slice) walk(start vertex) {
	s.add(visit{at: start})
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		if s.work = s.work[:len(s.work)-1]; s.backward {
			s.stepBack(v)
		} else {
			s.step(v)
		}
	}
}

func (s *slice) add(v visit) {
	i, ok := s.index[v.at]
	if !ok {
		i = int32(len(s.members))
		s.index[v.at], s.members, s.seen = i, append(s.members, v.at), append(s.seen, 0)
	}
	// A visit is worth nothing after one that was free to leave calls, or to open carriers, as well.
	better := uint8(1<<v.state | 1<<(v.state&^inCall) | 1<<(v.state|inCarrier) | 1<<inCarrier)
	if s.seen[i]&better == 0 {
		s.seen[i] |= 1 << v.state
		s.work = append(s.work, v)
	}
}

func (s *slice) step(v visit) {
	if owner := s.owner(v.at); s.vertices[v.at].exit && v.state&inCall == 0 && s.level.Allows(Result) {
		s.link(owner)
	} else {
		s.build(owner)
	}
	if s.level.Allows(Result) {
		for id := range s.out(v.at) {
			s.resolve(id)
		}
	}
	for _, e := range s.out(v.at) {
		switch next := (visit{e.to, v.state}); {
		case e.route == leave && v.state&inCall != 0:
		case v.state&inCarrier == 0 && s.filters.rebuilds(e.filter):
		case e.route == enter:
			s.cross(e, visit{e.to, v.state | inCall})
		case e.route == jump:
			s.cross(e, visit{e.to, v.state &^ inCall})
		default:
			s.cross(e, next)
		}
	}
}

func (s *slice) stepBack(v visit) {
	s.link(s.owner(v.at))
	if s.level.Allows(Result) {
		for id, e := range s.in(v.at) {
			if e.route == leave {
				for entry := range s.sites[e.site].entries.All() {
					s.resolve(entry)
				}
			} else if v.state&inCall != 0 {
				s.resolveIfGivenUp(id)
			}
		}
	}
	for _, e := range s.in(v.at) {
		switch {
		case e.route == enter && v.state&inCall != 0:
		case v.state&inCarrier == 0 && s.filters.rebuilds(e.filter):
		case e.route == leave:
			s.cross(e, visit{e.from, v.state | inCall})
		case e.route == jump:
			s.cross(e, visit{e.from, v.state &^ inCall})
		default:
			s.cross(e, visit{e.from, v.state})
		}
	}
}

// cross goes on over an edge, or waits until some label of the slice goes with its own.
func (s *slice) cross(e *edge, next visit) {
	switch {
	case !s.level.Allows(e.needs):
	case e.op == pass:
		s.add(next)
	case (e.op == store) != s.backward:
		s.offer(e.label)
		s.add(visit{next.at, next.state | inCarrier})
	case next.state&inCarrier == 0:
	case s.waiting[e.label] == nil && slices.ContainsFunc(s.labels, func(l label) bool { return s.opens(l, e.label) }):
		s.add(next)
	default:
		s.waiting[e.label] = append(s.waiting[e.label], next)
	}
}

func (s *slice) offer(l label) {
	if s.known[l] {
		return
	}
	s.known[l], s.labels = true, append(s.labels, l)
	for wanted, visits := range s.waiting {
		if s.opens(l, wanted) {
			for _, v := range visits {
				s.add(v)
			}
			delete(s.waiting, wanted)
		}
	}
}
