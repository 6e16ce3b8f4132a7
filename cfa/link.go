package cfa

import (
	"context"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
	"erlflow/internal/parallel"
)

// A linked program is the summaries of its modules, joined by the direct calls.
type linked struct {
	program *flowgraph.Program
	units   []*unit
	regions int // in all
	shapes  *shape.Table

	calls     []caller // the direct calls, by callee and then in order
	firstCall []int32  // by the index of a function
	clients   []int32  // by module: how many others call it
}

// A unit is a module within one program.
type unit struct {
	*summary
	id      flowgraph.ModuleID
	base    int32  // the index, in the program, of its region 0
	targets []Func // by callee; zero for one outside the scope

	matrices map[flowgraph.NodeID]*shape.Matrix
	events   map[model.Channel]shape.ID // the shapes of its behaviour's Events
}

// A caller is a step that calls a function.
type caller struct {
	module flowgraph.ModuleID
	step   int32
}

func link(ctx context.Context, program *flowgraph.Program, summarize func(*flowgraph.Module) *summary) (*linked, error) {
	l := &linked{program: program, shapes: shape.NewTable(), units: make([]*unit, len(program.Modules))}
	err := parallel.For(ctx, len(l.units), func(_ context.Context, i int) error {
		l.units[i] = newUnit(program, flowgraph.ModuleID(i), summarize(program.Modules[i]))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, u := range l.units {
		u.base = int32(l.regions)
		l.regions += u.regions()
	}
	l.indexCalls()
	l.countClients()
	return l, nil
}

func newUnit(program *flowgraph.Program, id flowgraph.ModuleID, s *summary) *unit {
	u := &unit{summary: s, id: id, targets: make([]Func, len(s.Callees)), matrices: make(map[flowgraph.NodeID]*shape.Matrix)}
	for i := range s.Callees {
		// This call marks the stub of a BIF or a NIF, whose real code is outside.
		if callee := &s.Callees[i]; callee.Module != "erlang" || callee.Name != "nif_error" {
			u.targets[i], _ = program.Resolve(id, callee)
		}
	}
	return u
}

func (l *linked) indexCalls() {
	each := func(visit func(c caller, callee int32)) {
		for _, u := range l.units {
			for i, st := range u.steps {
				if st.kind == flowgraph.Call && u.targets[st.callee].ID != 0 {
					visit(caller{u.id, int32(i)}, l.index(u.targets[st.callee]))
				}
			}
		}
	}
	first := make([]int32, l.regions+2)
	each(func(_ caller, callee int32) { first[callee+2]++ })
	for i := range l.regions + 1 {
		first[i+1] += first[i]
	}
	l.calls = make([]caller, first[l.regions+1])
	each(func(c caller, callee int32) {
		l.calls[first[callee+1]] = c
		first[callee+1]++
	})
	l.firstCall = first
}

func (l *linked) countClients() {
	l.clients = make([]int32, len(l.units))
	lastClient := make([]*unit, len(l.units))
	for _, u := range l.units {
		for _, target := range u.targets {
			if target.ID != 0 && target.Module != u.id && lastClient[target.Module] != u {
				lastClient[target.Module] = u
				l.clients[target.Module]++
			}
		}
	}
}

// index numbers the functions of the program, as the regions that they are.
func (l *linked) index(f Func) int32 { return l.units[f.Module].base + int32(f.ID) }

func (l *linked) callersOf(f Func) []caller {
	i := l.index(f)
	return l.calls[l.firstCall[i]:l.firstCall[i+1]]
}

// runs returns the function whose code a step runs, if it is a live direct call with no model.
func (u *unit) runs(st *step) (Func, bool) {
	if st.kind != flowgraph.Call || st.dead || u.models[st.callee] != nil {
		return Func{}, false
	}
	target := u.targets[st.callee]
	return target, target.ID != 0
}

func (l *linked) importOf(f Func) Node {
	return Node{Module: f.Module, ID: l.units[f.Module].Funcs[f.ID].Import}
}
