package interp

import (
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
)

// comprehension compiles the nodes of a comprehension. A list is gathered backwards.
func (c *compiler) comprehension(n *flowgraph.Node, in *instr, args []operand) step {
	partner := &c.graph.Nodes[n.Partner]
	switch n.Kind {
	case flowgraph.Comprehend:
		in.result = c.fn.slots[n.Slot]
		return assign(in, emptyCollection(n.Form))
	case flowgraph.Iterate:
		return c.iterate(partner, in, args)
	case flowgraph.Generate:
		in.preemptible = true
		return c.generate(n)
	case flowgraph.Yield:
		in.result = c.fn.slots[partner.Slot]
		return assign(in, extend(partner.Form, in.result, args))
	default:
		slot := c.fn.slots[partner.Slot]
		return assign(in, func(p *process) term.Term {
			gathered := p.frame[slot]
			p.frame[slot] = nil
			if partner.Form == flowgraph.ListOf {
				return reverseInPlace(gathered)
			}
			return gathered
		})
	}
}

func emptyCollection(form flowgraph.Form) expr {
	switch form {
	case flowgraph.ListOf:
		return always(term.Nil)
	case flowgraph.MapOf:
		return always(term.EmptyMap)
	default:
		return func(p *process) term.Term { return p.heap.Binary(nil) }
	}
}

func extend(form flowgraph.Form, slot int, args []operand) expr {
	switch form {
	case flowgraph.ListOf:
		return func(p *process) term.Term { return p.heap.Cons(args[0].get(p), p.frame[slot]) }
	case flowgraph.MapOf:
		return func(p *process) term.Term {
			return p.heap.Put(term.AsMap(p.frame[slot]), args[0].get(p), args[1].get(p))
		}
	default:
		return func(p *process) term.Term {
			w := p.heap.BuildBits()
			w.Append(term.As[*term.Bits](p.frame[slot]))
			w.Append(term.As[*term.Bits](args[0].get(p)))
			return w.Bits()
		}
	}
}

// reverseInPlace reverses a list whose cells nothing else holds.
func reverseInPlace(list term.Term) term.Term {
	reversed := term.Nil
	for cell, ok := list.(*term.Cons); ok; cell, ok = list.(*term.Cons) {
		list, cell.Tail, reversed = cell.Tail, reversed, cell
	}
	return reversed
}

// A generator walks one source. Its slot holds the rest: for a map, as a list of pairs.
type generator struct {
	over   ast.Collection
	strict bool
	slot   int

	patterns    []matcher     // of an element, or of a key and a value
	take, loose prefixMatcher // for a binary
	rest        term.Term     // after the element at hand
}

// generators returns those of a Generate, without their patterns.
func (c *compiler) generators(n *flowgraph.Node) (ids []flowgraph.TermID, generators []generator) {
	take, _, _ := c.graph.Loop(n)
	ids = c.graph.List(c.graph.Clauses[take].Patterns)
	for i, id := range ids {
		over, strict := c.graph.Terms[id].Walks()
		generators = append(generators, generator{over: over, strict: strict, slot: c.fn.slots[int(n.Slot)+i]})
	}
	return ids, generators
}

func (c *compiler) iterate(generate *flowgraph.Node, in *instr, sources []operand) step {
	_, generators := c.generators(generate)
	return func(p *process) *instr {
		for i := range generators {
			source := sources[i].get(p)
			if generators[i].over == ast.OfMap {
				source = p.pairs(source)
			}
			p.frame[generators[i].slot] = source
		}
		return in.next
	}
}

// pairs returns the entries of a map, or of an iterator of our module maps.
func (p *process) pairs(source term.Term) term.Term {
	var taken term.ListBuilder
	for rest := source; ; {
		switch t := rest.(type) {
		case *term.Map:
			return taken.End(p.heap.Pairs(t))
		case *term.Cons:
			if t.Tail == atomIterator {
				return taken.End(t.Head)
			}
		case *term.Tuple:
			if len(t.Elems) == 3 {
				taken.Add(p.heap, p.heap.Tuple(t.Elems[:2]...))
				rest = t.Elems[2]
				continue
			}
		}
		if rest != atomNone {
			panic(term.Failure("bad_generator", source))
		}
		return taken.End(term.Nil)
	}
}

// An outcome is what a generator finds. A set of them tells what zipped generators do.
type outcome uint8

const (
	matched outcome = 1 << iota
	skipped
	exhausted
	rejected // by a strict generator
	invalid  // the source is not of the generator's kind
)

func (g *generator) advance(p *process) outcome {
	if g.over == ast.OfBinary {
		return g.advanceBits(p)
	}
	cell, ok := p.frame[g.slot].(*term.Cons)
	switch {
	case !ok && p.frame[g.slot] == term.Nil:
		return exhausted
	case !ok:
		return invalid
	}
	subjects := append(p.subjects[:0], cell.Head)
	if g.over == ast.OfMap {
		subjects = term.Elems(cell.Head, 2)
		if subjects == nil {
			return invalid
		}
	}
	g.rest = cell.Tail
	switch {
	case p.matchAll(g.patterns, subjects):
		return matched
	case g.strict:
		return rejected
	}
	return skipped
}

func (g *generator) advanceBits(p *process) outcome {
	bits, ok := p.frame[g.slot].(*term.Bits)
	if !ok {
		return invalid
	}
	found, taken := matched, g.take(p, bits)
	if taken < 0 && !g.strict {
		found, taken = skipped, g.loose(p, bits)
	}
	switch {
	case taken >= 0:
		g.rest = p.heap.Window(bits, taken, bits.Len()-taken)
		return found
	case g.strict && bits.Len() > 0:
		return rejected
	}
	return exhausted
}

func (c *compiler) generate(n *flowgraph.Node) step {
	ids, generators := c.generators(n)
	for i, id := range ids {
		if g, kids := &generators[i], c.graph.Kids(id); g.over == ast.OfBinary {
			segments := c.graph.Kids(kids[0])
			g.take = c.binaryPrefix(segments, false)
			g.loose = c.binaryPrefix(segments, true)
		} else {
			g.patterns = c.patterns(kids)
		}
	}
	takeID, skipID, doneID := c.graph.Loop(n)
	take, skip, done := c.exit(takeID), c.exit(skipID), c.exit(doneID)
	return func(p *process) *instr {
		var found outcome
		for i := range generators {
			found |= generators[i].advance(p)
		}
		var next *instr
		switch {
		case found == matched:
			next = p.take(&take)
		case found == exhausted, found&^(matched|skipped) == exhausted && p.onlyBitsLeft(generators):
			return done.body
		case found&^matched == skipped && skipID != 0:
			next = p.take(&skip)
		default:
			panic(p.generatorFailure(generators, found))
		}
		for i := range generators {
			g := &generators[i]
			p.frame[g.slot], g.rest = g.rest, nil
		}
		return next
	}
}

// onlyBitsLeft reports whether zipped generators may end: one of bits that is not strict can do so anywhere.
func (p *process) onlyBitsLeft(generators []generator) bool {
	for _, g := range generators {
		rest := p.frame[g.slot]
		if bits, ok := rest.(*term.Bits); rest != term.Nil && (!ok || g.strict && bits.Len() > 0) {
			return false
		}
	}
	return true
}

// iterator returns pairs as OTP's iterators hold them.
func (p *process) iterator(pairs term.Term) term.Term {
	var rest term.Term = atomNone
	for pair := range p.heap.Each(p.heap.Reverse(pairs, term.Nil)) {
		entry := term.Elems(pair, 2)
		term.Require(entry != nil)
		rest = p.heap.Tuple(entry[0], entry[1], rest)
	}
	return rest
}

func (p *process) generatorFailure(generators []generator, found outcome) *term.Exception {
	rests := make([]term.Term, len(generators))
	for i := range generators {
		rests[i], generators[i].rest = p.frame[generators[i].slot], nil
	}
	if len(generators) > 1 {
		for i, g := range generators {
			if g.over == ast.OfMap {
				rests[i] = p.iterator(rests[i])
			}
		}
		return term.Failure("bad_generators", p.heap.Tuple(rests...))
	}
	if found == invalid {
		return term.Failure("bad_generator", rests[0])
	}
	if cell, ok := rests[0].(*term.Cons); ok {
		return term.Failure("badmatch", cell.Head)
	}
	return term.Failure("badmatch", rests[0])
}
