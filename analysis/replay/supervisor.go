package replay

import "erlflow/flowgraph"

// noteChildren notes the calls that a supervisor makes for the children that its init has returned.
func (p *process) noteChildren(init *callback) {
	b := binder{compiler: &compiler{Replay: p.Replay, m: init.fn.module}, call: new(flowgraph.Node)}
	var children []*call
	for _, starts := range b.formulas(init.fn.callback.Children) {
		for i, start := range p.elements(p.compute(starts, &libraryCall{returned: init.result}, nil), whole) {
			if i == len(children) {
				children = append(children, nil)
			}
			if start.is(tupleObject) {
				children[i] = p.childCall(init, p.load(start, tupleObject, 2))
			}
		}
	}
	init.server.children = children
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
	children := p.ownServer().children
	if 1 <= position && position <= len(children) && children[position-1] != nil {
		p.expect(children[position-1])
	}
}
