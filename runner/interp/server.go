package interp

import (
	"reflect"
	"slices"

	"erlflow/cfa/model"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A server is what a process knows of its gen_server, to confirm that what one callback returns is what the next gets.
type server struct {
	kept      serverState
	callbacks []runningCallback
}

type serverState struct {
	module      term.Atom
	state, next term.Term
}

// is reports whether two states are the very same term, in one module.
func (s serverState) is(other serverState) bool {
	return s.module == other.module && s.state != nil && s.state == other.state
}

type runningCallback struct {
	callback *model.Callback // nil if it is not measured
	given    serverState
}

func (s *server) roots(c *term.Census) {
	c.Add(s.kept.state, s.kept.next)
	for _, running := range s.callbacks {
		c.Add(running.given.state)
	}
}

// callBack is erlflow:callback(Origin, Module, Name, Args), which is apply/3 for a behaviour. A call of concluded must follow it.
func callBack(p *process, a []term.Term) *function {
	origin := uint32(term.As[term.Int](a[0]))
	f := applyMFA(p, a[1:])
	running := runningCallback{callback: f.callback, given: serverState{module: f.mfa.module}}
	if f.callback != nil {
		param := func(role model.Role) term.Term {
			if i := f.callback.Param(role); i >= 0 {
				return p.args()[i]
			}
			return nil
		}
		running.given.state = param(model.State)
		payload := param(model.Payload)
		channel := f.callback.On
		isContinued := channel != model.Continue || p.kept.next == payload
		if !p.kept.is(running.given) || !isContinued {
			p.reportMarker(trace.Forget)
		}
		p.reportMarker(trace.Dispatch, origin, uint32(channel), fingerprint(p.heap, payload), fingerprint(p.heap, param(model.From)))
		p.handOn(origin)
	}
	p.heap.Alloc(callerSize)
	p.callbacks = append(p.callbacks, running)
	return f
}

// concluded is erlflow:concluded(Result), which ends a callback and returns the result.
func concluded(p *process, a []term.Term) term.Term {
	last := len(p.callbacks) - 1
	running, result := p.callbacks[last], a[0]
	p.callbacks = p.callbacks[:last]
	if running.callback == nil {
		return result
	}
	p.kept = running.given
	i := slices.IndexFunc(running.callback.Returns, func(r model.Return) bool { return hasTag(result, r.Tag, r.Size) })
	if i < 0 {
		p.reportMarker(trace.Conclude, 0, 0)
		return result
	}
	at := running.callback.Returns[i]
	fields := term.As[*term.Tuple](result).Elems
	p.kept.state = fields[at.State-1]
	if at.Continue != 0 {
		if next := heldBy(fields[at.Continue-1], model.GenServer.Continuation); next != nil {
			p.kept.next = next
		}
	}
	if at.Reply != 0 {
		p.reportMarker(trace.Conclude, uint32(i+1), 1, fingerprint(p.heap, fields[at.Reply-1]))
	} else {
		p.reportMarker(trace.Conclude, uint32(i+1), 0)
	}
	return result
}

func hasTag(t term.Term, tag string, size int) bool {
	fields := term.Elems(t, size)
	return len(fields) > 0 && nameOf(fields[0]) == tag
}

// heldBy returns what a tagged tuple holds, and nil for any other term.
func heldBy(t term.Term, tagged model.Tagged) term.Term {
	if !hasTag(t, tagged.Tag, tagged.Size) {
		return nil
	}
	return term.Elems(t, tagged.Size)[tagged.Size-1]
}

// fingerprint is model.Fingerprint. Messages are never copied here, so a term's address tells it from all others, in constant time.
func fingerprint(h *term.Heap, t term.Term) uint32 {
	for request := unwrapped(t); request != nil; request = unwrapped(t) {
		h.Work(1)
		t = request
	}
	if value := reflect.ValueOf(t); value.Kind() == reflect.Pointer {
		return uint32(value.Pointer() >> 3)
	}
	return keyOf(h, t)
}

// unwrapped returns the request in an envelope, and nil for any other term.
func unwrapped(t term.Term) term.Term {
	for _, envelope := range model.GenServer.Envelopes {
		if request := heldBy(t, envelope.Tagged); request != nil {
			return request
		}
	}
	return nil
}
