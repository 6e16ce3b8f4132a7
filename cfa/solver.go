package cfa

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// Solve computes the edges of a program. It fails only if ctx is cancelled.
func Solve(ctx context.Context, program *flowgraph.Program) (*Edges, error) {
	return new(Cache).Solve(ctx, program)
}

// A Cache keeps what Solve learns of each module on its own, so that solving again after an
// edit reads only the modules that are new. The zero Cache is ready, and safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	facts  map[*flowgraph.Module]*moduleFacts // replaced, and never changed
	latest atomic.Pointer[Edges]
}

// Solve is like the function Solve. The cache then holds just this program's modules.
// If the program is the last one with its code moved about, there is nothing to solve.
func (c *Cache) Solve(ctx context.Context, program *flowgraph.Program) (*Edges, error) {
	edges, err := c.solve(ctx, program)
	if err != nil {
		return nil, err
	}
	c.latest.Store(edges)
	return edges, nil
}

func (c *Cache) solve(ctx context.Context, program *flowgraph.Program) (*Edges, error) {
	last := c.latest.Load()
	if last != nil && slices.EqualFunc(last.Program.Modules, program.Modules, flowgraph.SameCode) {
		return &Edges{Program: program, solution: last.solution}, nil
	}
	l, err := c.link(ctx, program)
	if err != nil {
		return nil, err
	}
	s := newSolver(l)
	for more := true; more; more = s.guessServers() {
		if err := s.run(ctx, s.budget()); err != nil {
			return nil, err
		}
	}
	return s.finish(ctx)
}

func (c *Cache) link(ctx context.Context, program *flowgraph.Program) (*linked, error) {
	c.mu.Lock()
	known := c.facts
	c.mu.Unlock()
	l, err := link(ctx, program, func(m *flowgraph.Module) *moduleFacts {
		if facts := known[m]; facts != nil {
			return facts
		}
		return readModule(m)
	})
	if err != nil {
		return nil, err
	}
	facts := make(map[*flowgraph.Module]*moduleFacts, len(l.linkedModules))
	for _, m := range l.linkedModules {
		facts[m.Module] = m.moduleFacts
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.facts = facts
	return l, nil
}

// A solver finds the edges that depend on values. It works on one core, in an
// order that only the program decides, so what widening keeps is the same on every run.
type solver struct {
	*linked
	propagator
	constants

	modules    []*module
	functions  []function         // by index
	exceptions []regionExceptions // by index
	names      map[name]*setVar

	sites     []*site
	messages  []*message
	processes []*process
	raises    []raise
	found     []Edge
	// The functions whose exceptions a library hands back to a caller in another process.
	calledRemotely []Func
}

// The budget grows with the program. The least is enough for most applications to be solved in full.
const (
	leastBudget   = 20_000
	nodesPerQuery = 5
)

// initialSpareWork is what a program within the least budget may spend on the high limit, whose cost can be cubic.
const initialSpareWork = 1 << 21

// budget is the number of queries past which the horizon stays where it is.
func (s *solver) budget() int {
	nodes := 0
	for _, m := range s.linkedModules {
		nodes += len(m.Nodes)
	}
	return max(leastBudget, nodes/nodesPerQuery)
}

// A module is a linkedModule with its set variables.
type module struct {
	*linkedModule
	variables     []*setVar
	mailboxes     map[flowgraph.NodeID]*setVar
	mergedUpdates map[int32]*setVar // by record: the one result of all its updates
	server        *server

	reader *shape.Reader // nil until needed
}

// newSolver poses the queries from which all others follow.
func newSolver(l *linked) *solver {
	s := &solver{
		linked: l, names: make(map[name]*setVar),
		functions: make([]function, l.regions), exceptions: make([]regionExceptions, l.regions),
	}
	s.dropped = s.expose
	if s.budget() == leastBudget {
		s.spareWork = initialSpareWork
	}
	s.makeConstants()
	for _, code := range l.linkedModules {
		m := &module{linkedModule: code, mailboxes: make(map[flowgraph.NodeID]*setVar), mergedUpdates: make(map[int32]*setVar)}
		s.modules = append(s.modules, m)
		for f, exposed := range m.exposed {
			s.functions[int(m.base)+f].exposed = exposed
		}
	}
	for _, m := range s.modules {
		if m.behaviour != nil {
			s.newServer(m)
		}
	}
	for _, m := range s.modules {
		for _, id := range m.sites {
			if result := m.Nodes[id].Result; result != 0 {
				s.variable(m, result)
			} else {
				s.evaluate(m, id)
			}
		}
		s.askReasons(m)
	}
	return s
}
