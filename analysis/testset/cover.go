package testset

import (
	"cmp"
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/internal/distinct"
)

// Met returns the tallies of what the tests cover, by the names of levels and
// criteria. With no names it takes every standard level and every criterion of the run.
func Met(ctx context.Context, c *coverage.Coverage, names []string, filter snapshot.Filter) ([]store.Tally, error) {
	everything := len(names) == 0
	if everything {
		for _, level := range flow.StandardLevels {
			names = append(names, level.String())
		}
		for _, criterion := range c.Criteria() {
			names = append(names, criterion.Name)
		}
	}
	var all []store.Tally
	for _, name := range names {
		met, err := c.Met(ctx, name, filter)
		if err != nil && (!everything || !errors.Is(err, coverage.ErrTooMany)) {
			return nil, err
		}
		all = append(all, met...)
	}
	return all, nil
}

// A Matrix says which tests meet which requirements.
type Matrix struct {
	Tests []store.Test
	// Met counts the requirements that some test meets, and Unowned those that
	// only code outside any test does, such as a fixture.
	Met, Unowned int

	meets   [][]int // by test: its classes
	classes []class
}

// A class is the requirements that just the same tests meet. There are far fewer classes than requirements.
type class struct {
	tests []uint32
	size  int
}

// NewMatrix returns the matrix of some tallies, whose Tests index tests. If group is
// not nil, the tests for which it returns the same ID are taken as one of that name.
func NewMatrix(tests []store.Test, met []store.Tally, group func(store.TestID) store.TestID) *Matrix {
	m := new(Matrix)
	column := make([]uint32, len(tests))
	columns := map[store.TestID]uint32{}
	for i, test := range tests {
		if group != nil {
			test.TestID = group(test.TestID)
		}
		at, known := columns[test.TestID]
		if known {
			m.Tests[at].Duration += test.Duration
		} else {
			at = uint32(len(m.Tests))
			m.Tests = append(m.Tests, test)
		}
		column[i] = at
		columns[test.TestID] = at
	}
	m.meets = make([][]int, len(m.Tests))
	index := map[string]int{}
	for _, tally := range met {
		members := make([]uint32, len(tally.Tests))
		for i, test := range tally.Tests {
			members[i] = column[test]
		}
		m.add(index, distinct.Sorted(members))
	}
	return m
}

func (m *Matrix) add(index map[string]int, tests []uint32) {
	if len(tests) == 0 {
		m.Unowned++
		return
	}
	key := make([]byte, 0, 4*len(tests))
	for _, test := range tests {
		key = binary.LittleEndian.AppendUint32(key, test)
	}
	id, known := index[string(key)]
	if !known {
		id = len(m.classes)
		m.classes = append(m.classes, class{tests: tests})
		index[string(key)] = id
		for _, test := range tests {
			m.meets[test] = append(m.meets[test], id)
		}
	}
	m.classes[id].size++
	m.Met++
}

// A Pick is a test in a sequence of tests.
type Pick struct {
	store.Test
	Added int // the requirements that it meets and no earlier test does
	Total int // those that it and the earlier ones meet
}

// Minimize returns a small set of tests that meets all that the whole does, and
// none of which can be left out. The smallest set is NP-hard to find.
func Minimize(m *Matrix) []Pick {
	c := newCover(m)
	for _, class := range m.classes { // taking these first keeps the greedy choice from paying for what they bring
		if len(class.tests) == 1 && c.gain(int(class.tests[0])) > 0 {
			c.take(int(class.tests[0]))
		}
	}
	c.fill(func(_, gain int) float64 { return float64(gain) })
	var needed []int
	for _, test := range slices.Backward(c.order) {
		if !c.dropIfSpare(test) {
			needed = append(needed, test)
		}
	}
	slices.Sort(needed)
	return m.picks(needed)
}

// Rank returns all the tests, each being the one that adds most per second to those
// before it. Those that add nothing come last, the quickest first.
func Rank(m *Matrix) []Pick {
	c := newCover(m)
	c.fill(func(test, gain int) float64 {
		return float64(gain) / max(m.Tests[test].Duration, time.Microsecond).Seconds()
	})
	var rest []int
	for test, taken := range c.taken {
		if !taken {
			rest = append(rest, test)
		}
	}
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(m.Tests[a].Duration, m.Tests[b].Duration) })
	return m.picks(append(c.order, rest...))
}

func (m *Matrix) picks(tests []int) []Pick {
	c := newCover(m)
	picks := make([]Pick, len(tests))
	total := 0
	for i, test := range tests {
		gain := c.gain(test)
		c.take(test)
		total += gain
		picks[i] = Pick{m.Tests[test], gain, total}
	}
	return picks
}

// A cover is a growing set of tests.
type cover struct {
	*Matrix
	order []int
	taken []bool
	times []int // by class: how many tests of the set meet it
}

func newCover(m *Matrix) *cover {
	return &cover{Matrix: m, taken: make([]bool, len(m.Tests)), times: make([]int, len(m.classes))}
}

func (c *cover) gain(test int) (gain int) {
	for _, class := range c.meets[test] {
		if c.times[class] == 0 {
			gain += c.classes[class].size
		}
	}
	return gain
}

func (c *cover) take(test int) {
	c.order = append(c.order, test)
	c.taken[test] = true
	for _, class := range c.meets[test] {
		c.times[class]++
	}
}

func (c *cover) dropIfSpare(test int) bool {
	if slices.ContainsFunc(c.meets[test], func(class int) bool { return c.times[class] == 1 }) {
		return false
	}
	for _, class := range c.meets[test] {
		c.times[class]--
	}
	return true
}

// fill takes the test with the best score until none adds anything. Gains only
// fall, so a test's is worked out again only when its old one is the best (Minoux).
func (c *cover) fill(score func(test, gain int) float64) {
	queue := make(candidates, len(c.Tests))
	for test := range queue {
		queue[test] = candidate{test, score(test, c.gain(test)), c.Tests[test].Duration}
	}
	heap.Init(&queue)
	for len(queue) > 0 && queue[0].score > 0 {
		best := &queue[0]
		if now := score(best.test, c.gain(best.test)); now < best.score {
			best.score = now
			heap.Fix(&queue, 0)
		} else {
			c.take(heap.Pop(&queue).(candidate).test)
		}
	}
}

type candidate struct {
	test     int
	score    float64
	duration time.Duration
}

// candidates is a heap with the best on top.
type candidates []candidate

func (q candidates) Len() int      { return len(q) }
func (q candidates) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *candidates) Push(c any)   { *q = append(*q, c.(candidate)) }

func (q candidates) Less(i, j int) bool {
	a, b := q[i], q[j]
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.duration, b.duration), cmp.Compare(a.test, b.test)) < 0
}

func (q *candidates) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
