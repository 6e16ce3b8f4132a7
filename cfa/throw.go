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

// A raise is a Raise node with the forms of its exception.
type raise struct {
	node    Node
	classes []shape.ID
	reasons []shape.ID
	asked   *cell // until the solver is done, if the text does not show the reason
}

// askReasons notes the raises of a module.
func (s *solver) askReasons(m *module) {
	start := len(s.raises)
	for _, st := range m.steps {
		if st.kind != flowgraph.Raise || st.dead {
			continue
		}
		class, reason := m.Raised(&m.Nodes[st.node])
		r := raise{node: Node{Module: m.id, ID: st.node}, classes: s.classes}
		if i := slices.Index(classNames[:], class); i >= 0 {
			r.classes = s.classes[i : i+1]
		}
		if form := s.reader(m).Value(reason); s.shapes.Kinds(form) != shape.AllKinds {
			r.reasons = []shape.ID{form}
		} else {
			r.asked = s.ask(s.term(m, reason), forms, 0)
		}
		s.raises = append(s.raises, r)
	}
	slices.SortFunc(s.raises[start:], func(a, b raise) int { return flowgraph.CompareRefs(a.node, b.node) })
}

// meet returns the rows of a handler that can take the exception, and whether it may pass on.
func (r *raise) meet(u *unit, handler flowgraph.NodeID) (rows Rows, passes bool) {
	if u.Nodes[handler].Kind == flowgraph.Catch {
		return AllRows, false
	}
	matrix := u.matrices[handler]
	for _, class := range r.classes {
		for _, reason := range r.reasons {
			more, sure := matchRows(matrix, class, reason, shape.Any)
			rows, passes = rows|more, passes || !sure
		}
	}
	return rows, passes
}

// throws are the throw edges. An error in a common function can land in most
// handlers of a release, so raises are traced and stored 64 at a time, one bit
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

func (s *solver) traceThrows(ctx context.Context) (*throws, error) {
	t := &throws{linked: s.linked, raises: s.raises, batches: make([]batch, (len(s.raises)+batchSize-1)/batchSize)}
	for i := range t.raises {
		if r := &t.raises[i]; r.asked != nil {
			r.reasons, r.asked = s.shapesIn(r.asked), nil
		}
	}
	graph := s.unwinding()
	return t, parallel.PerCore(ctx, len(t.batches), func() parallel.Job {
		tr := &tracer{throws: t, unwinding: graph, marks: make([]mark, s.regions)}
		return func(_ context.Context, batch int) error {
			tr.trace(batch)
			return nil
		}
	})
}

func (s *solver) unwinding() *unwinding {
	g := &unwinding{make([]Node, s.regions), make([][]int32, s.regions), make([]bool, s.regions)}
	all := make([]int32, 0, len(s.calls))
	for _, u := range s.units {
		for f := range flowgraph.FuncID(len(u.Funcs)) {
			start, i := len(all), u.base+int32(f)
			for _, c := range s.callersOf(Func{Module: u.id, ID: f}) {
				from := s.units[c.module]
				if _, ok := from.runs(&from.steps[c.step]); ok {
					all = append(all, from.base+int32(from.steps[c.step].region))
				}
			}
			all = all[:start+len(slices.Compact(all[start:]))]
			g.outer[i], g.exposed[i] = slices.Clip(all[start:]), s.functions[i].entered
		}
		for _, id := range u.handlers {
			i := u.base + int32(u.protectedBy(id))
			g.handlers[i], g.outer[i] = Node{Module: u.id, ID: id}, []int32{u.base + int32(u.regionOf(&u.Nodes[id]))}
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

// A tracer traces one batch after another.
type tracer struct {
	*throws
	*unwinding
	marks []mark  // by region
	queue []int32 // it keeps all that was ever in it, to clear the marks
}

type mark struct{ reached, waiting, landed uint64 }

func (t *tracer) trace(index int) {
	raises, b := t.raisesOf(index), &t.batches[index]
	for i := range raises {
		u := t.units[raises[i].node.Module]
		t.reach(u.base+int32(u.regionOf(&u.Nodes[raises[i].node.ID])), 1<<i)
	}
	for next := 0; next < len(t.queue); next++ { //nolint:intrange // the queue grows
		r := t.queue[next]
		arrived := t.marks[r].waiting
		t.marks[r].waiting = 0
		if t.handlers[r].ID != 0 {
			arrived = t.handle(r, raises, arrived)
		} else if t.exposed[r] {
			b.leaves |= arrived
		}
		for _, outer := range t.outer[r] {
			t.reach(outer, arrived)
		}
	}
	for _, r := range t.queue {
		if landed := t.marks[r].landed; landed != 0 {
			b.landings = append(b.landings, landing{t.handlers[r], landed})
		}
		t.marks[r] = mark{}
	}
	t.queue = t.queue[:0]
	slices.SortFunc(b.landings, func(a, b landing) int { return flowgraph.CompareRefs(a.handler, b.handler) })
}

func (t *tracer) reach(r int32, raises uint64) {
	m := &t.marks[r]
	if raises &^= m.reached; raises == 0 {
		return
	}
	if m.waiting == 0 {
		t.queue = append(t.queue, r)
	}
	m.reached, m.waiting = m.reached|raises, m.waiting|raises
}

// handle lands exceptions in the handler of a region, and returns those that may pass on.
func (t *tracer) handle(r int32, raises []raise, arrived uint64) (passed uint64) {
	handler := t.handlers[r]
	u := t.units[handler.Module]
	switch u.Nodes[handler.ID].Kind {
	case flowgraph.Finally:
		return arrived
	case flowgraph.Catch:
		t.marks[r].landed |= arrived
		return 0
	}
	for i := range setBits(arrived) {
		rows, passes := raises[i].meet(u, handler.ID)
		if rows != 0 {
			t.marks[r].landed |= 1 << i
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
	rows, _ := r.meet(t.units[handler.Module], handler.ID)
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
