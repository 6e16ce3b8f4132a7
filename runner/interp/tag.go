package interp

import "erlflow/runner/trace"

// The sink keeps the shadow of a tagged message until something takes the tag.
// So that it holds no more than the mailboxes do, each tag that measured code
// can no longer take is reported as taken by trace.Nobody.

// tags are those that a process has in hand. Each is trace.Direct if there is none.
type tags struct {
	tag      uint32       // for the send or spawn that is under way
	unsent   uint32       // the last that it drew, until a mailbox or a new process has it
	born     uint32       // of its own spawn, until that is reported
	received trace.Origin // of the message that plain code has just taken, which may go on to a callback
	origin   trace.Origin // for the receive or the callback that is about to report
}

// drawTag returns a fresh tag, for the next send or spawn.
func (p *process) drawTag() uint32 {
	p.lose(&p.unsent)
	p.lastTag = max(p.lastTag+1, trace.FirstTag)
	p.tag, p.unsent = p.lastTag, p.lastTag
	return p.tag
}

// takeTag returns the origin of the message that the process is sending.
func (p *process) takeTag() trace.Origin {
	tag := max(p.tag, trace.Unknown)
	p.tag = trace.Direct
	return tag
}

// handOn notes that a mailbox, a new process or a callback has a tag now.
func (p *process) handOn(tag uint32) {
	if p.unsent == tag {
		p.unsent = trace.Direct
	}
	if p.received == tag {
		p.received = trace.Direct
	}
}

// lose gives up a tag.
func (m *machine) lose(tag *uint32) {
	if *tag >= trace.FirstTag {
		m.lost = append(m.lost, trace.Born, *tag)
	}
	*tag = trace.Direct
}

// loseAll gives up the tags of a process that has ended.
func (p *process) loseAll() {
	p.lose(&p.unsent)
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
