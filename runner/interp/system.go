package interp

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A system is the processes of one schedule, with their scheduler and their clock.
type system struct {
	*machine
	seed   uint64
	random *rand.Rand
	// Under a random schedule, one in so many operations that other processes can see ends a timeslice.
	patience int

	processes map[term.Pid]*process
	queue     []*process // the runnable ones, and some that have died since
	running   *process
	dying     []*process // to be retired once the running process has reported

	registered map[term.Atom]*process
	monitors   map[term.Ref]*monitor
	aliases    map[term.Ref]*alias
	loaded     map[*module]bool // those whose on_load function has been started
	persistent *term.Map
	clock

	lastPid    term.Pid
	lastUnique uint64 // of references and unique integers
}

const (
	turnSteps = 20_000
	// groupLeader stands for the run's output. The pids below it are those of a BEAM's own processes.
	groupLeader term.Pid = 70
)

func (m *machine) newSystem(seed uint64) *system {
	s := &system{
		machine: m, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), lastPid: groupLeader,
		processes: map[term.Pid]*process{}, registered: map[term.Atom]*process{},
		monitors: map[term.Ref]*monitor{}, aliases: map[term.Ref]*alias{}, loaded: map[*module]bool{},
		persistent: term.EmptyMap, clock: clock{named: map[term.Ref]*timer{}},
	}
	if seed != 0 {
		s.patience = 2 << s.random.IntN(3)
	}
	return s
}

// spawn starts a process that applies its arguments: a fun and a list, or a module, a name and a list.
func (s *system) spawn(initial mfa, args ...term.Term) *process {
	if len(s.processes) >= s.config.Limits.Processes {
		panic(&term.LimitError{Limit: int64(s.config.Limits.Processes), Unit: "processes"})
	}
	s.heap.Reserve(1, processSize)
	s.lastPid++
	s.lastProcess++
	p := &process{system: s, heap: s.heap, pid: s.lastPid, at: s.boot, initial: initial, dictionary: term.EmptyMap}
	p.id = s.lastProcess
	p.setArgs(args...)
	s.processes[p.pid] = p
	s.queue = append(s.queue, p)
	return p
}

// newBoot returns the instruction with which every process starts.
func newBoot() *instr {
	return &instr{tail: true, run: func(p *process) *instr {
		return p.call(p.link(mfa{atomErlang, term.NewAtom("apply"), p.argc}, true))
	}}
}

func (p *process) wake() {
	if p.state == waiting {
		p.state = runnable
		p.queue = append(p.queue, p)
	}
}

// considerYield follows an operation that other processes may see.
func (p *process) considerYield() {
	if p.patience > 0 && len(p.queue) > 0 && p.random.IntN(p.patience) == 0 {
		p.budget = 0
	}
}

// runUntilDead runs the system until p has ended. It reports false if nothing can ever run again before that.
func (s *system) runUntilDead(p *process) bool {
	for p.state != dead {
		if len(s.queue) > 0 {
			s.scheduleNext()
		} else if !s.skipToTimer() {
			return false
		}
	}
	return true
}

// settle gives the processes that are still busy a moment to finish.
func (s *system) settle() {
	for deadline := s.now + 10*time.Millisecond; len(s.queue) > 0 && s.now < deadline; {
		s.scheduleNext()
	}
}

func (s *system) scheduleNext() {
	if s.patience > 0 {
		i := s.random.IntN(len(s.queue))
		s.queue[0], s.queue[i] = s.queue[i], s.queue[0]
	}
	p := s.queue[0]
	s.queue[0], s.queue = nil, s.queue[1:]
	if p.state == dead {
		return
	}
	p.steps, p.budget, s.running = 0, turnSteps, p
	p.runTimeslice()
	p.flush()
	s.heap.Work(p.steps + 1)
	s.endTimeslice()
	if p.state == runnable {
		s.queue = append(s.queue, p)
	}
	s.advance(time.Duration(p.steps) * stepTime)
}

func (s *system) endTimeslice() {
	if s.running != nil {
		s.running.flush()
	}
	for _, p := range s.dying {
		p.retire()
		p.loseAll()
		p.stack = nil
		p.frame = nil
		p.callers = nil
		p.messages = nil
		p.dictionary = nil
		clear(p.subjects[:])
	}
	s.reportLost()
	clear(s.dying)
	s.running, s.dying = nil, s.dying[:0]
}

// shutDown ends all processes without signals. One that a stop has cut short does not get past its instruction.
func (s *system) shutDown() {
	if p := s.running; p != nil && p.busy && p.at.fault != nil {
		p.events = append(p.events, p.at.fault.event)
		if len(p.at.fault.payload) > 0 {
			p.events = append(p.events, trace.Unknown)
		}
	}
	s.dying = append(s.dying, s.alive()...)
	s.endTimeslice()
}

// alive returns the processes, oldest first.
func (s *system) alive() []*process {
	all := make([]*process, 0, len(s.processes))
	for _, pid := range slices.Sorted(maps.Keys(s.processes)) {
		all = append(all, s.processes[pid])
	}
	return all
}

func (s *system) newRef() term.Ref {
	s.lastUnique++
	return term.Ref(s.lastUnique)
}

func (s *system) roots(c *term.Census) {
	for _, p := range s.processes {
		p.roots(c)
	}
	for _, p := range s.dying {
		p.roots(c)
	}
	c.Add(s.persistent)
	for _, m := range s.monitors {
		c.Add(m.tag, m.item)
	}
	for _, t := range s.timers {
		c.Add(t.message)
	}
	c.AddBytes(relationSize*(2*len(s.monitors)+len(s.aliases)+len(s.timers)) + processSize*len(s.queue))
}
