package cfa

import (
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A process stands for all that one site starts, for all the servers of one
// callback module, or for all in which outside code calls one function.
type process struct {
	pid      *place
	inbox    *place // the receivers of its plain messages
	handlers *place // the receivers of its requests
	start    Node   // the site, if there is one
	initial  []Func // none for a process of outside code
	names    []string
}

func (s *solver) newProcess(start Node) *process {
	p := &process{inbox: s.union(), handlers: s.union(), start: start}
	p.pid = s.constant(value{sort: anything, shape: s.shapes.Of(shape.Handle), process: p})
	s.processes = append(s.processes, p)
	return p
}

// runIn makes f an initial function of a process.
func (s *solver) runIn(p *process, f Func) {
	if p.initial == nil {
		s.include(p.handlers, s.unknown) // it may enter a behaviour's loop, or speak its protocol
	}
	p.initial = append(p.initial, f)
	s.include(s.self(f), p.pid)
	s.include(p.inbox, s.inbox(f))
}

// self returns the place of the pids of the processes that may run a function.
func (s *solver) self(f Func) *place {
	fn, m := s.function(f), s.modules[f.Module]
	if fn.self != nil {
		return fn.self
	}
	fn.self = s.ruled(func(c *cell) {
		if c.sort < anything {
			return
		}
		if m.entered[f.ID] && !fn.callback {
			s.pull(c, s.visitor(f).pid)
		}
		s.eachCaller(f, func(m *module, call *flowgraph.Node) { s.pull(c, s.self(m.function(call.Func))) })
	})
	return fn.self
}

// visitor returns the process in which outside code calls a function.
func (s *solver) visitor(f Func) *process {
	fn := s.function(f)
	if fn.visitor == nil {
		fn.visitor = s.newProcess(Node{})
		s.include(fn.visitor.inbox, s.inbox(f))
		s.include(fn.visitor.inbox, s.open(leaves))
		s.include(fn.visitor.handlers, s.open(leaves))
	}
	return fn.visitor
}

// inbox returns the place of the receives that a call of a function may run.
func (s *solver) inbox(f Func) *place {
	fn, m := s.function(f), s.modules[f.Module]
	if fn.inbox != nil {
		return fn.inbox
	}
	fn.inbox = s.ruled(func(c *cell) {
		steps := m.stepsOf(f.ID)
		for i := range steps {
			st := &steps[i]
			switch callee, runs := m.runs(st); {
			case runs:
				s.pull(c, s.inbox(callee))
			case st.dead:
			case st.kind == flowgraph.Receive:
				s.offer(c, s.newValue(value{sort: receivers, receive: Node{Module: m.id, ID: st.node}}))
			case st.kind == flowgraph.Call && m.mayReceive(st.callee):
				s.pull(c, s.open(shared))
			}
		}
	})
	return fn.inbox
}

// mayReceive reports whether a callee whose code the solver does not follow may take a message.
func (u *unit) mayReceive(callee int32) bool {
	described := u.models[callee]
	if u.Callees[callee].Module == "erlang" && u.Callees[callee].Local == 0 {
		return false
	}
	return described == nil || described.Enter != nil || described.Message != nil || described.Apply != nil && described.Apply.Where != model.Here
}

// A name is a registered name: an atom, in the scope local, global or via.
type name struct{ scope, atom string }

// registry returns the place of the pids that have a name.
func (s *solver) registry(n name) *place {
	if s.names[n] == nil {
		s.names[n] = s.union(s.open(shared))
	}
	return s.names[n]
}

// watchNames finds the names in a place, in all of OTP's notations. What is no name goes to other.
func (s *solver) watchNames(at *place, found func(name), other func(*value)) {
	in := func(scope string, at *place) {
		s.watch(at, anything, func(v *value) {
			switch {
			case v.sort == atoms:
				found(name{scope, s.atomOf(v.shape)})
			case v.isOpen():
				other(v)
			default:
				other(s.values[unknown])
			}
		})
	}
	s.watch(at, anything, func(v *value) {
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

func (s *solver) register(names, pid *place) {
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

// pids returns the place of the processes that some pids or names denote.
func (s *solver) pids(destination *place) *place {
	return s.ruled(func(c *cell) {
		if c.sort >= anything {
			s.watchNames(destination, func(n name) { s.pull(c, s.registry(n)) }, func(v *value) {
				if v.isOpen() || v.process != nil {
					s.offer(c, v)
				}
			})
		}
	})
}
