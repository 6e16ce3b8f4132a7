package cfa

import (
	"cmp"
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// moduleFacts is what the solver needs of a module, apart from any program. It is immutable.
type moduleFacts struct {
	*flowgraph.Module

	models    []*model.Model // by callee
	behaviour *model.Behaviour
	exports   map[string][]flowgraph.FuncID // by name
	exposed   []bool                        // by function: code outside the scope may call it
	loadsNIFs bool                          // so any function may be replaced

	transfers     []transfer // by function, and then in order
	firstTransfer []int32    // by function
	// The Handler, Catch and Finally nodes, in order.
	handlers []flowgraph.NodeID
	// The nodes whose edges or effects depend on values, in order.
	sites   []flowgraph.NodeID
	rowOf   []flowgraph.ClauseID         // by variable: the row whose pattern binds it
	updates map[int32][]flowgraph.TermID // by record
}

// A transfer is a node at which control may leave its function or enter it.
type transfer struct {
	node   flowgraph.NodeID
	region region
	callee int32 // of a Call
	kind   flowgraph.Kind
	tail   bool
	dead   bool
}

// A region is the code whose exceptions go to one handler, or out of one function.
// The FuncIDs number the unprotected parts of functions, and the numbers after them the handlers.
type region int32

func readModule(m *flowgraph.Module) *moduleFacts {
	facts := &moduleFacts{
		Module: m, behaviour: model.BehaviourOf(m), models: make([]*model.Model, len(m.Callees)),
		exports: make(map[string][]flowgraph.FuncID), updates: make(map[int32][]flowgraph.TermID),
		exposed: make([]bool, len(m.Funcs)), firstTransfer: make([]int32, len(m.Funcs)+1),
		rowOf: make([]flowgraph.ClauseID, len(m.Vars)),
	}
	for i, callee := range m.Callees {
		if callee.Local == 0 {
			facts.models[i] = model.Lookup(callee.MFA)
			facts.loadsNIFs = facts.loadsNIFs || callee.Module == "erlang" && callee.Name == "load_nif"
		}
	}
	callsAnything := facts.loadsNIFs
	for id, f := range m.Functions() {
		callsAnything = callsAnything || f.Import == 0 // a broken function may call any other
		if f.Exported {
			facts.exports[f.Name] = append(facts.exports[f.Name], id)
			facts.exposed[id] = true
		}
	}
	facts.readNodes()
	facts.readRows()
	if callsAnything {
		for id := range facts.exposed {
			facts.exposed[id] = true
		}
	}
	return facts
}

func (facts *moduleFacts) readNodes() {
	var transfers []flowgraph.NodeID
	for id := flowgraph.NodeID(1); int(id) < len(facts.Nodes); id++ {
		n := &facts.Nodes[id]
		if facts.Funcs[n.Func].Outside {
			if callee := facts.Callee(n); callee != nil {
				facts.exposed[callee.Local] = true
			}
			continue
		}
		switch n.Kind {
		case flowgraph.Handler, flowgraph.Catch, flowgraph.Finally:
			facts.handlers = append(facts.handlers, id)
			transfers = append(transfers, id)
		case flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic, flowgraph.Raise, flowgraph.Receive:
			transfers = append(transfers, id)
		case flowgraph.Closure:
			facts.exposed[n.Ref] = facts.escapes(n.Result) || facts.escapes(facts.Funcs[n.Ref].Self)
		case flowgraph.FunRef:
			local := facts.Callees[n.Ref].Local
			facts.exposed[local] = facts.exposed[local] || facts.escapes(n.Result)
		case flowgraph.Eval:
			if t := &facts.Terms[n.Term]; t.Kind == flowgraph.Update && !n.Dead {
				facts.updates[t.Ref] = append(facts.updates[t.Ref], n.Term)
			}
		}
		if !n.Dead && facts.isSite(n) {
			facts.sites = append(facts.sites, id)
		}
	}
	facts.groupTransfers(transfers)
}

func (facts *moduleFacts) groupTransfers(nodes []flowgraph.NodeID) {
	for _, id := range nodes {
		facts.firstTransfer[facts.Nodes[id].Func]++
	}
	for f := range facts.Funcs {
		facts.firstTransfer[f+1] += facts.firstTransfer[f]
	}
	facts.transfers = make([]transfer, len(nodes))
	for _, id := range slices.Backward(nodes) {
		n := &facts.Nodes[id]
		facts.firstTransfer[n.Func]--
		facts.transfers[facts.firstTransfer[n.Func]] = transfer{id, facts.regionOf(n), n.Ref, n.Kind, n.Tail, n.Dead}
	}
}

func (facts *moduleFacts) readRows() {
	var row flowgraph.ClauseID
	note := func(_ flowgraph.TermID, t *flowgraph.Term) {
		if t.Kind == flowgraph.Bind {
			facts.rowOf[t.Ref] = row
		}
	}
	for row = 1; int(row) < len(facts.Clauses); row++ {
		for _, pattern := range facts.List(facts.Clauses[row].Patterns) {
			facts.Walk(pattern, note)
		}
	}
}

func (facts *moduleFacts) isSite(n *flowgraph.Node) bool {
	if m := facts.modelOf(n); m != nil {
		return m.Loop != nil || m.Apply != nil || m.Message != nil || m.Register != nil || m.Enter != nil
	}
	return n.Kind == flowgraph.CallFun || n.Kind == flowgraph.CallDynamic
}

// modelOf is model.Of, without the lookup.
func (facts *moduleFacts) modelOf(n *flowgraph.Node) *model.Model {
	if n.Kind == flowgraph.Call || n.Kind == flowgraph.Builtin || n.Kind == flowgraph.Send {
		return facts.models[n.Ref]
	}
	return nil
}

func (facts *moduleFacts) transfersOf(f flowgraph.FuncID) []transfer {
	return facts.transfers[facts.firstTransfer[f]:facts.firstTransfer[f+1]]
}

// transfersIn returns a run of transfers that has all those of a region.
func (facts *moduleFacts) transfersIn(r region) []transfer {
	handler, ok := facts.handlerOf(r)
	if !ok {
		return facts.transfersOf(flowgraph.FuncID(r))
	}
	n := &facts.Nodes[handler]
	transfers := facts.transfersOf(n.Func)
	position := func(id flowgraph.NodeID) int {
		i, _ := slices.BinarySearchFunc(transfers, id, func(tr transfer, id flowgraph.NodeID) int { return cmp.Compare(tr.node, id) })
		return i
	}
	return transfers[position(n.Partner):position(handler)]
}

func (facts *moduleFacts) regions() int { return len(facts.Funcs) + len(facts.handlers) }

// regionOf returns the region in which a node lies.
func (facts *moduleFacts) regionOf(n *flowgraph.Node) region {
	if n.Handler == 0 {
		return region(n.Func)
	}
	return facts.protectedBy(n.Handler)
}

func (facts *moduleFacts) protectedBy(handler flowgraph.NodeID) region {
	i, _ := slices.BinarySearch(facts.handlers, handler)
	return region(len(facts.Funcs) + i)
}

func (facts *moduleFacts) handlerOf(r region) (flowgraph.NodeID, bool) {
	if int(r) < len(facts.Funcs) {
		return 0, false
	}
	return facts.handlers[int(r)-len(facts.Funcs)], true
}
