package replay

import "erlflow/flowgraph"

// noteChildren notes the calls that a supervisor makes for the children that its init has returned.
func (p *process) noteChildren(init *callback) {
	b := binder{compiler: &compiler{Replay: p.Replay, m: init.fn.module}, call: new(flowgraph.Node)}
	p.server.children = nil
	for _, starts := range b.formulas(init.fn.callback.Children) {
		for i, start := range p.elements(p.compute(starts, &libraryCall{returned: init.result}, nil), whole) {
			if i == len(p.server.children) {
				p.server.children = append(p.server.children, nil)
			}
			if start.is(tupleObject) {
				p.server.children[i] = p.childCall(init, p.load(start, tupleObject, 2))
			}
		}
	}
}

func (p *process) childCall(init *callback, args shadow) *call {
	c := &call{fn: anyFunction, unit: init.fn.module.unit}
	if init.request != nil {
		c.from = init.request.from
	} else { // the analysis finds children only from where their supervisor is started
		args = p.via(args, loose)
	}
	c.args = p.spread(nil, args)
	return c
}

// startChild sets the call for the start function of the child at a position, from 1.
func (p *process) startChild(position int) {
	p.call.fn = nil
	if p.server != nil && 1 <= position && position <= len(p.server.children) && p.server.children[position-1] != nil {
		p.expect(p.server.children[position-1])
	}
}
