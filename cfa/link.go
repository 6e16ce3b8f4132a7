package cfa

import (
	"context"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
	"erlflow/internal/parallel"
)

// A linked program is the facts of its modules, joined by the direct calls.
type linked struct {
	program       *flowgraph.Program
	linkedModules []*linkedModule
	regions       int // in all
	shapes        *shape.Table

	calls     []directCall // the direct calls, by callee and then in order
	firstCall []int32      // by the index of a function
	clients   []int32      // by module: how many others call it
}

// A linkedModule is a module within one program.
type linkedModule struct {
	*moduleFacts
	id      flowgraph.ModuleID
	base    int32  // the index, in the program, of its region 0
	targets []Func // by callee; zero for one outside the scope

	matrices map[flowgraph.NodeID]*shape.Matrix
	events   map[model.Channel]shape.ID // the shapes of its behaviour's Events
}

// A directCall is a transfer that calls a function.
type directCall struct {
	module   flowgraph.ModuleID
	transfer int32
}

func link(ctx context.Context, program *flowgraph.Program, factsOf func(*flowgraph.Module) *moduleFacts) (*linked, error) {
	l := &linked{program: program, shapes: shape.NewTable(), linkedModules: make([]*linkedModule, len(program.Modules))}
	err := parallel.For(ctx, len(l.linkedModules), func(_ context.Context, i int) error {
		l.linkedModules[i] = linkModule(program, flowgraph.ModuleID(i), factsOf(program.Modules[i]))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, m := range l.linkedModules {
		m.base = int32(l.regions)
		l.regions += m.regions()
	}
	l.indexCalls()
	l.countClients()
	return l, nil
}

func linkModule(program *flowgraph.Program, id flowgraph.ModuleID, facts *moduleFacts) *linkedModule {
	m := &linkedModule{moduleFacts: facts, id: id, targets: make([]Func, len(facts.Callees)), matrices: make(map[flowgraph.NodeID]*shape.Matrix)}
	for i := range facts.Callees {
		// This call marks the stub of a BIF or a NIF, whose real code is outside.
		if callee := &facts.Callees[i]; callee.Module != "erlang" || callee.Name != "nif_error" {
			m.targets[i], _ = program.Resolve(id, callee)
		}
	}
	return m
}

func (l *linked) indexCalls() {
	each := func(visit func(c directCall, callee int32)) {
		for _, m := range l.linkedModules {
			for i, tr := range m.transfers {
				if tr.kind == flowgraph.Call && m.targets[tr.callee].ID != 0 {
					visit(directCall{m.id, int32(i)}, l.index(m.targets[tr.callee]))
				}
			}
		}
	}
	first := make([]int32, l.regions+2)
	each(func(_ directCall, callee int32) { first[callee+2]++ })
	for i := range l.regions + 1 {
		first[i+1] += first[i]
	}
	l.calls = make([]directCall, first[l.regions+1])
	each(func(c directCall, callee int32) {
		l.calls[first[callee+1]] = c
		first[callee+1]++
	})
	l.firstCall = first
}

func (l *linked) countClients() {
	l.clients = make([]int32, len(l.linkedModules))
	lastClient := make([]*linkedModule, len(l.linkedModules))
	for _, m := range l.linkedModules {
		for _, target := range m.targets {
			if target.ID != 0 && target.Module != m.id && lastClient[target.Module] != m {
				lastClient[target.Module] = m
				l.clients[target.Module]++
			}
		}
	}
}

// index numbers the functions of the program, as the regions that they are.
func (l *linked) index(f Func) int32 { return l.linkedModules[f.Module].base + int32(f.ID) }

func (l *linked) callersOf(f Func) []directCall {
	i := l.index(f)
	return l.calls[l.firstCall[i]:l.firstCall[i+1]]
}

// runs returns the function whose code a transfer runs, if it is a live direct call with no model.
func (m *linkedModule) runs(tr *transfer) (Func, bool) {
	if tr.kind != flowgraph.Call || tr.dead || m.models[tr.callee] != nil {
		return Func{}, false
	}
	target := m.targets[tr.callee]
	return target, target.ID != 0
}

func (l *linked) importOf(f Func) Node {
	return Node{Module: f.Module, ID: l.linkedModules[f.Module].Funcs[f.ID].Import}
}
