package flow

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa/shape"
)

// bridge sends each store as a token wherever its carrier goes. Where it meets
// a load that opens it, a new arc leads from what was stored to what is loaded.
func (s *solution) bridge(ctx context.Context, loads []access, budget int) error {
	s.sortStores()
	b := bridger{solution: s, loads: loads, hubs: make(map[[2]uint64]reach.Node)}
	b.Spread = s.network.Spread(len(s.stores))
	for t, store := range s.stores {
		b.Seed(b.Component(store.to), reach.Token(t), reach.Token(t+1))
	}
	b.Watched = make([]reach.Node, len(loads))
	for i, load := range loads {
		b.Watched[i] = load.from
	}
	b.Admit, b.Gained, s.carriers = b.admit, b.gained, b.Spread
	return b.Run(ctx, budget)
}

// sortStores numbers alike carriers together. They go to the same places, so the sets are denser.
func (s *solution) sortStores() {
	type keyed struct {
		key   uint64
		index int32
	}
	order := make([]keyed, len(s.stores))
	for i, store := range s.stores {
		carrier, tag := s.shapes.Get(store.shape), shape.Any
		if carrier.Kinds == shape.Tuple && s.shapes.Constant(carrier.Kids[0]) {
			tag = carrier.Kids[0]
		}
		order[i] = keyed{uint64(carrier.Kinds)<<48 | uint64(tag)<<16 | uint64(uint16(carrier.Detail)), int32(i)}
	}
	slices.SortFunc(order, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.index, b.index)) })
	sorted := make([]access, len(order))
	for i, o := range order {
		sorted[i] = s.stores[o.index]
	}
	s.stores = sorted
}

type bridger struct {
	*solution
	*reach.Spread
	loads []access
	// Loads that open the same stores share a hub, or the arcs would be quadratically many.
	hubs map[[2]uint64]reach.Node // by word, which has padding and so is slow to hash

	admitted verdicts[reach.Filter]
	opened   verdicts[label]
}

func (b *bridger) admit(f reach.Filter, w reach.Word) reach.Word {
	return b.admitted.keep(f, w, func(t reach.Token) bool { return b.admits(filter(f), b.stores[t].label) })
}

func (b *bridger) gained(i int, tokens reach.Set) {
	load := &b.loads[i]
	for _, w := range tokens {
		if w = b.opened.keep(load.label, w, func(t reach.Token) bool { return b.opens(load.label, b.stores[t].label) }); w.Bits != 0 {
			b.AddArc(b.source(w), load.to)
		}
	}
}

// source returns a node that has all that some stores put in.
func (b *bridger) source(opened reach.Word) reach.Node {
	if bits.OnesCount64(opened.Bits) == 1 {
		for t := range opened.Tokens() {
			return b.stores[t].from
		}
	}
	key := [2]uint64{uint64(opened.Index), opened.Bits}
	hub, ok := b.hubs[key]
	if !ok {
		hub = b.AddNode()
		b.hubs[key] = hub
		for t := range opened.Tokens() {
			b.AddArc(b.stores[t].from, hub)
		}
	}
	return hub
}

// verdicts remembers which tokens have passed which tests. The zero value is ready.
type verdicts[Test comparable] map[trial[Test]]struct{ tried, passed uint64 }

type trial[Test comparable] struct {
	test Test
	word int32
}

// It is quicker to test this many tokens again than to look them up.
const fewTokens = 3

// keep returns the tokens of a word that pass a test.
func (vs *verdicts[Test]) keep(test Test, w reach.Word, passes func(reach.Token) bool) reach.Word {
	if bits.OnesCount64(w.Bits) <= fewTokens {
		return w.Keep(passes)
	}
	key := trial[Test]{test, w.Index}
	known := (*vs)[key]
	if untried := w.Bits &^ known.tried; untried != 0 {
		if *vs == nil {
			*vs = make(verdicts[Test])
		}
		known.tried |= untried
		known.passed |= reach.Word{Index: w.Index, Bits: untried}.Keep(passes).Bits
		(*vs)[key] = known
	}
	w.Bits &= known.passed
	return w
}
