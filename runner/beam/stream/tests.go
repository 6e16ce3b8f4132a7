package stream

import (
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
	// The tests of the latest tags. Many messages are never taken, so none is kept for ever.
	senders [1 << 16]struct {
		tag  uint32
		test *test
	}
}

// newTest announces a test. Those that a loop makes may look alike, and are then numbered.
func (s *sequencer) newTest(about trace.Test) *test {
	if s.repeats[about]++; s.repeats[about] > 1 {
		about.Detail = strings.TrimSpace(fmt.Sprintf("%s #%d", about.Detail, s.repeats[about]))
	}
	s.lastTest++
	s.sink.BeginTest(s.lastTest, about)
	return &test{id: s.lastTest}
}

func (s *sequencer) begin(t *test) {
	t.running, s.running = true, append(s.running, t)
}

func (s *sequencer) end(t *test, outcome trace.Outcome, took time.Duration) {
	t.running, s.running = false, slices.DeleteFunc(s.running, func(other *test) bool { return other == t })
	s.sink.EndTest(t.id, outcome, took)
}

// follow notes the links of a process's next events, and returns their test.
func (ts *tests) follow(p *process, links []link) trace.TestID {
	for _, l := range links {
		sender := &ts.senders[l.value%uint32(len(ts.senders))]
		var from *test
		if sender.tag == l.value {
			from = sender.test
		}
		switch l.kind {
		case model.Tag:
			sender.tag, sender.test = l.value, ts.of(p)
		case bornTag:
			if from != nil {
				p.owner = from
			}
		default:
			// A straggler's own messages keep it with its test.
			if p.guest = from; p.owner != nil && !p.owner.running && from != p.owner {
				p.owner = nil
			}
		}
	}
	if t := ts.of(p); t != nil {
		return t.id
	}
	return 0
}

func (ts *tests) of(p *process) *test {
	switch {
	case p.guest != nil && p.guest.running:
		return p.guest
	case p.owner != nil:
		return p.owner
	case len(ts.running) == 1:
		return ts.running[0]
	default:
		return nil
	}
}
