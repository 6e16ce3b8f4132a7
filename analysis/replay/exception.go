package replay

import (
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// An exception is one on its way to a handler. The zero value is one of the
// runtime, or one that has passed through plain code.
type exception struct {
	origin *node // the Raise
	reason shadow
	via    flow.Level // loose, if it has left a loose call
}

// class returns the class of an exception that has an origin, or "" if only the run knows it.
func (e exception) class() string {
	m := e.origin.fn.module
	class, _ := m.Raised(&m.Nodes[e.origin.id])
	return class
}

// fault takes a Fault event (rule 9).
func (p *process) fault(n *node) {
	switch {
	case n.form == flowgraph.Head:
		p.advance(nil)
		p.enter(n.fn)
		p.advance(nil)
	case n.kind == flowgraph.Comprehend:
		// An exception from within has been unwound already. Any other is a generator's or a template's.
		p.advance(nil)
		if p.raising || len(p.frames) == 0 {
			return
		}
	case n.kind.IsCall() || n.kind == flowgraph.Handler:
		p.reach(n)
		if p.raising {
			p.raise(p.raised)
			return
		}
	default:
		p.advance(n)
		if len(p.frames) == 0 || p.top().at != n {
			p.resynchronize(n)
		} else if f := p.top(); f.progress != waiting {
			p.credit(p.slots(f), n.uses)
		}
	}
	p.raise(exception{})
}

// raise unwinds from the top frame's node: to a handler, or to a call that will report what became of the exception.
func (p *process) raise(e exception) {
	p.call.fn, p.raising = nil, true
	for {
		f := p.top()
		if handler := f.at.handler; handler != nil {
			p.endLibraryCall(f)
			p.arrive(f, handler)
			break
		}
		continuation := f.continuation
		e.via |= f.via
		p.discard()
		if continuation != toCaller || p.top().at.reportsEnd {
			e = p.throwAcross(continuation, e)
			break
		}
	}
	p.raised = e
}

// throwAcross returns what is known of an exception once it has left a frame with the given continuation.
func (p *process) throwAcross(continuation *continuation, e exception) exception {
	if continuation == toCaller || continuation == toLoop {
		return e
	}
	if continuation != nil && continuation.mock != nil {
		continuation.mock.raised = e
	}
	return exception{}
}

// arrive moves a frame to a handler.
func (p *process) arrive(f *frame, handler *node) {
	s := step{from: handler.partner, to: handler}
	if handler.kind == flowgraph.Finally {
		s.from = nil
	}
	handler.caught.hits++
	p.noteStep(f, &handler.caught, s)
	f.at, f.progress = handler, arrived
}

// handle returns the reason that a Handler or a Catch takes (rule 4).
func (p *process) handle(n *node) shadow {
	e := p.raised
	if !p.raising || e.origin == nil {
		return shadow{}
	}
	return p.via(e.reason, flow.Result|e.via|p.follow(e.origin, n))
}

// catch returns the value of a Catch.
func (p *process) catch(n *node) shadow {
	reason := p.handle(n)
	if reason == (shadow{}) {
		return reason
	}
	switch p.raised.class() {
	case "throw":
		return reason
	case "exit":
		return tuple(shadow{}, reason)
	case "error":
		return tuple(shadow{}, tuple(reason, shadow{}))
	default:
		return shadow{}
	}
}

// keep returns what a Finally holds during its section: the exception, if one has led there.
func (p *process) keep() shadow {
	if !p.raising {
		return shadow{}
	}
	e := p.raised
	if e.origin == nil {
		return compose(keptObject, 0)
	}
	if e.origin.raiseIndex == 0 {
		p.raises = append(p.raises, e.origin)
		e.origin.raiseIndex = uint32(len(p.raises))
	}
	return compose(keptObject, e.origin.raiseIndex, p.via(e.reason, e.via))
}

func (p *process) release(kept shadow) exception {
	if kept.object.word == 0 {
		return exception{}
	}
	return exception{origin: p.raises[kept.object.word-1], reason: kept.object.parts[0]}
}
