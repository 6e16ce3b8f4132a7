package interp

import "erlflow/runner/trace"

// The sink keeps the shadow of a tagged message until something takes the tag.
// So that it holds no more than the mailboxes do, each tag that measured code
// can no longer take is reported as taken by trace.Nobody.

// tags are those that a process has in hand. Each is trace.Unknown if there is none.
type tags struct {
	tag      uint32       // for the send or spawn that is under way
	unsent   []unsentTag  // those that no mailbox or new process has yet; a call may ask a registry for its server
	born     uint32       // of its own spawn, until that is reported
	received trace.Origin // of the message that plain code has just taken, which may go on to a callback
	origin   trace.Origin // for the receive that is about to report
}

type unsentTag struct {
	tag   uint32
	depth int // of the frame that drew it
}

// drawTag returns a fresh tag, for the next send or spawn.
func (p *process) drawTag() uint32 {
	p.loseUnsent(len(p.callers))
	p.lastTag++
	p.tag = p.lastTag
	p.unsent = append(p.unsent, unsentTag{p.lastTag, len(p.callers)})
	return p.tag
}

// takeTag returns the origin of the message that the process is sending.
func (p *process) takeTag() trace.Origin {
	tag := p.tag
	p.tag = trace.Unknown
	return tag
}

// handOn notes that a mailbox, a new process or a callback has a tag now.
func (p *process) handOn(tag uint32) {
	if last := len(p.unsent) - 1; last >= 0 && p.unsent[last].tag == tag {
		p.unsent = p.unsent[:last]
	}
	if p.received == tag {
		p.received = trace.Unknown
	}
}

// lose gives up a tag.
func (m *machine) lose(tag *uint32) {
	if *tag >= trace.FirstTag {
		m.lost = append(m.lost, trace.Born, *tag)
	}
	*tag = trace.Unknown
}

// loseUnsent gives up the tags of the calls that have ended, which are those from a depth on.
func (p *process) loseUnsent(depth int) {
	for last := len(p.unsent) - 1; last >= 0 && p.unsent[last].depth >= depth; last-- {
		p.lose(&p.unsent[last].tag)
		p.unsent = p.unsent[:last]
	}
}

// loseAll gives up the tags of a process that has ended.
func (p *process) loseAll() {
	p.loseUnsent(0)
	p.lose(&p.born)
	p.lose(&p.received)
	for i := range p.messages {
		p.lose(&p.messages[i].origin)
	}
}

// reportLost must follow the events of the running process, which may have the sends.
func (m *machine) reportLost() {
	if len(m.lost) > 0 {
		m.relay.events(trace.Nobody, m.lost)
		m.lost = m.lost[:0]
	}
}
