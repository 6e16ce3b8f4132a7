package cfa

import (
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A process stands for all that one site starts, for all the servers of one
// callback module, or for all in which outside code calls one function.
type process struct {
	pid       *setVar
	receivers *setVar // the receivers of its plain messages
	callbacks *setVar // the receivers of its requests
	start     Node    // the site, if there is one
	initial   []Func  // none for a process of outside code
	names     []string
}

func (s *solver) newProcess(start Node) *process {
	p := &process{receivers: s.union(), callbacks: s.union(), start: start}
	p.pid = s.constant(value{sort: anything, shape: s.shapes.Of(shape.Handle), process: p})
	s.processes = append(s.processes, p)
	return p
}

// runIn makes f an initial function of a process (rule 8).
func (s *solver) runIn(p *process, f Func) {
	if p.initial == nil {
		s.include(p.callbacks, s.unknown) // it may enter a behaviour's loop, or speak its protocol
	}
	p.initial = append(p.initial, f)
	s.include(s.self(f), p.pid)
	s.include(p.receivers, s.receives(f))
}

// self returns the set variable for the pids of the processes that may run a function.
func (s *solver) self(f Func) *setVar {
	fn := s.function(f)
	m := s.modules[f.Module]
	if fn.self != nil {
		return fn.self
	}
	fn.self = s.lazy(func(q *query) {
		if q.sort < anything {
			return
		}
		if m.exposed[f.ID] && !fn.callback {
			s.pull(q, s.outsideProcess(f).pid)
		}
		s.eachCaller(f, func(m *module, call *flowgraph.Node) { s.pull(q, s.self(m.function(call.Func))) })
	})
	return fn.self
}

// outsideProcess returns the process in which outside code calls a function.
func (s *solver) outsideProcess(f Func) *process {
	fn := s.function(f)
	if fn.outsideProcess == nil {
		fn.outsideProcess = s.newProcess(Node{})
		s.include(fn.outsideProcess.receivers, s.receives(f))
		s.include(fn.outsideProcess.receivers, s.top(leaves))
		s.include(fn.outsideProcess.callbacks, s.top(leaves))
	}
	return fn.outsideProcess
}

// receives returns the set variable for the receives that a call of a function may run.
func (s *solver) receives(f Func) *setVar {
	fn := s.function(f)
	m := s.modules[f.Module]
	if fn.receives != nil {
		return fn.receives
	}
	fn.receives = s.lazy(func(q *query) {
		transfers := m.transfersOf(f.ID)
		for i := range transfers {
			tr := &transfers[i]
			switch callee, runs := m.runs(tr); {
			case runs:
				s.pull(q, s.receives(callee))
			case tr.dead:
			case tr.kind == flowgraph.Receive:
				s.offer(q, s.newValue(value{sort: receivers, receive: Node{Module: m.id, ID: tr.node}}))
			case tr.kind == flowgraph.Call && m.mayReceive(tr.callee):
				s.pull(q, s.top(shared))
			}
		}
	})
	return fn.receives
}

// mayReceive reports whether a callee whose code the solver does not follow may take a message.
func (m *linkedModule) mayReceive(callee int32) bool {
	described := m.models[callee]
	if m.Callees[callee].Module == "erlang" && m.Callees[callee].Local == 0 {
		return false
	}
	return described == nil || described.Enter != nil || described.Message != nil || described.Apply != nil && described.Apply.Where != model.Here
}

// A name is a registered name: an atom, in the scope local, global or via.
type name struct{ scope, atom string }

// registry returns the set variable for the pids that have a name.
func (s *solver) registry(n name) *setVar {
	if s.names[n] == nil {
		s.names[n] = s.union(s.top(shared))
	}
	return s.names[n]
}

// watchNames finds the names in a set variable, in all of OTP's notations. What is no name goes to other.
func (s *solver) watchNames(x *setVar, found func(name), other func(*value)) {
	in := func(scope string, x *setVar) {
		s.watch(x, anything, func(v *value) {
			switch {
			case v.sort == atoms:
				found(name{scope, s.atomOf(v.shape)})
			case v.isTop():
				other(v)
			default:
				other(s.values[unknown])
			}
		})
	}
	s.watch(x, anything, func(v *value) {
		if v.sort == atoms {
			found(name{"local", s.atomOf(v.shape)})
			return
		}
		if v.sort != tuples {
			other(v)
			return
		}
		size, _ := s.shapes.SizeOf(v.shape)
		tag, isTagged := s.shapes.AtomOf(s.shapes.Element(v.shape, 1))
		switch {
		case size == 2 && (tag == "local" || tag == "global"):
			in(tag, v.part(2))
		case size == 2 && isTagged: // {Name, Node}
			in("local", v.part(1))
		case size == 2:
			in("local", v.part(1))
			other(s.values[unknown])
		case size == 3 && tag == "via" && s.shapes.IsAtom(s.shapes.Element(v.shape, 2), "global"):
			in("global", v.part(3))
		case size == 3 && tag == "via":
			in("via", v.part(3))
		default:
			other(s.values[unknown])
		}
	})
}

// noNames are the atoms that stand for a lack of a process or an option. They get
// to both registrations and sends, and would join the two. A send to one is open.
var noNames = map[string]bool{"undefined": true, "true": true, "false": true}

func (s *solver) register(names, pid *setVar) {
	s.watchNames(names, func(n name) {
		if noNames[n.atom] {
			return
		}
		s.include(s.registry(n), pid)
		s.watch(pid, anything, func(v *value) {
			if v.process != nil {
				v.process.names = append(v.process.names, n.atom)
			}
		})
	}, func(*value) {})
}

// pids returns the set variable for the processes that some pids or names denote.
func (s *solver) pids(destination *setVar) *setVar {
	return s.lazy(func(q *query) {
		if q.sort >= anything {
			s.watchNames(destination, func(n name) { s.pull(q, s.registry(n)) }, func(v *value) {
				if v.isTop() || v.process != nil {
					s.offer(q, v)
				}
			})
		}
	})
}
