package replay

import (
	"slices"

	"erlflow/flowgraph"
)

// A child is a start function that a supervisor is going to call.
type child struct {
	unit         *unit
	module, name uint32
	args         []shadow // as far as they are known
	from         *node
	template     bool // of simple_one_for_one: each start calls it, with further arguments
}

// adoptChildren notes the children in what a supervisor's init has returned.
func (p *process) adoptChildren(init *function, start *message, result shadow) {
	b := binder{compiler: &compiler{Replay: p.Replay, m: init.module}, call: new(flowgraph.Node)}
	for _, specs := range b.formulas(init.callback.Children) {
		for _, spec := range p.elements(p.compute(specs, &task{returned: result}, nil), whole) {
			module, name := spec.part(tupleObject, 0), spec.part(tupleObject, 1)
			if !module.is(atomObject) || !name.is(atomObject) {
				continue
			}
			c := child{
				unit: init.module.unit, module: module.object.word, name: name.object.word,
				args: p.spread(nil, p.open(spec, tupleObject, 2)), template: p.isSimple(result),
			}
			if start != nil {
				c.from = start.from
			}
			p.server.children = append(p.server.children, c)
		}
	}
}

// isSimple reports whether the result of a supervisor's init is known to ask for simple_one_for_one.
func (p *process) isSimple(result shadow) bool {
	const simple = "simple_one_for_one"
	flags := result.part(tupleObject, 1).part(tupleObject, 0)
	return p.hasShape(flags, simple, 3) || p.hasShape(p.get(flags, p.keys.Atom("strategy")), simple, 0)
}

// startChild sets the call for a function that a supervisor has entered. Children start
// in order. No event tells a restart from a child that was added later, so neither is followed.
func (p *process) startChild(fn *function) {
	children := p.server.children
	i := slices.IndexFunc(children, func(c child) bool {
		return len(c.args) <= fn.arity && p.lookup(c.unit, dynamicName{c.module, c.name, fn.arity}) == fn
	})
	if i < 0 {
		return
	}
	p.expect(&call{fn: fn, from: children[i].from, args: children[i].args})
	if !children[i].template {
		p.server.children = slices.Delete(children, i, i+1)
	}
}
