package criteria

import (
	"slices"

	"erlflow/analysis/entity"
	"erlflow/flowgraph"
)

// asWritten returns the function's control flow without the vertices that a parse transform has
// written or decides on. Edges pass through those, so they neither end a block nor multiply the paths.
func (f *function) asWritten() *function {
	if !slices.ContainsFunc(f.order, f.isHidden) {
		return f
	}
	written := &function{Func: f.Func, unit: f.unit, module: f.module, m: f.m, vertices: make([]vertex, len(f.vertices))}
	written.order = slices.DeleteFunc(slices.Clone(f.order), f.isHidden)
	for _, from := range written.order {
		written.at(from).unwinds = f.at(from).unwinds
		for _, to := range f.visibleAfter(from) {
			written.link(from, to)
		}
	}
	return written
}

// isHidden keeps all loops, since a run's paths are cut there.
func (f *function) isHidden(r entity.Ref) bool {
	node, span := r.Locate(f.m)
	n := &f.m.Nodes[node]
	return n.Kind != flowgraph.Generate && (span.Synthetic() || n.Optional && r.Kind == entity.Node)
}

// visibleAfter returns the vertices that edges lead to through hidden ones. It follows no exception to a hidden handler.
func (f *function) visibleAfter(from entity.Ref) (found []entity.Ref) {
	seen := map[entity.Ref]bool{}
	var visit func(entity.Ref)
	visit = func(r entity.Ref) {
		for _, next := range f.at(r).next {
			if seen[next] {
				continue
			}
			seen[next] = true
			kind := f.kind(next)
			if !f.isHidden(next) {
				found = append(found, next)
			} else if kind != flowgraph.Handler && kind != flowgraph.Catch {
				visit(next)
			}
		}
	}
	visit(from)
	return found
}

// AsWritten shortens a chain by the synthetic definitions between its ends. Chains that differ only in those are one.
func (r Requirement) AsWritten(p *flowgraph.Program) Requirement {
	last := len(r) - 1
	between := slices.DeleteFunc(r[1:last], func(def entity.Ref) bool { return p.Modules[def.Module].Vars[def.ID].Span.Synthetic() })
	return append(r[:1+len(between)], r[last])
}
