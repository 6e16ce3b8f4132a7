package flow

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa/shape"
)

// matchFields sends each store as a token wherever its carrier goes (rule 10). Where it meets
// a load that matches it, a new arc leads from what was stored to what is loaded.
func (s *solution) matchFields(ctx context.Context, loads []access, budget int) error {
	s.sortStores()
	m := fieldMatcher{solution: s, loads: loads, hubs: make(map[[2]uint64]reach.Node)}
	m.Propagation = s.network.Propagate(len(s.stores))
	for t, store := range s.stores {
		m.Seed(m.Component(store.to), reach.Token(t), reach.Token(t+1))
	}
	m.Watched = make([]reach.Node, len(loads))
	for i, load := range loads {
		m.Watched[i] = load.from
	}
	m.Admit = m.admit
	m.Gained = m.gained
	s.carriers = m.Propagation
	return m.Run(ctx, budget)
}

// sortStores numbers alike carriers together. They go to the same vertices, so the sets are denser.
func (s *solution) sortStores() {
	type keyed struct {
		key   uint64
		index int32
	}
	order := make([]keyed, len(s.stores))
	for i, store := range s.stores {
		carrier := s.shapes.Get(store.shape)
		tag := shape.Any
		if carrier.Kinds == shape.Tuple && s.shapes.Constant(carrier.Kids[0]) {
			tag = carrier.Kids[0]
		}
		order[i] = keyed{uint64(carrier.Kinds)<<48 | uint64(tag)<<16 | uint64(uint16(carrier.Detail)), int32(i)}
	}
	slices.SortFunc(order, func(a, m keyed) int { return cmp.Or(cmp.Compare(a.key, m.key), cmp.Compare(a.index, m.index)) })
	sorted := make([]access, len(order))
	for i, o := range order {
		sorted[i] = s.stores[o.index]
	}
	s.stores = sorted
}

type fieldMatcher struct {
	*solution
	*reach.Propagation
	loads []access
	// Loads that match the same stores share a hub, or the arcs would be quadratically many.
	hubs map[[2]uint64]reach.Node // by word, which has padding and so is slow to hash

	admitted tokenMemo[reach.Filter]
	matched  tokenMemo[label]
}

func (m *fieldMatcher) admit(f reach.Filter, w reach.Word) reach.Word {
	return m.admitted.keep(f, w, func(t reach.Token) bool { return m.admits(filter(f), m.stores[t].label) })
}

func (m *fieldMatcher) gained(i int, tokens reach.Set) {
	load := &m.loads[i]
	for _, w := range tokens {
		w = m.matched.keep(load.label, w, func(t reach.Token) bool { return m.matches(load.label, m.stores[t].label) })
		if w.Bits != 0 {
			m.AddArc(m.source(w), load.to)
		}
	}
}

// source returns a node that has all that some stores put in.
func (m *fieldMatcher) source(matched reach.Word) reach.Node {
	if bits.OnesCount64(matched.Bits) == 1 {
		for t := range matched.Tokens() {
			return m.stores[t].from
		}
	}
	key := [2]uint64{uint64(matched.Index), matched.Bits}
	hub, ok := m.hubs[key]
	if !ok {
		hub = m.AddNode()
		m.hubs[key] = hub
		for t := range matched.Tokens() {
			m.AddArc(m.stores[t].from, hub)
		}
	}
	return hub
}

// tokenMemo remembers which tokens have passed which tests. The zero value is ready.
type tokenMemo[Test comparable] map[tokenMemoKey[Test]]struct{ tried, passed uint64 }

type tokenMemoKey[Test comparable] struct {
	test Test
	word int32
}

// It is quicker to test this many tokens again than to look them up.
const fewTokens = 3

// keep returns the tokens of a word that pass a test.
func (memo *tokenMemo[Test]) keep(test Test, w reach.Word, passes func(reach.Token) bool) reach.Word {
	if bits.OnesCount64(w.Bits) <= fewTokens {
		return w.Keep(passes)
	}
	key := tokenMemoKey[Test]{test, w.Index}
	known := (*memo)[key]
	if untried := w.Bits &^ known.tried; untried != 0 {
		if *memo == nil {
			*memo = make(tokenMemo[Test])
		}
		known.tried |= untried
		known.passed |= reach.Word{Index: w.Index, Bits: untried}.Keep(passes).Bits
		(*memo)[key] = known
	}
	w.Bits &= known.passed
	return w
}
