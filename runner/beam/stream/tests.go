package stream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"erlflow/cfa/model"
	"erlflow/runner/trace"
)

// A test is a test that some VM has begun.
type test struct {
	id       trace.TestID
	reported bool // its end has arrived
	running  bool // at the time that has been delivered
}

// tests decides which test a process works for.
type tests struct {
	lastTest trace.TestID
	repeats  map[trace.Test]int
	running  []*test
	// fixture stands for all the fixtures since the last test began. It has no ID.
	fixture *test
	// The tests of the latest tags. Many messages are never taken, so none is kept for ever.
	senders [1 << 16]struct {
		tag  uint32
		test *test
	}
}

func newTests() tests {
	return tests{repeats: map[trace.Test]int{}, fixture: &test{running: true}}
}

// newTest announces a test. Those that a loop makes may look alike, and are then numbered.
func (s *sequencer) newTest(about trace.Test) *test {
	s.repeats[about]++
	if s.repeats[about] > 1 {
		about.Detail = strings.TrimSpace(fmt.Sprintf("%s #%d", about.Detail, s.repeats[about]))
	}
	s.lastTest++
	s.sink.BeginTest(s.lastTest, about)
	return &test{id: s.lastTest}
}

func (s *sequencer) begin(t *test) {
	t.running = true
	s.running = append(s.running, t)
	s.fixture.running, s.fixture = false, &test{running: true}
}

func (s *sequencer) end(t *test, outcome trace.Outcome, took time.Duration) {
	t.running = false
	s.running = slices.DeleteFunc(s.running, func(other *test) bool { return other == t })
	s.sink.EndTest(t.id, outcome, took)
}

// follow notes the dependencies of a process's next events, and returns their test.
func (ts *tests) follow(p *process, dependencies []dependency) trace.TestID {
	for _, l := range dependencies {
		sender := &ts.senders[l.value%uint32(len(ts.senders))]
		var from *test
		if sender.tag == l.value {
			from = sender.test
		}
		//nolint:exhaustive // no other kind is a dependency
		switch l.kind {
		case model.Tag:
			sender.tag = l.value
			sender.test = ts.of(p)
		case trace.BirthTag:
			p.guest = from
			if from != nil && from.id != 0 {
				p.owner = from
			}
		case trace.OriginOf:
			// A straggler's own messages keep it with its test.
			p.guest = from
			if !p.runner && p.owner != nil && !p.owner.running && from != p.owner {
				p.owner = nil
			}
		default:
		}
	}
	if t := ts.of(p); t != nil {
		return t.id
	}
	return 0
}

func (ts *tests) of(p *process) *test {
	switch {
	case p.runner:
		return cmp.Or(p.owner, ts.fixture)
	case p.guest != nil && p.guest.running && (p.owner == nil || p.guest != ts.fixture):
		return p.guest
	case p.owner != nil:
		return p.owner
	case len(ts.running) == 1:
		return ts.running[0]
	default:
		return nil
	}
}
