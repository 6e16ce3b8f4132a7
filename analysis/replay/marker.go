package replay

import (
	"erlflow/cfa/model"
	"erlflow/runner/trace"
)

// marker takes an event that belongs to no point (rule 6). Plain code is running, so the walk first goes on to where that was called.
func (p *process) marker(marker trace.Marker, payload []uint32) {
	p.advance(nil)
	p.raising = false
	switch marker {
	case trace.Born:
		p.born(payload[0])
	case trace.Detour:
		p.detour()
	case trace.Iteration:
		p.iteration(payload[0] != 0)
	case trace.Accept:
		if t := p.loop(); t != nil {
			t.accepted = append(t.accepted, t.calls)
		}
	case trace.Intercept:
		p.intercept()
	case trace.PassThrough:
		p.passThrough(payload[0])
	case trace.MockReturn:
		p.mockReturn(payload[0] != 0)
	case trace.MockRaise:
		p.mockRaise(payload[0] != 0)
	case trace.Select:
		p.ownServer().selected = payload[0]
	case trace.Confuse:
		p.ownServer().confuse(payload[0])
	case trace.Forget:
		*p.ownServer().selectedState() = state{}
	case trace.Dispatch:
		p.dispatch(delivery{origin: payload[0], channel: model.Channel(payload[1]), fingerprint: payload[2], from: payload[3]})
	case trace.Postpone:
		p.postpone()
	case trace.Conclude:
		p.conclude(int(payload[0]), payload[2:])
	case trace.StartChild:
		p.startChild(int(payload[0]))
	}
}
