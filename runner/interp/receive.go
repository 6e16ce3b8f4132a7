package interp

import (
	"time"

	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

type message struct {
	value  term.Term
	origin trace.Origin
}

// messageSize is what a message takes beside its value, in bytes: its place in the mailbox and in the replay's post.
const messageSize = 160

// A mailbox is the messages of a process, and the state of the receive that waits for one.
type mailbox struct {
	messages []message
	scanned  int // how many of them match no row
	timeout  *timer
	timedOut bool
}

// deliver puts a message in the mailbox of a live process.
func (p *process) deliver(value term.Term, origin trace.Origin) {
	p.heap.Alloc(messageSize)
	p.messages = append(p.messages, message{value, origin})
	p.wake()
}

// remove takes time in proportion to i, as finding the message did.
func (m *mailbox) remove(i int) {
	copy(m.messages[1:], m.messages[:i])
	m.messages[0] = message{}
	if len(m.messages) == 1 {
		m.messages = m.messages[:0]
	} else {
		m.messages = m.messages[1:]
	}
}

func (p *process) endReceive() {
	p.cancel(p.timeout)
	p.scanned, p.timeout, p.timedOut = 0, nil, false
}

func (c *compiler) receive(n *flowgraph.Node, in *instr, timeout []operand) step {
	all := c.rows(n.Rows)
	rows, after := all[:len(all)-len(timeout)], &all[len(all)-1]
	in.preemptible = true
	return func(p *process) *instr {
		p.lose(&p.received)
		for ; !p.timedOut && len(rows) > 0 && p.scanned < len(p.messages); p.scanned++ {
			p.heap.Work(in.cost)
			m := p.messages[p.scanned]
			if r := p.choose(rows, append(p.subjects[:0], m.value)); r != nil {
				p.remove(p.scanned)
				p.endReceive()
				if r.point != nil {
					p.origin = m.origin
				} else {
					p.received = m.origin
				}
				return p.take(r)
			}
		}
		if len(timeout) > 0 && p.expired(timeout[0].get(p)) {
			p.endReceive()
			return p.take(after)
		}
		p.state = waiting
		return nil
	}
}

// expired reports whether a receive has waited long enough. The first time, it starts the timer.
func (p *process) expired(timeout term.Term) bool {
	const longest = 1<<32 - 1
	if p.timeout != nil || timeout == atomInfinity {
		return p.timedOut
	}
	ms, ok := timeout.(term.Int)
	if !ok || ms < 0 || ms > longest {
		p.endReceive()
		panic(term.Failure("timeout_value"))
	}
	if ms > 0 {
		p.timeout = p.startTimer(&timer{waiter: p}, time.Duration(ms)*time.Millisecond)
	}
	return ms == 0
}
