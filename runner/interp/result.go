package interp

import (
	"fmt"
	"strings"
	"time"

	"erlflow/runner/trace"
)

// results are those of a run's tests. A test that runs under several schedules has one.
type results struct {
	tests        []TestResult // the ID of each is its index plus one
	took         []time.Duration
	unfinished   map[int]bool // the tests whose end the sink has yet to hear of
	lastSchedule bool
	index        map[trace.Test]int
	seen         map[trace.Test]int // how often in this schedule, since generated tests may share a line
	active       []activeTest       // more than one if a call runs EUnit
	resultBytes  int
}

type activeTest struct {
	index   int
	started time.Time
	output  []byte
}

// testSize is what a test takes besides its texts, in bytes.
const testSize = 512

// currentTest returns the test for which all processes now work.
func (r *results) currentTest() trace.TestID {
	if len(r.active) == 0 {
		return 0
	}
	return trace.TestID(r.active[len(r.active)-1].index + 1)
}

func (s *system) beginTest(test trace.Test) {
	s.seen[test]++
	if s.seen[test] > 1 {
		test.Detail = strings.TrimSpace(fmt.Sprintf("%s #%d", test.Detail, s.seen[test]))
	}
	i, known := s.index[test]
	if !known {
		s.heap.Alloc(testSize + len(test.Detail))
		s.resultBytes += testSize + len(test.Detail)
		i = len(s.tests)
		s.index[test] = i
		s.tests = append(s.tests, TestResult{Test: test, Outcome: trace.Passed, Seed: s.seed})
		s.took = append(s.took, 0)
		s.unfinished[i] = true
		s.relay.drain().BeginTest(trace.TestID(i+1), test)
	}
	s.active = append(s.active, activeTest{index: i, started: time.Now()})
}

// endTest ends the innermost test. It has passed if there is no failure.
func (s *system) endTest(failure string) {
	if len(s.active) == 0 {
		return
	}
	ended := s.active[len(s.active)-1]
	s.active = s.active[:len(s.active)-1]
	s.took[ended.index] += time.Since(ended.started)
	if result := &s.tests[ended.index]; failure != "" && result.Outcome != trace.Failed {
		if len(ended.output) > 0 {
			failure += "\noutput:\n" + strings.TrimRight(string(ended.output), "\n")
		}
		result.Outcome = trace.Failed
		result.Value = ""
		result.Message = s.withSeed(failure)
		result.Seed = s.seed
		s.resultBytes += len(failure)
	}
	if s.lastSchedule {
		s.finishTest(ended.index)
	}
}

func (s *system) endTests(failure string) {
	for len(s.active) > 0 {
		s.endTest(failure)
	}
}

func (s *system) withSeed(message string) string {
	if s.seed == 0 && s.config.Schedules <= 1 {
		return message
	}
	return fmt.Sprintf("%s\nunder the schedule with seed %d; --seed %[2]d repeats it", message, s.seed)
}

func (m *machine) finishTest(i int) {
	if m.unfinished[i] {
		delete(m.unfinished, i)
		m.relay.drain().EndTest(trace.TestID(i+1), m.tests[i].Outcome, m.took[i])
	}
}

func (m *machine) finishTests() []TestResult {
	m.relay.drain()
	for i := range m.tests {
		m.finishTest(i)
	}
	return m.tests
}
