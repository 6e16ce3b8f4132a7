package replay

import (
	"slices"

	"erlflow/runner/trace"
)

// A testKey is a test's ID, shifted so that no test has the zero key.
type testKey int32

func testKeyOf(test trace.TestID) testKey { return testKey(test) + 1 }

// A counter lies beside what it counts. A hit touches nothing else unless it is its test's first.
type counter struct {
	hits    uint64
	testKey testKey // of the last hit
	entry   int32   // in its list, from 1
}

// hit counts, and reports whether the list must note the test.
func (c *counter) hit(now testKey) bool {
	c.hits++
	return c.testKey != now
}

// A hitList lists the counters that have been hit, with what they stand for and their tests.
type hitList[K any] []entry[K]

type entry[K any] struct {
	key     K
	counter *counter
	tests   []trace.TestID
}

func (l *hitList[K]) note(c *counter, key K, now testKey) {
	c.testKey = now
	if c.entry == 0 {
		*l = append(*l, entry[K]{key: key, counter: c})
		c.entry = int32(len(*l))
	}
	e, test := &(*l)[c.entry-1], trace.TestID(now-1)
	if i, found := slices.BinarySearch(e.tests, test); !found {
		e.tests = slices.Insert(e.tests, i, test)
	}
}

// drain reports each counter and resets it.
func (l *hitList[K]) drain(report func(key K, hits uint64, tests []trace.TestID)) {
	for _, e := range *l {
		report(e.key, e.counter.hits, e.tests)
		*e.counter = counter{}
	}
	*l = nil
}
