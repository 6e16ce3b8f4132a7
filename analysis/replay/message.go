package replay

import (
	"erlflow/analysis/flow"
	"erlflow/cfa/model"
	"erlflow/runner/trace"
)

// A message is what a tag stands for: a value on its way to a process, or the call that starts one.
type message struct {
	tag         uint32
	from        *node
	payload     shadow
	fingerprint uint32
	spawn       *call

	taken            bool
	awaited          bool       // its sender waits for the reply
	server           *process   // that has taken it
	callbackModule   *module    // that has taken it
	replyTo          uint32     // the fingerprint of its From
	letters          flow.Level // of the edge to the server
	reply            shadow
	replied          bool
	replyFingerprint uint32
}

func (m *message) channel() model.Channel {
	if m.spawn != nil {
		return 0
	}
	return m.from.library.Message.Channel
}

// answer sets the reply. The sender reads only the first.
func (m *message) answer(reply shadow, fingerprint uint32) {
	if !m.replied {
		m.reply, m.replyFingerprint, m.replied = reply, fingerprint, true
	}
}

// await returns the reply, unless the sender has got another. The server has sent it, but its walk may not have come so far.
func (m *message) await(fingerprint uint32) shadow {
	if !m.replied && m.server != nil {
		m.server.settle()
	}
	if fingerprint != m.replyFingerprint {
		return shadow{}
	}
	return m.reply
}

// inFlight holds the messages that are under way.
//
// No event says that plain code has taken one, so of more than maxMessages the older half is forgotten.
type inFlight struct {
	young, old map[uint32]*message // by tag
	waiting    map[uint32]*message // the calls that a callback has taken, by the fingerprint of their From
}

const maxMessages = 1 << 20

func (p *inFlight) add(m *message) {
	if p.young == nil || len(p.young) >= maxMessages/2 {
		p.young, p.old = map[uint32]*message{}, p.young
	}
	p.young[m.tag] = m
}

func (p *inFlight) find(tag uint32) *message {
	if m := p.young[tag]; m != nil {
		return m
	}
	return p.old[tag]
}

// release forgets a message once neither end needs it.
func (p *inFlight) release(m *message) {
	if m.taken && !m.awaited {
		delete(p.young, m.tag)
		delete(p.old, m.tag)
	}
}

// expectReply notes the From of a request, if its sender waits.
func (p *inFlight) expectReply(m *message, from uint32) {
	if !m.awaited {
		return
	}
	if p.waiting == nil {
		p.waiting = map[uint32]*message{}
	}
	m.replyTo = from
	p.waiting[from] = m
}

func (p *inFlight) abandon(m *message) {
	if p.waiting[m.replyTo] == m {
		delete(p.waiting, m.replyTo)
	}
	m.awaited = false
	p.release(m)
}

// takeMessage returns the message with a tag, unless a process has taken it before.
func (p *process) takeMessage(tag uint32) *message {
	m := p.inFlight.find(tag)
	if m == nil || m.taken {
		return nil
	}
	m.taken, m.server = true, p
	p.inFlight.release(m)
	return m
}

// send adds the message of a library call.
func (p *process) send(t *libraryCall, slots []shadow) {
	n, l := t.node, t.node.library
	m := &message{tag: t.word(&l.tag), from: n, payload: p.compute(l.payload, t, slots), fingerprint: t.word(&l.fingerprint)}
	switch {
	case m.channel() == model.Reply:
		if request := p.inFlight.waiting[m.tag]; request != nil && request.from.fn.module.unit == n.fn.module.unit {
			request.answer(p.via(m.payload, flow.Message|p.follow(n, request.from)), m.fingerprint)
		}
	case m.tag >= trace.FirstTag:
		t.sent, m.awaited = m, m.channel() == model.Call
		p.inFlight.add(m)
	}
}

// receive returns the message that a Receive has taken (rule 4).
func (p *process) receive(n *node, origin trace.Origin) shadow {
	m := p.takeMessage(origin)
	if m == nil || m.channel() != model.Info || m.from.fn.module.unit != n.fn.module.unit {
		return shadow{}
	}
	return p.via(m.payload, flow.Message|p.follow(m.from, n))
}

// spawn adds the call that a library call makes in another process.
func (p *process) spawn(t *libraryCall, slots []shadow) {
	l := t.node.library
	m := &message{tag: t.word(&l.tag), from: t.node, spawn: &call{unit: t.node.fn.module.unit, from: t.node}}
	p.applied(m.spawn, t, slots)
	if l.Apply.Where == model.Remote {
		m.awaited, m.spawn.continuation = true, &continuation{request: m}
		p.expect(m.spawn) // on its own node, the caller may make the call itself
	}
	t.sent = m
	p.inFlight.add(m)
}

// born takes the first event of a process that a measured spawn has started.
func (p *process) born(tag uint32) {
	if m := p.takeMessage(tag); m != nil && m.spawn != nil {
		p.expect(m.spawn)
	}
}
