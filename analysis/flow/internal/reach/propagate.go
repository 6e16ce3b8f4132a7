package reach

import (
	"context"
	"errors"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// ErrBudget says that the sets grew past the budget.
var ErrBudget = errors.New("the sets of tokens exceed the budget")

// A word that is read costs less than one that is kept, by this factor.
const readsPerWord = 8

// What an added arc costs, with room to grow.
const wordsPerArc = 2

// To collapse the cycles again pays once this many words have been read for each arc.
const readsPerCollapse = 8

// A Propagation is tokens on their way through a network.
type Propagation struct {
	// Admit returns the tokens of a word that pass a filter.
	Admit func(Filter, Word) Word
	// Gained hears of the tokens that reach Watched[i], each at least once. It may add nodes and arcs.
	Watched []Node
	Gained  func(i int, tokens Set)

	network   *Network
	component []Node   // the network's, which outlasts it
	watchers  *Network // from components to indexes in Watched
	sets      []Set    // by component

	arena
	waiting  []int32 // of each component, the last delta, or 0
	deltas   []delta
	reusable int32 // the first of the deltas that have been read
	pending  *bitset.BitSet

	reads                 int // words, ever
	collapsedAt, arcsThen int // the reads and the arcs at the last collapse
}

// A delta is tokens that wait to enter a component.
type delta struct {
	tokens Set
	filter Filter
	next   int32
}

// Propagate collapses the network's cycles and prepares for tokens below the given bound.
func (n *Network) Propagate(tokens int) *Propagation {
	p := &Propagation{network: n, deltas: make([]delta, 1), arena: arena{dense: make([]uint64, tokens/64+1)}}
	p.collapse()
	return p
}

// collapse finds the components anew. One that has grown starts again, with its parts' tokens as deltas.
func (p *Propagation) collapse() {
	sets := p.sets
	waiting := p.waiting
	now := p.network.condense()
	count := len(p.network.first)
	p.component = p.network.component
	p.pending = bitset.New(uint(count))
	p.sets = make([]Set, count, count*9/8)
	p.waiting = make([]int32, count, count*9/8)
	p.collapsedAt = p.reads
	p.arcsThen = len(p.network.arcs)
	if sets == nil {
		return
	}
	parts := make([]int32, count)
	for _, c := range now {
		parts[c]++
	}
	for was, c := range now {
		if parts[c] == 1 {
			p.sets[c] = sets[was]
		} else {
			p.enqueue(c, slices.Clip(sets[was]), 0)
		}
		for i := waiting[was]; i != 0; {
			next := p.deltas[i].next
			p.attach(c, i)
			i = next
		}
	}
	p.findWatchers()
}

func (p *Propagation) findWatchers() {
	if len(p.Watched) == 0 {
		return
	}
	p.watchers = NewNetwork(len(p.sets), len(p.Watched))
	for i, v := range p.Watched {
		p.watchers.AddArc(p.component[v], Node(i), 0)
	}
}

// Components returns the number of components.
func (p *Propagation) Components() int { return len(p.sets) }

// Component returns the component of a node.
func (p *Propagation) Component(v Node) Node { return p.component[v] }

// At returns the tokens that have reached a node.
func (p *Propagation) At(v Node) Set { return p.sets[p.component[v]] }

// Seed puts the tokens from start up to end into a component.
func (p *Propagation) Seed(component Node, start, end Token) {
	set := p.reserve(int(end-start)/64 + 2)
	for start < end {
		n := min(end-start, 64-start&63)
		set = append(set, Word{int32(start >> 6), (1<<n - 1) << (start & 63)})
		start += n
	}
	p.enqueue(component, p.keep(set), 0)
}

// AddNode adds a node to the network.
func (p *Propagation) AddNode() Node {
	n := p.network
	n.component = append(withRoom(n.component), Node(len(n.first)))
	n.first = append(withRoom(n.first), 0)
	p.component = n.component
	p.sets = append(p.sets, nil)
	p.waiting = append(p.waiting, 0)
	return Node(len(n.component) - 1)
}

// AddArc adds an arc without a filter to the network.
func (p *Propagation) AddArc(from, to Node) {
	if x, y := p.component[from], p.component[to]; x != y {
		p.network.AddArc(x, y, 0)
		p.sets[x] = slices.Clip(p.sets[x])
		p.enqueue(y, p.sets[x], 0)
		p.made += wordsPerArc
	}
}

func (p *Propagation) enqueue(component Node, tokens Set, filter Filter) {
	if len(tokens) == 0 {
		return
	}
	i := p.reusable
	if i == 0 {
		i = int32(len(p.deltas))
		p.deltas = append(withRoom(p.deltas), delta{})
	}
	p.reusable = p.deltas[i].next
	p.deltas[i] = delta{tokens: tokens, filter: filter}
	p.attach(component, i)
}

func (p *Propagation) attach(component Node, i int32) {
	p.deltas[i].next = p.waiting[component]
	p.waiting[component] = i
	p.pending.Set(uint(component))
}

// Run moves the tokens until none can go further. The budget is in words of memory,
// and reading counts towards it too. After ErrBudget, At tells how far the tokens came.
func (p *Propagation) Run(ctx context.Context, budget int) error {
	p.findWatchers()
	for visits := 0; p.pending.Any(); {
		if arcs := len(p.network.arcs); arcs > p.arcsThen && p.reads-p.collapsedAt > readsPerCollapse*arcs {
			p.collapse()
		}
		for c, ok := p.pending.NextSet(0); ok; c, ok = p.pending.NextSet(c + 1) {
			if p.made+p.reads/readsPerWord > budget {
				return ErrBudget
			}
			visits++
			if visits%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			p.pending.Clear(c)
			p.visit(Node(c))
		}
	}
	*p = Propagation{component: p.component, sets: p.sets}
	return nil
}

func (p *Propagation) visit(c Node) {
	gained := p.drain(c)
	if len(gained) == 0 {
		return
	}
	p.sets[c] = p.extend(p.sets[c], gained)
	for i := p.network.first[c]; i != 0; i = p.network.arcs[i].next {
		a := p.network.arcs[i]
		p.enqueue(a.to, gained, a.filter)
	}
	if w := p.watchers; w != nil && int(c) < len(w.first) {
		for i := w.first[c]; i != 0; i = w.arcs[i].next {
			p.Gained(int(w.arcs[i].to), gained)
		}
	}
}

// drain reads a component's deltas, and returns the tokens that are new to it.
func (p *Propagation) drain(c Node) Set {
	i := p.waiting[c]
	p.waiting[c] = 0
	if d := &p.deltas[i]; d.next == 0 && d.filter == 0 && len(p.sets[c]) == 0 {
		d.next = p.reusable
		p.reusable = i
		return d.tokens
	}
	for i != 0 {
		d := p.deltas[i]
		for _, w := range d.tokens {
			if d.filter != 0 {
				w = p.Admit(d.filter, w)
			}
			if w.Bits != 0 {
				p.add(w)
			}
		}
		p.reads += len(d.tokens)
		p.deltas[i].next = p.reusable
		p.reusable = i
		i = d.next
	}
	p.reads += len(p.sets[c])
	return p.take(p.sets[c])
}
