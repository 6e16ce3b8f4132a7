package interp

import (
	"slices"

	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A point is a trace.Point, compiled.
type point struct {
	event   uint32
	payload []selector
}

// A reporter is what a process needs to report its path.
type reporter struct {
	id       trace.Process
	test     trace.TestID // to which the sink attributes its events
	reported bool         // the sink knows of it
	tags
	server
}

func (c *compiler) point(id trace.PointID) *point {
	if id == 0 {
		return nil
	}
	planned := &c.plan.Points[id]
	s := &point{event: c.plan.Event(id)}
	for _, selector := range planned.Payload {
		s.payload = append(s.payload, c.selector(planned, selector))
	}
	return s
}

// report adds the event of a point, which may be nil. The result is that of a call that has returned.
func (p *process) report(s *point, result term.Term) {
	switch {
	case s == nil:
	case s.payload == nil:
		p.events = append(p.events, s.event)
	default:
		p.reportPayload(s, result)
	}
}

func (p *process) reportPayload(s *point, result term.Term) {
	// A limit may strike in a selector, and must not leave half an event.
	words := append(p.events, s.event) //nolint:gocritic // assigned below
	for _, selector := range s.payload {
		words = selector(p, result, words)
	}
	p.events = words
	if len(words) >= batchSize {
		p.flush()
	}
}

// reportMarker adds a marker.
func (p *process) reportMarker(marker trace.Marker, payload ...uint32) {
	p.events = append(append(p.events, marker), payload...)
}

// flush hands the events of the running process to the sink.
func (p *process) flush() {
	if len(p.events) == 0 {
		return
	}
	id, events := p.id, p.events
	p.events, p.reported = events[:0], true
	if test := p.currentTest(); test != p.test {
		p.test = test
		p.relay.later(func(sink trace.Sink) { sink.Attribute(id, test) })
	}
	if p.born != trace.Unknown {
		events = slices.Insert(events, 0, trace.Born, p.born)
		p.born = trace.Unknown
	}
	p.relay.events(id, events)
	p.reportLost()
}

// retire tells the sink that a process has no more events.
func (p *process) retire() {
	if !p.reported {
		return
	}
	id, initial, name := p.id, p.initial, nameOf(p.lastName)
	p.reported = false
	p.relay.later(func(sink trace.Sink) {
		sink.Describe(id, initial.String(), name)
		sink.Exit(id)
	})
}
