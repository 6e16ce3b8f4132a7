package replay

import "erlflow/flowgraph"

// comprehend runs a node of a comprehension that has no rows, and returns its value.
func (p *process) comprehend(n *node, slots []shadow) shadow {
	if n.kind == flowgraph.Comprehend {
		slots[n.slot] = (shadow{})
		if n.form == flowgraph.ListOf && n.partner.result != nil {
			slots[n.slot].object = newBuilder().object
		}
		return shadow{}
	}
	if n.kind == flowgraph.Iterate {
		for i := range n.args {
			slots[int(n.partner.slot)+i] = n.args[i].in(slots)
		}
		return shadow{}
	}
	gathered := &slots[n.partner.slot]
	switch isList := gathered.is(builderObject); {
	case n.kind == flowgraph.Collect && isList:
		return builder{gathered.object}.list()
	case n.kind == flowgraph.Collect:
		return *gathered
	case isList:
		builder{gathered.object}.add(n.args[0].in(slots))
	case n.partner.form == flowgraph.MapOf:
		*gathered = p.put(*gathered, n.term.word(p.reported), n.args[0].in(slots), n.args[1].in(slots))
	}
	return shadow{}
}

// generate takes the next element of each source of a Generate, and binds it unless the row skips it.
func (p *process) generate(n *node, r *row, slots []shadow, payload []uint32) {
	for i := range n.partner.args {
		source := &slots[int(n.slot)+i]
		var element shadow
		if source.is(consObject) {
			element, *source = p.pop(*source)
		}
		if i >= len(r.patterns) || r.patterns[i] == nil {
			continue
		}
		generator := r.patterns[i]
		if generator.reported {
			var value shadow
			element, value = p.entry(*source, generator.word(payload))
			p.match(generator.kids[1], value, 0, slots, payload)
		}
		p.match(generator.kids[0], element, 0, slots, payload)
	}
}
