package draw

import (
	"iter"
	"strconv"
	"strings"

	"erlflow/flowgraph"
)

// A folding says which nodes and rows of a named function are drawn, and what
// stands for the others.
//
// Nodes are shown breadth first from the entry, and from each place that is to
// be revealed. A hidden node belongs to the fold of its parent in a spanning
// tree of the function, so each fold has one way in.
type folding struct {
	m        *flowgraph.Module
	nodes    flowgraph.Range[flowgraph.NodeID]
	limits   Limits
	states   []foldState
	wanted   map[flowgraph.ClauseID]bool               // rows to show beyond a node's first
	rowFolds map[flowgraph.ClauseID]flowgraph.ClauseID // of each hidden row, the first of its run
}

// A foldState is what a folding knows of one node.
type foldState struct {
	entry flowgraph.Edge // from its parent in the spanning tree
	shown bool
	fold  flowgraph.NodeID   // the first node of the fold that hides it, or
	row   flowgraph.ClauseID // the hidden row behind which it lies
	hides int                // for the first node of a fold, its size
}

func (f *folding) at(id flowgraph.NodeID) *foldState { return &f.states[id-f.nodes.Start] }

func fold(m *flowgraph.Module, id flowgraph.FuncID, limits Limits, reveal []string) *folding {
	fn := &m.Funcs[id]
	f := &folding{
		m: m, nodes: fn.Nodes, limits: limits, states: make([]foldState, fn.Nodes.Len()),
		wanted: map[flowgraph.ClauseID]bool{}, rowFolds: map[flowgraph.ClauseID]flowgraph.ClauseID{},
	}
	order := f.span()
	var seeds []flowgraph.NodeID
	for _, text := range reveal {
		if rest, ok := strings.CutPrefix(text, m.MFA(id).String()+"#"); ok {
			seeds = append(seeds, f.want(rest)...)
		}
	}
	f.show(fn.Import, limits.Function)
	f.at(fn.Return).shown = true
	for _, seed := range seeds {
		f.show(seed, limits.Function/max(3, len(seeds)/2))
	}
	for _, node := range order {
		f.settle(node)
	}
	return f
}

// successors yields a node's neighborhood edges, and one from a Closure into its fun.
func successors(m *flowgraph.Module, id flowgraph.NodeID) iter.Seq[flowgraph.Edge] {
	return func(yield func(flowgraph.Edge) bool) {
		for edge := range m.Edges(id) {
			if !yield(edge) {
				return
			}
		}
		if n := &m.Nodes[id]; n.Kind == flowgraph.Closure {
			yield(flowgraph.Edge{From: id, To: m.Funcs[n.Ref].Import})
		}
	}
}

// span finds the spanning tree, and returns the nodes with parents first. Dead code adds roots.
func (f *folding) span() []flowgraph.NodeID {
	var order []flowgraph.NodeID
	next := 0
	for root := range f.nodes.All() {
		if f.at(root).entry.To == 0 {
			f.at(root).entry.To = root
			order = append(order, root)
		}
		for ; next < len(order); next++ {
			for edge := range successors(f.m, order[next]) {
				if p := f.at(edge.To); p.entry.To == 0 {
					p.entry = edge
					order = append(order, edge.To)
				}
			}
		}
	}
	return order
}

// want opens the rows on the way to a node or a row, given as "5", "5.2" or
// their folds, and returns the nodes from which to show more.
func (f *folding) want(text string) []flowgraph.NodeID {
	text, isFold := strings.CutSuffix(text, "+")
	nodeText, rowText, _ := strings.Cut(text, ".")
	index, _ := strconv.Atoi(nodeText)
	if index < 1 || index > f.nodes.Len() {
		return nil
	}
	id := f.nodes.Start + flowgraph.NodeID(index-1)
	for at := id; at != 0; at = f.at(at).entry.From {
		f.wanted[f.at(at).entry.Row] = true
	}
	seeds := []flowgraph.NodeID{id}
	rows := f.m.Nodes[id].Rows
	first, _ := strconv.Atoi(rowText)
	last := first
	if isFold {
		last += f.limits.Rows - 1
	}
	for i := first; i >= 1 && i <= min(last, rows.Len()); i++ {
		row := rows.Start + flowgraph.ClauseID(i-1)
		f.wanted[row] = true
		seeds = append(seeds, f.m.Clauses[row].Body)
	}
	return seeds
}

func (f *folding) rowShown(row flowgraph.ClauseID) bool {
	rows := f.m.Nodes[f.m.Clauses[row].Node].Rows
	return f.wanted[row] || int(row-rows.Start) < f.limits.Rows || rows.Len() == f.limits.Rows+1
}

// show shows up to budget hidden nodes, those nearest to start first.
func (f *folding) show(start flowgraph.NodeID, budget int) {
	budget = max(budget, 1)
	for queue := []flowgraph.NodeID{start}; len(queue) > 0 && budget > 0; queue = queue[1:] {
		if p := f.at(queue[0]); !p.shown {
			p.shown = true
			budget--
			for edge := range successors(f.m, queue[0]) {
				if edge.Row == 0 || f.rowShown(edge.Row) {
					queue = append(queue, edge.To)
				}
			}
		}
	}
}

// settle finds what stands for a node and its rows, once its parent is settled.
func (f *folding) settle(id flowgraph.NodeID) {
	p := f.at(id)
	n := &f.m.Nodes[id]
	parent := &foldState{shown: true}
	if p.entry.From != 0 {
		parent = f.at(p.entry.From)
	}
	switch {
	case p.shown:
	case !parent.shown:
		p.fold = parent.fold
		p.row = parent.row
	case f.rowFolds[p.entry.Row] != 0:
		p.row = p.entry.Row
	case n.Rows.Len() == 0 && n.Kind != flowgraph.Closure && (n.Tail || n.Next == 0 || f.at(n.Next).shown):
		p.shown = true // a fold of one step would save nothing
	default:
		p.fold = id
	}
	if p.fold != 0 {
		f.at(p.fold).hides++
	}
	if !p.shown {
		return
	}
	var run flowgraph.ClauseID
	for row := range n.Rows.All() {
		if f.rowShown(row) {
			run = 0
			continue
		}
		if run == 0 {
			run = row
		}
		f.rowFolds[row] = run
	}
}

// standIn returns the ID of a node, or of the fold that hides it.
func (f *folding) standIn(id flowgraph.NodeID) string {
	switch p := f.at(id); {
	case p.shown:
		return NodeID(f.m, id)
	case p.row != 0:
		return f.rowStandIn(p.row)
	default:
		return NodeID(f.m, p.fold) + "+"
	}
}

// rowStandIn returns the ID of a shown node's row, or of the fold that hides it.
func (f *folding) rowStandIn(row flowgraph.ClauseID) string {
	if first := f.rowFolds[row]; first != 0 {
		return RowID(f.m, first) + "+"
	}
	return RowID(f.m, row)
}
