package stream

import (
	"container/heap"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"time"

	"erlflow/runner/trace"
)

// maxBatch is the number of events after which the Sink gets them, while they are in the cache.
const maxBatch = 4096

// A VM that is silent for this long is frozen, as by a test of a network split. The others do not wait for it.
const maxSilence = 3 * time.Second

// A Merge feeds the rounds of any number of VMs to a Sink, on a goroutine of its own.
type Merge struct {
	mutex   sync.Mutex
	changes []func(*sequencer) // to be made before the next round
	wake    chan struct{}
	done    chan struct{}
}

// NewMerge starts a merge. The function addPlan is called like a method of the sink.
func NewMerge(sink trace.Sink, addPlan func(*trace.Plan)) *Merge {
	m := &Merge{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go m.run(&sequencer{sink: sink, decoder: newDecoder(addPlan), tests: newTests()})
	return m
}

// Add makes a module's paths known. It must come before the module is loaded.
func (m *Merge) Add(code *Code) {
	m.change(func(s *sequencer) { s.add(code) })
}

// Join adds a VM, which must log nothing before this returns.
func (m *Merge) Join(vm *VM) {
	vm.reached, vm.processes, vm.tests = vm.Joined, map[int64]*process{}, map[int64]*test{}
	m.change(func(s *sequencer) { s.vms = append(s.vms, vm) })
}

// Announce gives the Sink plans before their first event is due, and waits until it is ready for that.
func (m *Merge) Announce(plans []*trace.Plan) {
	ready := make(chan struct{})
	m.change(func(s *sequencer) {
		s.announce(plans)
		s.sink.Events(trace.Nobody, nil)
		close(ready)
	})
	<-ready
}

// Incomplete tells the Sink that events are lost.
func (m *Merge) Incomplete(reason string) {
	m.change(func(s *sequencer) { s.sink.Incomplete(reason) })
}

// Close returns once all the VMs have ended, and the Sink has all their events.
func (m *Merge) Close() {
	m.change(func(s *sequencer) { s.closed = true })
	<-m.done
}

// change never waits, since the merge may itself be waiting for the caller's VM.
func (m *Merge) change(f func(*sequencer)) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.changes = append(m.changes, f)
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *Merge) apply(s *sequencer) {
	m.mutex.Lock()
	changes := m.changes
	m.changes = nil
	m.mutex.Unlock()
	for _, change := range changes {
		change(s)
	}
}

func (m *Merge) run(s *sequencer) {
	defer close(m.done)
	patience := time.NewTimer(maxSilence)
	for !s.closed || len(s.vms) > 0 {
		vm := s.next()
		var rounds <-chan Round
		if vm != nil {
			rounds = vm.Rounds
		}
		patience.Reset(maxSilence)
		select {
		case <-m.wake:
			m.apply(s)
		case <-patience.C:
			if vm != nil {
				vm.frozen = true
			}
		case r, open := <-rounds:
			m.apply(s)
			vm.frozen = false
			if open {
				s.round(vm, r)
			} else {
				s.vms = slices.DeleteFunc(s.vms, func(other *VM) bool { return other == vm })
				s.leave(vm)
			}
			s.deliver()
		}
	}
}

// A sequencer holds what has arrived and cannot be delivered yet.
type sequencer struct {
	decoder
	tests
	sink   trace.Sink
	vms    []*VM
	agenda agenda
	events []uint32
	closed bool

	lastProcess trace.Process
	lastEntry   int
}

// A process is a log, as far as it has not been delivered.
type process struct {
	id      trace.Process
	chunks  []chunk // it is on the agenda while there are any
	partial []byte  // the start of a path whose payload has yet to arrive
	exited  bool

	owner, guest *test
	runner       bool // a test framework runs its owner in it, or else fixtures
	attributed   trace.TestID
}

// A chunk is words that were logged after a time.
type chunk struct {
	after Time
	words []byte
}

// next returns the VM from which to take a round, or nil if there is none.
func (s *sequencer) next() *VM {
	if i := slices.IndexFunc(s.vms, func(vm *VM) bool { return vm.frozen && len(vm.Rounds) > 0 }); i >= 0 {
		return s.vms[i]
	}
	return s.slowest()
}

// slowest returns the VM that is furthest behind, or nil. Frozen ones come last.
func (s *sequencer) slowest() (slowest *VM) {
	for _, vm := range s.vms {
		if slowest == nil || slowest.frozen || !vm.frozen && vm.reached < slowest.reached {
			slowest = vm
		}
	}
	return slowest
}

func (s *sequencer) enqueue(p *process, after Time, words []byte) {
	p.chunks = append(p.chunks, chunk{after, words})
	if len(p.chunks) == 1 {
		s.push(entry{at: after, process: p})
	}
}

func (s *sequencer) schedule(at Time, action func()) { s.push(entry{at: at, action: action}) }

func (s *sequencer) push(e entry) {
	s.lastEntry++
	e.number = s.lastEntry
	heap.Push(&s.agenda, e)
}

func (s *sequencer) exit(p *process) {
	p.exited = true
	if len(p.chunks) == 0 {
		s.sink.Exit(p.id)
	}
}

// deliver gives the Sink all that comes before the time that every VM has reached.
func (s *sequencer) deliver() {
	reached := Time(math.MaxInt64)
	if vm := s.slowest(); vm != nil {
		reached = vm.reached
	}
	for len(s.agenda) > 0 && s.agenda[0].at < reached {
		if e, _ := heap.Pop(&s.agenda).(entry); e.action != nil {
			e.action()
		} else {
			s.advance(e.process)
		}
	}
}

// advance delivers the next stretch of a process, or the rest of its first chunk.
func (s *sequencer) advance(p *process) {
	b := &p.chunks[0]
	if p.partial != nil {
		b.words = append(p.partial, b.words...)
		p.partial = nil
	}
	b.words = s.stretch(p, b.words)
	if len(b.words) > 0 {
		if word := binary.BigEndian.Uint64(b.words); word&1 != 0 {
			b.after = Time(word >> 1)
			b.words = b.words[wordSize:]
			s.push(entry{at: b.after, process: p})
			return
		}
		p.partial = b.words
	}
	*b = chunk{}
	p.chunks = p.chunks[1:]
	switch {
	case len(p.chunks) > 0:
		s.push(entry{at: p.chunks[0].after, process: p})
	case p.exited:
		s.sink.Exit(p.id)
	}
}

// stretch delivers words up to a stamp or a partial path, and returns the rest.
func (s *sequencer) stretch(p *process, words []byte) []byte {
	for {
		events, rest, dependencies, err := s.decode(s.events[:0], words)
		if err != nil {
			s.sink.Incomplete(err.Error())
		}
		s.events, words = events, rest
		if len(events) == 0 {
			return words
		}
		// An origin or a birth follows a stamp, so no earlier event shares its batch.
		if t := s.follow(p, dependencies); t != p.attributed {
			p.attributed = t
			s.sink.Attribute(p.id, t)
		}
		s.sink.Events(p.id, events)
	}
}

// An entry is a process that has words to deliver, or else an action.
type entry struct {
	at      Time
	number  int
	process *process
	action  func()
}

// An agenda is a heap of entries. Tests begin and end at the time of a round,
// so actions come before the words of the same time.
type agenda []entry

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }

func (a agenda) Less(i, j int) bool {
	switch x, y := &a[i], &a[j]; {
	case x.at != y.at:
		return x.at < y.at
	case (x.action == nil) != (y.action == nil):
		return x.action != nil
	default:
		return x.number < y.number
	}
}

func (a *agenda) Push(e any) { *a = append(*a, e.(entry)) }

func (a *agenda) Pop() any {
	last := len(*a) - 1
	e := (*a)[last]
	(*a)[last], *a = entry{}, (*a)[:last]
	return e
}
