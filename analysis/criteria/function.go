package criteria

import (
	"erlflow/analysis/entity"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// A function is the control flow of one function or fun, without the funs inside it.
//
// Its vertices are the nodes and the rows that control can reach. With rows as
// vertices, two clauses that lead to the same node are different paths.
type function struct {
	*flowgraph.Func
	unit   *Unit
	module flowgraph.ModuleID
	m      *flowgraph.Module

	order    []entity.Ref // every edge leads onward in it, but those back to a Generate
	vertices []vertex     // see at
}

type vertex struct {
	next     []entity.Ref
	inDegree int  // the number of edges that lead here
	unwinds  bool // a Finally that only an exception reaches
}

func newFunction(u *Unit, ref cfa.Func) *function {
	m := u.Program.Modules[ref.Module]
	f := &function{Func: &m.Funcs[ref.ID], unit: u, module: ref.Module, m: m}
	f.vertices = make([]vertex, f.Nodes.Len()+f.Clauses.Len())
	for id := range f.Nodes.All() {
		n := &m.Nodes[id]
		here := f.node(id)
		if n.Func != ref.ID || n.Dead {
			continue
		}
		if n.Kind == flowgraph.Finally && f.at(here).inDegree == 0 {
			f.at(here).unwinds = true
			f.link(f.node(n.Partner), here)
		}
		f.order = append(f.order, here)
		if n.Kind == flowgraph.EndFinally && f.at(f.node(n.Partner)).unwinds {
			continue
		}
		for e := range m.Edges(id) {
			from := here
			if e.Row != 0 {
				from = f.row(e.Row)
				f.order = append(f.order, from)
				f.link(here, from)
			}
			if m.Measured(e.To) {
				f.link(from, f.node(e.To))
			}
		}
	}
	return f
}

func (f *function) link(from, to entity.Ref) {
	v := f.at(from)
	v.next = append(v.next, to)
	f.at(to).inDegree++
}

// index numbers the function's nodes and then its rows, from 0.
func (f *function) index(r entity.Ref) int {
	if r.Kind == entity.Row {
		return f.Nodes.Len() + int(r.ID) - int(f.Clauses.Start)
	}
	return int(r.ID) - int(f.Nodes.Start)
}

// vertex is the inverse of index.
func (f *function) vertex(i int) entity.Ref {
	if i < f.Nodes.Len() {
		return f.node(f.Nodes.Start + flowgraph.NodeID(i))
	}
	return f.row(f.Clauses.Start + flowgraph.ClauseID(i-f.Nodes.Len()))
}

func (f *function) at(r entity.Ref) *vertex { return &f.vertices[f.index(r)] }

// kind returns the kind of a vertex that is a node, and 0 for a row.
func (f *function) kind(r entity.Ref) flowgraph.Kind {
	if r.Kind == entity.Row {
		return 0
	}
	return f.m.Nodes[r.ID].Kind
}

// follower returns the vertex that runs next whenever r ends, and at no other time.
func (f *function) follower(r entity.Ref) (entity.Ref, bool) {
	next := f.at(r).next
	if len(next) != 1 || f.kind(r) == flowgraph.Try {
		return entity.Ref{}, false
	}
	return next[0], f.at(next[0]).inDegree == 1 && f.kind(next[0]) != flowgraph.Finally
}

// stretches divides the vertices into the longest runs in which each follows the
// last. A vertex for which ends holds is the last of its run.
func (f *function) stretches(ends func(entity.Ref) bool) [][]entity.Ref {
	var all [][]entity.Ref
	taken := make([]bool, len(f.vertices))
	for _, r := range f.order {
		if taken[f.index(r)] {
			continue
		}
		var run []entity.Ref
		for more := true; more; {
			run = append(run, r)
			taken[f.index(r)] = true
			more = !ends(r)
			if more {
				r, more = f.follower(r)
			}
		}
		all = append(all, run)
	}
	return all
}

func (f *function) node(id flowgraph.NodeID) entity.Ref {
	return entity.Ref{Module: f.module, Kind: entity.Node, ID: int32(id)}
}

func (f *function) row(id flowgraph.ClauseID) entity.Ref {
	return entity.Ref{Module: f.module, Kind: entity.Row, ID: int32(id)}
}

func (f *function) def(id flowgraph.VarID) entity.Ref {
	return entity.Ref{Module: f.module, Kind: entity.Def, ID: int32(id)}
}

func (f *function) use(id flowgraph.UseID) entity.Ref {
	return entity.Ref{Module: f.module, Kind: entity.Use, ID: int32(id)}
}
