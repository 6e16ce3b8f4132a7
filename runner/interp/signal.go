package interp

import (
	"maps"
	"slices"

	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// relations are the ties of a process to others. Signals take effect at once,
// which is one of the orders that Erlang allows.
type relations struct {
	trapExit bool
	priority term.Term // nil for normal; the scheduler disregards it
	parent   term.Term // nil if the run started it
	name     term.Term // nil if it is not registered
	lastName term.Term

	links set[term.Pid]
	refs  set[term.Ref] // the monitors by it and of it, and its aliases
}

// relationSize is what a link, a monitor, an alias or a timer takes, in bytes.
const relationSize = 128

type set[T term.Pid | term.Ref] map[T]struct{}

func (s *set[T]) add(item T) {
	if *s == nil {
		*s = set[T]{}
	}
	(*s)[item] = struct{}{}
}

// sorted keeps the order of Go's maps out of a schedule.
func (s set[T]) sorted() []T { return slices.Sorted(maps.Keys(s)) }

type monitor struct {
	watcher, target *process
	tag, item       term.Term
}

type alias struct {
	owner     *process
	once      bool // the first message ends it, and its monitor
	monitored bool // it ends with its monitor
}

// whereis returns the live process that a pid or a local name stands for, or nil.
func (s *system) whereis(name term.Term) *process {
	if pid, ok := name.(term.Pid); ok {
		return s.processes[pid]
	}
	if pair := term.Elems(name, 2); pair != nil {
		if term.As[term.Atom](pair[1]) != atomNode {
			return nil
		}
		name = pair[0]
	}
	return s.registered[term.As[term.Atom](name)]
}

func (p *process) send(to, value term.Term) {
	origin := p.takeTag()
	var target *process
	if ref, ok := to.(term.Ref); !ok {
		target = p.whereis(to)
	} else if a := p.aliases[ref]; a != nil {
		target = a.owner
		if a.once {
			p.forget(ref)
		}
	}
	switch {
	case target != nil:
		target.deliver(value, origin)
		p.handOn(origin)
	case to == groupLeader:
		panic(&term.Unsupported{What: "messages to the group leader"})
	default:
		term.Require(!term.Is[term.Atom](to))
	}
}

func (p *process) linkTo(other *process) {
	if other != p {
		p.heap.Alloc(2 * relationSize)
		p.links.add(other.pid)
		other.links.add(p.pid)
	}
}

// monitor starts to watch a pid or a name. The reference is that of the message to come.
func (p *process) monitor(item, tag term.Term, asAlias *alias) term.Ref {
	target, ref := p.whereis(item), p.newRef()
	if term.Is[term.Atom](item) {
		item = p.heap.Tuple(item, atomNode)
	}
	p.heap.Alloc(3 * relationSize)
	p.monitors[ref] = &monitor{p, target, tag, item}
	p.refs.add(ref)
	if asAlias != nil {
		p.aliases[ref] = asAlias
	}
	if target == nil {
		p.down(ref, atomNoproc)
	} else {
		target.refs.add(ref)
	}
	return ref
}

func (s *system) down(ref term.Ref, reason term.Term) {
	m := s.monitors[ref]
	s.demonitor(ref)
	m.watcher.deliver(s.heap.Tuple(m.tag, ref, atomProcess, m.item, reason), trace.Unknown)
}

func (s *system) demonitor(ref term.Ref) {
	m := s.monitors[ref]
	if m == nil {
		return
	}
	delete(s.monitors, ref)
	if m.target != nil && m.target != m.watcher {
		delete(m.target.refs, ref)
	}
	if a := s.aliases[ref]; a == nil || a.monitored {
		delete(s.aliases, ref)
		delete(m.watcher.refs, ref)
	}
}

func (s *system) unalias(ref term.Ref) {
	if a := s.aliases[ref]; a != nil && s.monitors[ref] == nil {
		delete(a.owner.refs, ref)
	}
	delete(s.aliases, ref)
}

// forget ends the monitor and the alias that a reference names.
func (s *system) forget(ref term.Ref) {
	s.demonitor(ref)
	s.unalias(ref)
}

// An exit is a process that is to end, with its reason.
type exit struct {
	*process
	reason term.Term
}

// survives gives an exit signal to p, unless it is one that ends p.
func (p *process) survives(from term.Pid, reason term.Term) bool {
	if p.trapExit {
		p.deliver(p.heap.Tuple(atomEXIT, from, reason), trace.Unknown)
	}
	return p.trapExit || reason == atomNormal
}

// terminate ends a process, and those that its links take along.
func (s *system) terminate(first *process, reason term.Term) {
	for exits := []exit{{first, reason}}; len(exits) > 0; exits = exits[1:] {
		p, reason := exits[0].process, exits[0].reason
		if p.state == dead {
			continue
		}
		s.release(p)
		if p.ended != nil {
			p.ended(nil, &term.Exception{Class: term.Exit, Reason: reason, Stack: term.Nil})
		}
		for _, pid := range p.links.sorted() {
			if other := s.processes[pid]; other != nil {
				delete(other.links, p.pid)
				if !other.survives(p.pid, reason) {
					exits = append(exits, exit{other, reason})
				}
			}
		}
		for _, ref := range p.refs.sorted() {
			if m := s.monitors[ref]; m != nil && m.watcher != p {
				s.down(ref, reason)
			} else {
				s.forget(ref)
			}
		}
	}
}

func (s *system) release(p *process) {
	s.heap.Work(4 + len(p.links) + len(p.refs))
	p.endReceive()
	p.state = dead
	s.dying = append(s.dying, p)
	delete(s.processes, p.pid)
	if p.name != nil {
		delete(s.registered, term.As[term.Atom](p.name))
	}
}
