package replay

import "slices"

// An interception is a call that a mock has taken, and may pass through to the callee.
type interception struct {
	call call
	// How the callee last ended.
	returned shadow
	raised   exception
}

func (p *process) intercept() {
	m := &interception{call: p.call}
	m.call.args = slices.Clone(m.call.args)
	p.mocks = append(p.mocks, m)
	p.call.fn = nil
}

// passThrough makes the intercepted call again, with the arguments in a mask.
func (p *process) passThrough(mask uint32) {
	if len(p.mocks) == 0 {
		return
	}
	m := p.mocks[len(p.mocks)-1]
	m.returned, m.raised = shadow{}, exception{}
	p.expect(&m.call)
	p.call.continuation = &continuation{mock: m}
	for i := range p.call.args {
		if mask>>i&1 == 0 {
			p.call.args[i] = shadow{}
		}
	}
}

func (p *process) mockReturn(same bool) {
	if m := p.endInterception(); m != nil && same {
		p.deliver(m.call.continuation, m.returned)
	}
}

func (p *process) mockRaise(same bool) {
	p.raising, p.raised = true, exception{}
	if m := p.endInterception(); m != nil && same {
		p.raised = p.throwAcross(m.call.continuation, m.raised)
	}
}

func (p *process) endInterception() (m *interception) {
	p.call.fn = nil
	p.mocks, m = popLast(p.mocks)
	return m
}

// popLast returns nil for an empty stack, as only a broken runner can cause.
func popLast[T any](stack []*T) (rest []*T, last *T) {
	if len(stack) == 0 {
		return stack, nil
	}
	top := len(stack) - 1
	last, stack[top] = stack[top], nil
	return stack[:top], last
}
