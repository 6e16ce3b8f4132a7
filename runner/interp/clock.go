package interp

import (
	"container/heap"
	"math/big"
	"time"

	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A clock is virtual. It moves with the work done, and jumps to the next timer when all processes wait.
type clock struct {
	now       time.Duration
	timers    timerQueue
	named     map[term.Ref]*timer
	lastTimer int
	lastLap   time.Duration // of erlang:statistics/1
}

const (
	stepTime = 25 * time.Nanosecond
	// epoch is the system time at which every run starts: 2025-01-01, in UTC.
	epoch        = 1_735_689_600 * time.Second
	year         = 365 * 24 * time.Hour
	longestRun   = 100 * year
	longestTimer = 100 * year
)

// A timer ends the wait of a receive, or else sends a message.
type timer struct {
	due      time.Duration
	sequence int
	index    int // in the queue; -1 once it has left

	waiter      *process
	ref         term.Ref
	to, message term.Term
}

type timerQueue []*timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && q[i].sequence < q[j].sequence
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *timerQueue) Push(t any) { *q = append(*q, t.(*timer)) }

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	(*q)[last], *q, t.index = nil, (*q)[:last], -1
	return t
}

// startTimer sets t to go off at the first whole millisecond after a delay, so
// that timers which a BEAM would run together race here too.
func (s *system) startTimer(t *timer, delay time.Duration) *timer {
	s.heap.Alloc(relationSize)
	s.lastTimer++
	t.due = (s.now + delay).Truncate(time.Millisecond) + time.Millisecond
	t.sequence = s.lastTimer
	t.index = len(s.timers)
	heap.Push(&s.timers, t)
	return t
}

// cancel stops a timer, which may be nil or have gone off.
func (c *clock) cancel(t *timer) {
	if t != nil && t.index >= 0 {
		heap.Remove(&c.timers, t.index)
		delete(c.named, t.ref)
	}
}

func (s *system) advance(by time.Duration) {
	s.now += by
	if s.now > longestRun {
		panic(&term.LimitError{Limit: int64(longestRun / year), Unit: "years on the virtual clock"})
	}
	for len(s.timers) > 0 && s.timers[0].due <= s.now {
		t := s.timers[0]
		s.cancel(t)
		if t.waiter != nil {
			t.waiter.timedOut = true
			t.waiter.wake()
		} else if target := s.whereis(t.to); target != nil {
			target.deliver(t.message, trace.Unknown)
		}
	}
}

// skipToTimer reports false if there is none.
func (s *system) skipToTimer() bool {
	if len(s.timers) == 0 {
		return false
	}
	s.advance(max(s.timers[0].due-s.now, 0))
	return true
}

// read returns the time since the start. No two readings are the same, even in microseconds.
func (c *clock) read() time.Duration {
	c.now += time.Microsecond
	return c.now
}

var timeNatives = natives{
	"send_after/3":   sendAfter(false),
	"send_after/4":   sendAfter(false),
	"start_timer/3":  sendAfter(true),
	"start_timer/4":  sendAfter(true),
	"cancel_timer/1": inspectTimer(true),
	"cancel_timer/2": inspectTimer(true),
	"read_timer/1":   inspectTimer(false),
	"read_timer/2":   inspectTimer(false),

	"monotonic_time/0": timeSince(0),
	"monotonic_time/1": timeSince(0),
	"time_offset/0":    timeOffset,
	"time_offset/1":    timeOffset,
	"now/0":            timestamp,
	"convert_time_unit/3": func(p *process, a []term.Term) term.Term {
		term.Require(term.IsInteger(a[0]))
		return p.convertTime(a[0], partsPerSecond(a[1]), partsPerSecond(a[2]))
	},
	"date/0":                       func(p *process, _ []term.Term) term.Term { return p.dateTime().Elems[0] },
	"time/0":                       func(p *process, _ []term.Term) term.Term { return p.dateTime().Elems[1] },
	"localtime/0":                  func(p *process, _ []term.Term) term.Term { return p.dateTime() },
	"universaltime/0":              func(p *process, _ []term.Term) term.Term { return p.dateTime() },
	"universaltime_to_localtime/1": sameZone,
	"localtime_to_universaltime/1": sameZone,
	"localtime_to_universaltime/2": sameZone,
	"statistics/1": func(p *process, a []term.Term) term.Term {
		if item := nameOf(a[0]); item != "wall_clock" && item != "runtime" {
			panic(&term.Unsupported{What: "erlang:statistics(" + p.show(a[0]) + ")"})
		}
		lap := p.read() - p.lastLap
		p.lastLap = p.now
		return p.heap.Tuple(term.Int(p.now.Milliseconds()), term.Int(lap.Milliseconds()))
	},
}

// systemTimeNatives are in both erlang and os.
var systemTimeNatives = natives{"system_time/0": timeSince(epoch), "system_time/1": timeSince(epoch), "timestamp/0": timestamp}

// flag returns the value of a boolean option in the argument at index i, if there is one.
func (p *process) flag(a []term.Term, i int, name string, otherwise bool) bool {
	if i < len(a) {
		for option := range p.heap.Each(a[i]) {
			pair := term.Elems(option, 2)
			term.Require(pair != nil && (pair[1] == term.True || pair[1] == term.False))
			if nameOf(pair[0]) == name {
				otherwise = pair[1] == term.True
			}
		}
	}
	return otherwise
}

func sendAfter(wrapped bool) native {
	return func(p *process, a []term.Term) term.Term {
		ms := int64(term.As[term.Int](a[0]))
		if p.flag(a, 3, "abs", false) {
			ms = max(ms, p.now.Milliseconds()) - p.now.Milliseconds()
		}
		term.Require(ms >= 0 && ms <= longestTimer.Milliseconds() && (term.Is[term.Pid](a[1]) || term.Is[term.Atom](a[1])))
		t := &timer{ref: p.newRef(), to: a[1], message: a[2]}
		if wrapped {
			t.message = p.heap.Tuple(atomTimeout, t.ref, a[2])
		}
		p.named[t.ref] = p.startTimer(t, time.Duration(ms)*time.Millisecond)
		return t.ref
	}
}

func inspectTimer(cancel bool) native {
	return func(p *process, a []term.Term) term.Term {
		t, left := p.named[term.As[term.Ref](a[0])], term.Term(term.False)
		async, info := p.flag(a, 1, "async", false), p.flag(a, 1, "info", true)
		if t != nil && (term.Is[term.Atom](t.to) || p.whereis(t.to) != nil) {
			left = term.Int(max(t.due-p.now-1, 0).Milliseconds())
		}
		if cancel {
			p.cancel(t)
		}
		switch {
		case !info:
		case async:
			p.deliver(p.heap.Tuple(p.native.name, a[0], left), trace.Unknown)
		default:
			return left
		}
		return term.OK
	}
}

var timeUnits = map[string]term.Int{
	"second": 1, "millisecond": 1e3, "microsecond": 1e6, "nanosecond": 1e9, "native": 1e9, "perf_counter": 1e9,
	"seconds": 1, "milli_seconds": 1e3, "micro_seconds": 1e6, "nano_seconds": 1e9,
}

func partsPerSecond(unit term.Term) term.Int {
	parts, ok := unit.(term.Int)
	if !ok {
		parts = timeUnits[nameOf(unit)]
	}
	term.Require(parts > 0)
	return parts
}

// convertTime iterations down.
func (p *process) convertTime(t term.Term, from, to term.Int) term.Term {
	return p.heap.Integer(new(big.Int).Div(term.BigValue(p.heap.Mul(t, to)), term.BigValue(from)))
}

// inUnit returns a time in the unit that is the only argument, if there is one.
func (p *process) inUnit(t time.Duration, a []term.Term) term.Term {
	if len(a) == 0 {
		return term.Int(t)
	}
	return p.convertTime(term.Int(t), term.Int(time.Second), partsPerSecond(a[0]))
}

func timeSince(start time.Duration) native {
	return func(p *process, a []term.Term) term.Term { return p.inUnit(start+p.read(), a) }
}

// sameZone converts between local and universal time, which are one here.
func sameZone(_ *process, a []term.Term) term.Term {
	dateTime := term.Elems(a[0], 2)
	term.Require(dateTime != nil && term.Elems(dateTime[0], 3) != nil && term.Elems(dateTime[1], 3) != nil)
	return a[0]
}

func timeOffset(p *process, a []term.Term) term.Term { return p.inUnit(epoch, a) }

func timestamp(p *process, _ []term.Term) term.Term {
	us := term.Int((epoch + p.read()).Microseconds())
	return p.heap.Tuple(us/1e12, us/1e6%1e6, us%1e6)
}

func (p *process) dateTime() *term.Tuple {
	now := time.Unix(0, int64(epoch+p.read())).UTC()
	triple := func(a, b, c int) term.Term { return p.heap.Tuple(term.Int(a), term.Int(b), term.Int(c)) }
	return p.heap.Tuple(triple(now.Year(), int(now.Month()), now.Day()), triple(now.Clock()))
}
