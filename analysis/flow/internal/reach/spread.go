package reach

import (
	"context"
	"errors"

	"github.com/bits-and-blooms/bitset"
)

// ErrBudget says that the sets grew past the budget.
var ErrBudget = errors.New("the sets of tokens exceed the budget")

// A word that is read costs less than one that is kept, by this factor.
const readsPerWord = 64

// A Spread is tokens on their way through a network.
type Spread struct {
	// Admit returns the tokens of a word that pass a filter.
	Admit func(Filter, Word) Word
	// Gained, if set, hears of the tokens that are new in a component. It may add nodes and arcs.
	Gained func(component Node, tokens Set)

	network   *Network
	component []Node
	condensed *Network
	sets      []Set // by component

	arena
	inbox   []int32 // of each component, the last letter, or 0
	letters []letter
	spare   int32 // the first of the letters that have been read
	pending *bitset.BitSet
	reads   int
}

// A letter is tokens that wait to enter a component.
type letter struct {
	tokens Set
	filter Filter
	next   int32
}

// Spread collapses the network's cycles and prepares for tokens below the given bound.
func (n *Network) Spread(tokens int) *Spread {
	component, count := n.Components()
	s := &Spread{
		network: n, component: component, condensed: NewNetwork(count, len(n.arcs)),
		sets: make([]Set, count), inbox: make([]int32, count), letters: make([]letter, 1), pending: bitset.New(uint(count)),
		arena: arena{dense: make([]uint64, tokens/64+1)},
	}
	for v, first := range n.first {
		for i := first; i != 0; i = n.arcs[i].next {
			if a := n.arcs[i]; component[v] != component[a.to] {
				s.condensed.AddArc(component[v], component[a.to], a.filter)
			}
		}
	}
	return s
}

// Components returns the number of components.
func (s *Spread) Components() int { return len(s.sets) }

// Component returns the component of a node.
func (s *Spread) Component(v Node) Node { return s.component[v] }

// At returns the tokens that have reached a node.
func (s *Spread) At(v Node) Set { return s.sets[s.component[v]] }

// Seed puts the tokens from start up to end into a component.
func (s *Spread) Seed(component Node, start, end Token) {
	set := s.reserve(int(end-start)/64 + 2)
	for start < end {
		n := min(end-start, 64-start&63)
		set = append(set, Word{int32(start >> 6), (1<<n - 1) << (start & 63)})
		start += n
	}
	s.post(component, s.keep(set), 0)
}

// AddNode adds a node, to the network too.
func (s *Spread) AddNode() Node {
	s.component = append(s.component, s.condensed.AddNode())
	s.sets, s.inbox = append(s.sets, nil), append(s.inbox, 0)
	return s.network.AddNode()
}

// AddArc adds an arc without a filter, to the network too.
func (s *Spread) AddArc(from, to Node) {
	if x, y := s.component[from], s.component[to]; x != y {
		s.network.AddArc(from, to, 0)
		s.condensed.AddArc(x, y, 0)
		s.post(y, s.sets[x], 0)
		s.made++
	}
}

func (s *Spread) post(component Node, tokens Set, filter Filter) {
	if len(tokens) == 0 {
		return
	}
	i := s.spare
	if i == 0 {
		i, s.letters = int32(len(s.letters)), append(s.letters, letter{})
	}
	s.spare = s.letters[i].next
	s.letters[i], s.inbox[component] = letter{tokens, filter, s.inbox[component]}, i
	s.pending.Set(uint(component))
}

// Run moves the tokens until none can go further. The budget is in words of memory.
func (s *Spread) Run(ctx context.Context, budget int) error {
	for turn := 0; s.pending.Any(); {
		for c, ok := s.pending.NextSet(0); ok; c, ok = s.pending.NextSet(c + 1) {
			if s.made > budget || s.reads/readsPerWord > budget {
				return ErrBudget
			}
			if turn++; turn%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			s.pending.Clear(c)
			s.visit(Node(c))
		}
	}
	s.condensed, s.inbox, s.letters, s.Admit, s.Gained = nil, nil, nil, nil, nil
	return nil
}

func (s *Spread) visit(c Node) {
	gained := s.receive(c)
	if len(gained) == 0 {
		return
	}
	s.sets[c] = s.union(s.sets[c], gained)
	for i := s.condensed.first[c]; i != 0; i = s.condensed.arcs[i].next {
		a := s.condensed.arcs[i]
		s.post(a.to, gained, a.filter)
	}
	if s.Gained != nil {
		s.Gained(c, gained)
	}
}

// receive reads a component's letters, and returns the tokens that are new to it.
func (s *Spread) receive(c Node) Set {
	i := s.inbox[c]
	s.inbox[c] = 0
	if l := &s.letters[i]; l.next == 0 && l.filter == 0 && len(s.sets[c]) == 0 {
		l.next, s.spare = s.spare, i
		return l.tokens
	}
	for i != 0 {
		l := s.letters[i]
		for _, w := range l.tokens {
			if l.filter != 0 {
				w = s.Admit(l.filter, w)
			}
			if w.Bits != 0 {
				s.add(w)
			}
		}
		s.reads += len(l.tokens)
		s.letters[i].next, s.spare, i = s.spare, i, l.next
	}
	s.reads += len(s.sets[c])
	return s.take(s.sets[c])
}
