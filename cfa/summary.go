package cfa

import (
	"cmp"
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A summary is what the solver needs of a module, apart from any program. It is immutable.
type summary struct {
	*flowgraph.Module

	models    []*model.Model // by callee
	behaviour *model.Behaviour
	exports   map[string][]flowgraph.FuncID // by name
	entered   []bool                        // by function: code outside the scope may call it
	native    bool                          // it loads NIFs, so any function may be replaced

	steps     []step  // by function, and then in order
	firstStep []int32 // by function
	// The Handler, Catch and Finally nodes, in order.
	handlers []flowgraph.NodeID
	// The nodes whose edges or effects depend on values, in order.
	sites   []flowgraph.NodeID
	rowOf   []flowgraph.ClauseID         // by variable: the row whose pattern binds it
	updates map[int32][]flowgraph.TermID // by record
}

// A step is a node at which control may leave its function or enter it.
type step struct {
	node   flowgraph.NodeID
	region region
	callee int32 // of a Call
	kind   flowgraph.Kind
	tail   bool
	dead   bool
}

// A region is the code whose exceptions go to one place. The FuncIDs number the
// unprotected parts of functions, and the numbers after them the handlers.
type region int32

func summarize(m *flowgraph.Module) *summary {
	s := &summary{
		Module: m, behaviour: model.BehaviourOf(m), models: make([]*model.Model, len(m.Callees)),
		exports: make(map[string][]flowgraph.FuncID), updates: make(map[int32][]flowgraph.TermID),
		entered: make([]bool, len(m.Funcs)), firstStep: make([]int32, len(m.Funcs)+1),
		rowOf: make([]flowgraph.ClauseID, len(m.Vars)),
	}
	for i, callee := range m.Callees {
		if callee.Local == 0 {
			s.models[i] = model.Lookup(callee.MFA)
			s.native = s.native || callee.Module == "erlang" && callee.Name == "load_nif"
		}
	}
	opaque := s.native
	for id, f := range m.Functions() {
		opaque = opaque || f.Import == 0 // a broken function may call any other
		if f.Exported {
			s.exports[f.Name] = append(s.exports[f.Name], id)
			s.entered[id] = true
		}
	}
	s.readNodes()
	s.readRows()
	if opaque {
		for id := range s.entered {
			s.entered[id] = true
		}
	}
	return s
}

func (s *summary) readNodes() {
	var steps []flowgraph.NodeID
	for id := flowgraph.NodeID(1); int(id) < len(s.Nodes); id++ {
		n := &s.Nodes[id]
		if s.Funcs[n.Func].Outside {
			if callee := s.Callee(n); callee != nil {
				s.entered[callee.Local] = true
			}
			continue
		}
		switch n.Kind {
		case flowgraph.Handler, flowgraph.Catch, flowgraph.Finally:
			s.handlers = append(s.handlers, id)
			steps = append(steps, id)
		case flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic, flowgraph.Raise, flowgraph.Receive:
			steps = append(steps, id)
		case flowgraph.Closure:
			s.entered[n.Ref] = s.escapes(n.Result) || s.escapes(s.Funcs[n.Ref].Self)
		case flowgraph.FunRef:
			local := s.Callees[n.Ref].Local
			s.entered[local] = s.entered[local] || s.escapes(n.Result)
		case flowgraph.Eval:
			if t := &s.Terms[n.Term]; t.Kind == flowgraph.Update && !n.Dead {
				s.updates[t.Ref] = append(s.updates[t.Ref], n.Term)
			}
		}
		if !n.Dead && s.isSite(n) {
			s.sites = append(s.sites, id)
		}
	}
	s.groupSteps(steps)
}

func (s *summary) groupSteps(nodes []flowgraph.NodeID) {
	for _, id := range nodes {
		s.firstStep[s.Nodes[id].Func]++
	}
	for f := range s.Funcs {
		s.firstStep[f+1] += s.firstStep[f]
	}
	s.steps = make([]step, len(nodes))
	for _, id := range slices.Backward(nodes) {
		n := &s.Nodes[id]
		s.firstStep[n.Func]--
		s.steps[s.firstStep[n.Func]] = step{id, s.regionOf(n), n.Ref, n.Kind, n.Tail, n.Dead}
	}
}

func (s *summary) readRows() {
	var row flowgraph.ClauseID
	note := func(_ flowgraph.TermID, t *flowgraph.Term) {
		if t.Kind == flowgraph.Bind {
			s.rowOf[t.Ref] = row
		}
	}
	for row = 1; int(row) < len(s.Clauses); row++ {
		for _, pattern := range s.List(s.Clauses[row].Patterns) {
			s.Walk(pattern, note)
		}
	}
}

func (s *summary) isSite(n *flowgraph.Node) bool {
	if m := s.modelOf(n); m != nil {
		return m.Loop != nil || m.Apply != nil || m.Message != nil || m.Register != nil || m.Enter != nil
	}
	return n.Kind == flowgraph.CallFun || n.Kind == flowgraph.CallDynamic
}

// modelOf is model.Of, without the lookup.
func (s *summary) modelOf(n *flowgraph.Node) *model.Model {
	if n.Kind == flowgraph.Call || n.Kind == flowgraph.Builtin || n.Kind == flowgraph.Send {
		return s.models[n.Ref]
	}
	return nil
}

func (s *summary) stepsOf(f flowgraph.FuncID) []step { return s.steps[s.firstStep[f]:s.firstStep[f+1]] }

// stepsIn returns a run of steps that has all those of a region.
func (s *summary) stepsIn(r region) []step {
	handler, ok := s.handlerOf(r)
	if !ok {
		return s.stepsOf(flowgraph.FuncID(r))
	}
	n := &s.Nodes[handler]
	steps := s.stepsOf(n.Func)
	position := func(id flowgraph.NodeID) int {
		i, _ := slices.BinarySearchFunc(steps, id, func(st step, id flowgraph.NodeID) int { return cmp.Compare(st.node, id) })
		return i
	}
	return steps[position(n.Partner):position(handler)]
}

func (s *summary) regions() int { return len(s.Funcs) + len(s.handlers) }

// regionOf returns the region in which a node lies.
func (s *summary) regionOf(n *flowgraph.Node) region {
	if n.Handler == 0 {
		return region(n.Func)
	}
	return s.protectedBy(n.Handler)
}

func (s *summary) protectedBy(handler flowgraph.NodeID) region {
	i, _ := slices.BinarySearch(s.handlers, handler)
	return region(len(s.Funcs) + i)
}

func (s *summary) handlerOf(r region) (flowgraph.NodeID, bool) {
	if int(r) < len(s.Funcs) {
		return 0, false
	}
	return s.handlers[int(r)-len(s.Funcs)], true
}
