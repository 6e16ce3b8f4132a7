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

// A Spread is tokens on their way through a network.
type Spread struct {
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
	inbox   []int32 // of each component, the last letter, or 0
	letters []letter
	spare   int32 // the first of the letters that have been read
	pending *bitset.BitSet

	reads                 int // words, ever
	collapsedAt, arcsThen int // the reads and the arcs at the last collapse
}

// A letter is tokens that wait to enter a component.
type letter struct {
	tokens Set
	filter Filter
	next   int32
}

// Spread collapses the network's cycles and prepares for tokens below the given bound.
func (n *Network) Spread(tokens int) *Spread {
	s := &Spread{network: n, letters: make([]letter, 1), arena: arena{dense: make([]uint64, tokens/64+1)}}
	s.collapse()
	return s
}

// collapse finds the components anew. One that has grown starts again, with its parts' tokens as letters.
func (s *Spread) collapse() {
	sets, inbox, now := s.sets, s.inbox, s.network.condense()
	count := len(s.network.first)
	s.component, s.pending = s.network.component, bitset.New(uint(count))
	s.sets, s.inbox = make([]Set, count, count*9/8), make([]int32, count, count*9/8)
	s.collapsedAt, s.arcsThen = s.reads, len(s.network.arcs)
	if sets == nil {
		return
	}
	parts := make([]int32, count)
	for _, c := range now {
		parts[c]++
	}
	for was, c := range now {
		if parts[c] == 1 {
			s.sets[c] = sets[was]
		} else {
			s.post(c, slices.Clip(sets[was]), 0)
		}
		for i := inbox[was]; i != 0; {
			next := s.letters[i].next
			s.deliver(c, i)
			i = next
		}
	}
	s.findWatchers()
}

func (s *Spread) findWatchers() {
	if len(s.Watched) == 0 {
		return
	}
	s.watchers = NewNetwork(len(s.sets), len(s.Watched))
	for i, v := range s.Watched {
		s.watchers.AddArc(s.component[v], Node(i), 0)
	}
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

// AddNode adds a node to the network.
func (s *Spread) AddNode() Node {
	n := s.network
	n.component, n.first = append(roomy(n.component), Node(len(n.first))), append(roomy(n.first), 0)
	s.component, s.sets, s.inbox = n.component, append(s.sets, nil), append(s.inbox, 0)
	return Node(len(n.component) - 1)
}

// AddArc adds an arc without a filter to the network.
func (s *Spread) AddArc(from, to Node) {
	if x, y := s.component[from], s.component[to]; x != y {
		s.network.AddArc(x, y, 0)
		s.sets[x] = slices.Clip(s.sets[x])
		s.post(y, s.sets[x], 0)
		s.made += wordsPerArc
	}
}

func (s *Spread) post(component Node, tokens Set, filter Filter) {
	if len(tokens) == 0 {
		return
	}
	i := s.spare
	if i == 0 {
		i, s.letters = int32(len(s.letters)), append(roomy(s.letters), letter{})
	}
	s.spare = s.letters[i].next
	s.letters[i] = letter{tokens: tokens, filter: filter}
	s.deliver(component, i)
}

func (s *Spread) deliver(component Node, letter int32) {
	s.letters[letter].next, s.inbox[component] = s.inbox[component], letter
	s.pending.Set(uint(component))
}

// Run moves the tokens until none can go further. The budget is in words of memory,
// and reading counts towards it too. After ErrBudget, At tells how far the tokens came.
func (s *Spread) Run(ctx context.Context, budget int) error {
	s.findWatchers()
	for turn := 0; s.pending.Any(); {
		if arcs := len(s.network.arcs); arcs > s.arcsThen && s.reads-s.collapsedAt > readsPerCollapse*arcs {
			s.collapse()
		}
		for c, ok := s.pending.NextSet(0); ok; c, ok = s.pending.NextSet(c + 1) {
			if s.made+s.reads/readsPerWord > budget {
				return ErrBudget
			}
			if turn++; turn%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			s.pending.Clear(c)
			s.visit(Node(c))
		}
	}
	*s = Spread{component: s.component, sets: s.sets}
	return nil
}

func (s *Spread) visit(c Node) {
	gained := s.receive(c)
	if len(gained) == 0 {
		return
	}
	s.sets[c] = s.extend(s.sets[c], gained)
	for i := s.network.first[c]; i != 0; i = s.network.arcs[i].next {
		a := s.network.arcs[i]
		s.post(a.to, gained, a.filter)
	}
	if w := s.watchers; w != nil && int(c) < len(w.first) {
		for i := w.first[c]; i != 0; i = w.arcs[i].next {
			s.Gained(int(w.arcs[i].to), gained)
		}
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
