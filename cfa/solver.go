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
	mu        sync.Mutex
	summaries map[*flowgraph.Module]*summary // replaced, and never changed
	latest    atomic.Pointer[Edges]
}

// Solve is like the function Solve. The cache then holds just this program's modules.
// If the program is the last one with its code moved about, there is nothing to solve.
func (c *Cache) Solve(ctx context.Context, program *flowgraph.Program) (edges *Edges, err error) {
	if last := c.latest.Load(); last != nil && slices.EqualFunc(last.Program.Modules, program.Modules, flowgraph.SameCode) {
		edges = &Edges{Program: program, findings: last.findings}
	} else if edges, err = c.solve(ctx, program); err != nil {
		return nil, err
	}
	c.latest.Store(edges)
	return edges, nil
}

func (c *Cache) solve(ctx context.Context, program *flowgraph.Program) (*Edges, error) {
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
	known := c.summaries
	c.mu.Unlock()
	l, err := link(ctx, program, func(m *flowgraph.Module) *summary {
		if s := known[m]; s != nil {
			return s
		}
		return summarize(m)
	})
	if err != nil {
		return nil, err
	}
	summaries := make(map[*flowgraph.Module]*summary, len(l.units))
	for _, u := range l.units {
		summaries[u.Module] = u.summary
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.summaries = summaries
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
	names      map[name]*place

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
	leastBudget  = 20_000
	nodesPerCell = 5
)

// spareWork is what a program within the least budget may spend on roomy sets, whose cost can be cubic.
const spareWork = 1 << 21

// budget is the number of cells past which the horizon stays where it is.
func (s *solver) budget() int {
	nodes := 0
	for _, u := range s.units {
		nodes += len(u.Nodes)
	}
	return max(leastBudget, nodes/nodesPerCell)
}

// A module is a unit with its places.
type module struct {
	*unit
	variables []*place
	mailboxes map[flowgraph.NodeID]*place
	pooled    map[int32]*place // by record: the one result of all its updates
	server    *server

	reader         *shape.Reader // nil until needed
	variableShapes map[flowgraph.VarID]shape.ID
}

// newSolver poses the questions from which all others follow.
func newSolver(l *linked) *solver {
	s := &solver{
		linked: l, names: make(map[name]*place),
		functions: make([]function, l.regions), exceptions: make([]regionExceptions, l.regions),
	}
	s.lost = s.lose
	if s.budget() == leastBudget {
		s.spare = spareWork
	}
	s.makeConstants()
	for _, u := range l.units {
		m := &module{unit: u, mailboxes: make(map[flowgraph.NodeID]*place), pooled: make(map[int32]*place)}
		s.modules = append(s.modules, m)
		for f, entered := range u.entered {
			s.functions[int(u.base)+f].entered = entered
		}
	}
	for _, m := range s.modules {
		if m.behaviour != nil {
			s.serve(m)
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
