package snapshot

import (
	"context"
	"errors"
	"fmt"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/memo"
)

// ErrNothingMeasured reports that a snapshot has no unit.
var ErrNothingMeasured = errors.New("there is nothing to measure: every module is a test, generated or excluded")

// A Scope says how far flows are followed.
type Scope string

// The scopes.
const (
	ModuleScope Scope = "module"
	AppScope    Scope = "app"
	AllScope    Scope = "all"
)

// UnitOf returns the name of the unit that a module is in.
func (scope Scope) UnitOf(m *Module) string {
	switch scope {
	case ModuleScope:
		return m.Name
	case AllScope:
		return "all"
	default:
		return m.App.Name
	}
}

// A Unit is the measured modules that are analyzed together. To it all other code is plain.
type Unit struct {
	Name    string
	Modules []*Module // by their IDs in Program
	*solution
}

// A solution is what is derived from some versions of modules. Snapshots share it.
type solution struct {
	Program  *flowgraph.Program
	serials  []uint64
	solve    solver
	edges    memo.Value[*cfa.Edges]
	flows    memo.Value[*flow.Analysis]
	criteria memo.Value[*criteria.Unit]
}

type solver func(context.Context, *flowgraph.Program) (*cfa.Edges, error)

// A unitKey lists the serials of a unit's modules.
type unitKey string

// Units returns the units of a scope, in the order of their first modules.
func (s *Snapshot) Units(scope Scope) []*Unit { return s.Group(scope, s.Modules) }

// Group parts the measured ones of some modules into units.
func (s *Snapshot) Group(scope Scope, modules []*Module) (units []*Unit) {
	var names []string
	members := map[string][]*Module{}
	for _, m := range modules {
		name := scope.UnitOf(m)
		if m.Measured() {
			if members[name] == nil {
				names = append(names, name)
			}
			members[name] = append(members[name], m)
		}
	}
	for _, name := range names {
		units = append(units, s.NewUnit(name, members[name]))
	}
	return units
}

// Unit returns the unit that has a module, and the module's ID in it. It returns nil for a module that is not measured.
func (s *Snapshot) Unit(scope Scope, m *Module) (*Unit, flowgraph.ModuleID) {
	for _, u := range s.Units(scope) {
		if id, ok := u.Program.Module(m.Graph.Name); ok && u.Modules[id].Code == m.Code {
			return u, id
		}
	}
	return nil, 0
}

// Alone returns a unit of just one module, with nothing of it left out. It gives edges and flows
// to a module that is not measured. It has its own graph of the module, with the same IDs.
func (m *Module) Alone() *Unit {
	whole := Lower(m.Module, m.Tree, project.Omissions{}, nil)
	return &Unit{m.Name, []*Module{whole}, &solution{Program: flowgraph.NewProgram(whole.Graph), solve: cfa.Solve}}
}

// NewUnit returns the unit of some modules, with all that this snapshot or an earlier one has solved of them.
func (s *Snapshot) NewUnit(name string, modules []*Module) *Unit {
	serials := make([]uint64, len(modules))
	graphs := make([]*flowgraph.Module, len(modules))
	for i, m := range modules {
		serials[i] = m.serial
		graphs[i] = m.Graph
	}
	key := unitKey(fmt.Sprint(serials))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.solved[key] == nil {
		s.solved[key] = &solution{Program: flowgraph.NewProgram(graphs...), serials: serials, solve: s.solver(name, modules)}
	}
	return &Unit{name, modules, s.solved[key]}
}

// solver returns what solves the edges of a unit. It keeps what it learns for
// the next snapshot, unless the modules have no trees and so there can be none.
func (s *Snapshot) solver(unit string, modules []*Module) solver {
	if modules[0].Tree == nil {
		return cfa.Solve
	}
	if s.caches[unit] == nil {
		s.caches[unit] = new(cfa.Cache)
	}
	return s.caches[unit].Solve
}

// Edges returns the unit's call, throw and message edges.
func (u *solution) Edges(ctx context.Context) (*cfa.Edges, error) {
	return u.edges.Get(ctx, func() (*cfa.Edges, error) { return u.solve(ctx, u.Program) })
}

// Flows returns the analysis of the unit's flows.
func (u *solution) Flows(ctx context.Context) (*flow.Analysis, error) {
	return u.flows.Get(ctx, func() (*flow.Analysis, error) {
		edges, err := u.Edges(ctx)
		if err != nil {
			return nil, err
		}
		return flow.Analyze(edges, flow.Options{}), nil
	})
}

// FlowsAt returns the unit's flows at a level.
func (u *solution) FlowsAt(ctx context.Context, level flow.Level) (*flow.Set, error) {
	a, err := u.Flows(ctx)
	if err != nil {
		return nil, err
	}
	return a.At(ctx, level)
}

// ForCriteria returns the unit as package criteria takes it.
func (u *solution) ForCriteria(ctx context.Context) (*criteria.Unit, error) {
	return u.criteria.Get(ctx, func() (*criteria.Unit, error) {
		flows, err := u.Flows(ctx)
		if err != nil {
			return nil, err
		}
		edges, err := u.Edges(ctx)
		return &criteria.Unit{Program: u.Program, Edges: edges, Flows: flows}, err
	})
}

// Place returns the place of an entity of the unit's program.
func (u *Unit) Place(r entity.Ref) Place { return u.Modules[r.Module].Place(r) }
