package store

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"erlflow/internal/distinct"
)

// A Tally says how often a requirement was met, and by which tests.
type Tally struct {
	Hits  uint64
	Tests []uint32 // indexes of Data.Tests, in no order and perhaps repeated
}

// Plus returns the sum of two tallies, with each test once and in order. It changes neither.
func (t Tally) Plus(u Tally) Tally {
	return Tally{t.Hits + u.Hits, distinct.Sorted(slices.Concat(t.Tests, u.Tests))}
}

// Tallies are the requirements of a criterion that were met.
//
// They are a list and not a map: files have them in order, so reading one needs
// no hashing, and merging two is one pass over both.
type Tallies struct {
	entries  []entry
	unsorted bool // else the keys ascend, and none is repeated
}

type entry struct {
	key Key
	Tally
}

// Add adds to the tally of a key. It is quickest in the order of the keys.
func (t *Tallies) Add(key Key, more Tally) {
	t.unsorted = t.unsorted || len(t.entries) > 0 && t.entries[len(t.entries)-1].key >= key
	t.entries = append(t.entries, entry{key, more})
}

// All yields each key once, in order, with its tally.
func (t *Tallies) All() iter.Seq2[Key, Tally] {
	return func(yield func(Key, Tally) bool) {
		for _, e := range t.sorted() {
			if !yield(e.key, e.Tally) {
				return
			}
		}
	}
}

// sort puts the tallies in order once, so that each reader need not.
func (t *Tallies) sort() {
	t.entries = t.sorted()
	t.unsorted = false
}

func (t *Tallies) sorted() []entry {
	if !t.unsorted {
		return t.entries
	}
	all := slices.Clone(t.entries)
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	sums := all[:1]
	for _, e := range all[1:] {
		if last := &sums[len(sums)-1]; last.key == e.key {
			last.Tally = last.Plus(e.Tally)
		} else {
			sums = append(sums, e)
		}
	}
	return sums
}

// merge adds other tallies, whose tests have the given indexes here. It keeps none of their memory.
func (t *Tallies) merge(other *Tallies, index []uint32) {
	t.sort()
	var fresh []entry
	rest := t.entries
	for _, e := range other.sorted() {
		for len(rest) > 0 && rest[0].key < e.key {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].key != e.key {
			fresh = append(fresh, entry{Key(strings.Clone(string(e.key))), Tally{e.Hits, renumber(nil, e.Tests, index)}})
			continue
		}
		sum := &rest[0].Tally
		if len(sum.Tests)+len(e.Tests) > cap(sum.Tests) { // drop the repeats, rather than grow for them
			tests := distinct.Sorted(slices.Concat(sum.Tests, nil))
			sum.Tests = slices.Grow(tests, len(tests))
		}
		sum.Hits += e.Hits
		sum.Tests = renumber(sum.Tests, e.Tests, index)
		rest = rest[1:]
	}
	t.insert(fresh)
}

// insert adds sorted entries with new keys. It fills the list from its end, so that nothing moves twice.
func (t *Tallies) insert(fresh []entry) {
	old := len(t.entries)
	t.entries = append(t.entries, fresh...)
	for to := len(t.entries) - 1; len(fresh) > 0; to-- {
		if last := fresh[len(fresh)-1]; old > 0 && t.entries[old-1].key > last.key {
			old--
			t.entries[to] = t.entries[old]
		} else {
			t.entries[to] = last
			fresh = fresh[:len(fresh)-1]
		}
	}
}

func renumber(dst, tests, index []uint32) []uint32 {
	for _, test := range tests {
		dst = append(dst, index[test])
	}
	return dst
}
