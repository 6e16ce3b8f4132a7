package cfa

import (
	"context"
	"iter"
	"math/bits"
	"slices"

	"erlflow/cfa/shape"
	"erlflow/flowgraph"
	"erlflow/internal/parallel"
)

// A raise is a Raise node with the shapes of its exception.
type raise struct {
	node    Node
	classes []shape.ID
	reasons []shape.ID
	asked   *query // until the solver is done, if the text does not show the reason
}

// askReasons notes the raises of a module.
func (s *solver) askReasons(m *module) {
	start := len(s.raises)
	for _, tr := range m.transfers {
		if tr.kind != flowgraph.Raise || tr.dead {
			continue
		}
		class, reason := m.Raised(&m.Nodes[tr.node])
		r := raise{node: Node{Module: m.id, ID: tr.node}, classes: s.classes}
		if i := slices.Index(classNames[:], class); i >= 0 {
			r.classes = s.classes[i : i+1]
		}
		if known := s.reader(m).Value(reason); s.shapes.Kinds(known) != shape.AllKinds {
			r.reasons = []shape.ID{known}
		} else {
			r.asked = s.ask(s.term(m, reason), shapesOnly, 0)
		}
		s.raises = append(s.raises, r)
	}
	slices.SortFunc(s.raises[start:], func(a, b raise) int { return flowgraph.CompareRefs(a.node, b.node) })
}

// rowsAt returns the rows of a handler that can take the exception, and whether it may pass on.
func (r *raise) rowsAt(m *linkedModule, handler flowgraph.NodeID) (rows Rows, passes bool) {
	if m.Nodes[handler].Kind == flowgraph.Catch {
		return AllRows, false
	}
	matrix := m.matrices[handler]
	for _, class := range r.classes {
		for _, reason := range r.reasons {
			more, sure := matchRows(matrix, class, reason, shape.Any)
			rows |= more
			passes = passes || !sure
		}
	}
	return rows, passes
}

// throws are the throw edges. An error in a common function can land in most
// handlers of a release, so raises are unwound and stored 64 at a time, one bit
// each. Neighbours in the text have much the same callers.
type throws struct {
	*linked
	raises  []raise // in order
	batches []batch
}

const batchSize = 64

type batch struct {
	landings []landing // in order
	leaves   uint64    // the raises that may get to code outside the scope
}

// A landing is the raises of a batch that one handler may take.
type landing struct {
	handler Node
	raises  uint64
}

// An unwinding is the graph along which exceptions go, over the regions of a program.
type unwinding struct {
	handlers []Node    // by region; zero for a function
	outer    [][]int32 // the regions from which a function is called, or that around a handler
	exposed  []bool    // the function may be called by code outside the scope
}

// findThrows follows each raise outwards through the finished call graph (rule 14).
func (s *solver) findThrows(ctx context.Context) (*throws, error) {
	t := &throws{linked: s.linked, raises: s.raises, batches: make([]batch, (len(s.raises)+batchSize-1)/batchSize)}
	for i := range t.raises {
		if r := &t.raises[i]; r.asked != nil {
			r.reasons = s.shapesIn(r.asked)
			r.asked = nil
		}
	}
	graph := s.unwinding()
	return t, parallel.PerCore(ctx, len(t.batches), func() parallel.Job {
		u := &unwinder{throws: t, unwinding: graph, progress: make([]progress, s.regions)}
		return func(_ context.Context, batch int) error {
			u.unwind(batch)
			return nil
		}
	})
}

func (s *solver) unwinding() *unwinding {
	g := &unwinding{make([]Node, s.regions), make([][]int32, s.regions), make([]bool, s.regions)}
	all := make([]int32, 0, len(s.calls))
	for _, m := range s.linkedModules {
		for f := range flowgraph.FuncID(len(m.Funcs)) {
			start := len(all)
			i := m.base + int32(f)
			for _, c := range s.callersOf(Func{Module: m.id, ID: f}) {
				from := s.linkedModules[c.module]
				if _, ok := from.runs(&from.transfers[c.transfer]); ok {
					all = append(all, from.base+int32(from.transfers[c.transfer].region))
				}
			}
			all = all[:start+len(slices.Compact(all[start:]))]
			g.outer[i] = slices.Clip(all[start:])
			g.exposed[i] = s.functions[i].exposed
		}
		for _, id := range m.handlers {
			i := m.base + int32(m.protectedBy(id))
			g.handlers[i] = Node{Module: m.id, ID: id}
			g.outer[i] = []int32{m.base + int32(m.regionOf(&m.Nodes[id]))}
		}
	}
	for i := range s.exceptions {
		for _, f := range s.exceptions[i].callees {
			g.outer[s.index(f)] = append(g.outer[s.index(f)], int32(i))
		}
	}
	for _, f := range s.calledRemotely {
		g.exposed[s.index(f)] = true
	}
	return g
}

// An unwinder unwinds one batch after another.
type unwinder struct {
	*throws
	*unwinding
	progress []progress // by region
	queue    []int32    // it keeps all that was ever in it, to clear the progress
}

// progress is how far the raises of a batch have come in one region.
type progress struct {
	reached uint64
	waiting uint64 // those that have yet to go on from here
	landed  uint64 // those that its handler may take
}

func (u *unwinder) unwind(index int) {
	raises := u.raisesOf(index)
	b := &u.batches[index]
	for i := range raises {
		m := u.linkedModules[raises[i].node.Module]
		u.reach(m.base+int32(m.regionOf(&m.Nodes[raises[i].node.ID])), 1<<i)
	}
	for next := 0; next < len(u.queue); next++ { //nolint:intrange // the queue grows
		r := u.queue[next]
		arrived := u.progress[r].waiting
		u.progress[r].waiting = 0
		if u.handlers[r].ID != 0 {
			arrived = u.handle(r, raises, arrived)
		} else if u.exposed[r] {
			b.leaves |= arrived
		}
		for _, outer := range u.outer[r] {
			u.reach(outer, arrived)
		}
	}
	for _, r := range u.queue {
		if landed := u.progress[r].landed; landed != 0 {
			b.landings = append(b.landings, landing{u.handlers[r], landed})
		}
		u.progress[r] = progress{}
	}
	u.queue = u.queue[:0]
	slices.SortFunc(b.landings, func(a, b landing) int { return flowgraph.CompareRefs(a.handler, b.handler) })
}

func (u *unwinder) reach(r int32, raises uint64) {
	p := &u.progress[r]
	raises &^= p.reached
	if raises == 0 {
		return
	}
	if p.waiting == 0 {
		u.queue = append(u.queue, r)
	}
	p.reached |= raises
	p.waiting |= raises
}

// handle lands exceptions in the handler of a region, and returns those that may pass on.
func (u *unwinder) handle(r int32, raises []raise, arrived uint64) (passed uint64) {
	handler := u.handlers[r]
	m := u.linkedModules[handler.Module]
	switch m.Nodes[handler.ID].Kind {
	case flowgraph.Finally:
		return arrived
	case flowgraph.Catch:
		u.progress[r].landed |= arrived
		return 0
	}
	for i := range setBits(arrived) {
		rows, passes := raises[i].rowsAt(m, handler.ID)
		if rows != 0 {
			u.progress[r].landed |= 1 << i
		}
		if passes {
			passed |= 1 << i
		}
	}
	return passed
}

func setBits(word uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for word != 0 && yield(bits.TrailingZeros64(word)) {
			word &= word - 1
		}
	}
}

func (t *throws) raisesOf(batch int) []raise {
	return t.raises[batch*batchSize : min((batch+1)*batchSize, len(t.raises))]
}

// find returns the position of a Raise, with its batch and its bit there. The bit is 0 if the node has no edges.
func (t *throws) find(node Node) (i int, b *batch, bit uint64) {
	i, ok := slices.BinarySearchFunc(t.raises, node, func(r raise, node Node) int { return flowgraph.CompareRefs(r.node, node) })
	if !ok {
		return 0, &batch{}, 0
	}
	return i, &t.batches[i/batchSize], 1 << (i % batchSize)
}

// at returns the raises that land in a handler.
func (b *batch) at(handler Node) uint64 {
	i, ok := slices.BinarySearchFunc(b.landings, handler, func(l landing, handler Node) int { return flowgraph.CompareRefs(l.handler, handler) })
	if !ok {
		return 0
	}
	return b.landings[i].raises
}

func (t *throws) edge(r *raise, handler Node) Edge {
	rows, _ := r.rowsAt(t.linkedModules[handler.Module], handler.ID)
	return Edge{From: r.node, To: handler, Rows: rows, Via: Raise}
}

func (t *throws) from(node Node, yield func(Edge) bool) {
	i, b, bit := t.find(node)
	for _, l := range b.landings {
		if l.raises&bit != 0 && !yield(t.edge(&t.raises[i], l.handler)) {
			return
		}
	}
}

func (t *throws) to(handler Node, yield func(Edge) bool) {
	for index := range t.batches {
		for i := range setBits(t.batches[index].at(handler)) {
			if !yield(t.edge(&t.raisesOf(index)[i], handler)) {
				return
			}
		}
	}
}

func (t *throws) count() int {
	n := 0
	for _, b := range t.batches {
		for _, l := range b.landings {
			n += bits.OnesCount64(l.raises)
		}
	}
	return n
}
