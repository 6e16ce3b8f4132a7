package instrument

import (
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
)

// A loop is one generator of a comprehension, or the part before the first.
//
// Each becomes a comprehension of its own, whose body is the block of one turn
// and has the collection of what that turn adds as its value. So the compiler
// still decides what is a bad generator, and how bits and maps are walked.
type loop struct {
	bits  bool
	turns []tuple // the values of the ways in which a turn can end
	yield form    // what the last of those adds, if it is just one element
}

func (l *loop) goal(node flowgraph.NodeID) *goal {
	return &goal{node: node, loop: l, end: func(b *block) form {
		if l.yield = nil; len(b.yields) == 1 {
			l.yield = b.yields[0]
		}
		switch {
		case !l.bits:
			return l.turn(b, b.at.list(b.yields...))
		case l.yield != nil:
			return l.turn(b, l.yield)
		default:
			return l.turn(b, b.at.node("bin", list{}))
		}
	}}
}

func (l *loop) turn(b *block, value form) form {
	turn := b.at.node("block", list{value})
	l.turns = append(l.turns, turn)
	return turn
}

// over returns the comprehension that takes a turn for each element of a qualifier.
func (l *loop) over(b *block, qualifier, turn form) form {
	at := b.at
	switch {
	case l.bits:
		return at.node("bc", turn, list{qualifier})
	case len(l.turns) == 1 && l.yield != nil:
		l.turns[0][2] = list{l.yield}
		return at.node("lc", turn, list{qualifier})
	default:
		element := at.variable(b.fresh())
		return at.node("lc", element, list{qualifier, at.node("generate", element, turn)})
	}
}

// comprehension writes the construct that a Comprehend starts, and returns the node after it.
func (b *block) comprehension(id flowgraph.NodeID, n *flowgraph.Node) flowgraph.NodeID {
	b.report()
	at, l := b.at, &loop{bits: n.Form == flowgraph.BinaryOf}
	value := at.block(b.arm().run(n.Next, l.goal(n.Partner)))
	switch {
	case n.Form == flowgraph.MapOf:
		value = at.call("maps", "from_list", value)
	case l.bits && b.m.Nodes[n.Next].Kind != flowgraph.Iterate: // no generator may be there to check the template
		value = l.over(b, at.atom("true"), value)
	}
	b.result(&b.m.Nodes[n.Partner], b.guarded(id, value))
	return n.Partner
}

func (b *block) yield(n *flowgraph.Node) {
	b.yields = append(b.yields, b.at.several(b.terms(b.m.List(n.Args))))
}

// generate ends a block with the loop that an Iterate starts.
func (b *block) generate(iterate *flowgraph.Node, outer *goal) {
	b.report()
	at, l := b.at, &loop{bits: outer.loop.bits}
	to := l.goal(iterate.Partner)
	take, skip, _ := b.m.Loop(&b.m.Nodes[iterate.Partner])

	taken, skipped := b.arm(), b.arm()
	s := sources{block: taken, skips: skip != 0}
	for i, source := range b.terms(b.m.List(iterate.Args)) {
		s.add(b.m.List(b.m.Clauses[take].Patterns)[i], source)
	}
	taken.passWith(b.plan.Rows[take], s.keys)
	turn := at.block(taken.run(b.m.Clauses[take].Body, to))
	if s.skips {
		skipped.pass(b.plan.Rows[skip])
		turn = at.node("case", at.several(s.elements), list{
			at.clause(list{at.several(s.patterns)}, turn), at.clause(list{at.wildcard()}, skipped.run(to.node, to)...),
		})
	}
	qualifier := s.generators[0]
	if len(s.generators) > 1 {
		qualifier = at.node("zip", s.generators)
	}
	outer.loop.yield = nil
	b.add(outer.loop.turn(b, l.over(b, qualifier, turn)))
}

// sources gathers the generators of a loop. If it may skip, they take every
// element, and their patterns are matched in the turn, which can then report a skip.
type sources struct {
	*block
	skips              bool
	generators         list
	elements, patterns list // what the turn has to match
	keys               list // of the map generators
}

var generatorTags = map[ast.Collection]atom{ast.OfList: "generate", ast.OfBinary: "b_generate", ast.OfMap: "m_generate"}

func (s *sources) add(generator flowgraph.TermID, source form) {
	at, kids := s.at, s.m.Kids(generator)
	over, strict := s.m.Terms[generator].Walks()
	tag, take := generatorTags[over], s.term
	if strict {
		tag += "_strict"
	} else if s.skips {
		take = s.postpone
	}
	var pattern form
	switch {
	case over == ast.OfMap:
		key := at.variable(s.fresh())
		s.keys = append(s.keys, key)
		pattern = at.node("map_field_exact", at.match(take(kids[0]), key), take(kids[1]))
	case over == ast.OfBinary && !strict && s.skips:
		pattern = s.anySegments(kids[0])
	default:
		pattern = take(kids[0])
	}
	s.generators = append(s.generators, at.node(tag, pattern, source))
}

// postpone returns a variable in the place of a pattern.
func (s *sources) postpone(pattern flowgraph.TermID) form {
	if s.m.Terms[pattern].Kind == flowgraph.Bind { // it may be the size of a later segment
		return s.term(pattern)
	}
	return s.standIn(s.term(pattern))
}

func (s *sources) standIn(pattern form) form {
	element := s.at.variable(s.fresh())
	s.elements, s.patterns = append(s.elements, element), append(s.patterns, pattern)
	return element
}

// anySegments returns a binary pattern that takes the same bits as the given one, whatever their values.
func (s *sources) anySegments(binary flowgraph.TermID) form {
	var segments list
	for _, id := range s.m.Kids(binary) {
		value := s.m.Kids(id)[0]
		isFloat := s.m.BitTypes[s.m.Terms[id].Ref].Type == "float"
		switch t := &s.m.Terms[value]; {
		case t.Kind == flowgraph.String:
			for _, c := range s.m.Strings[t.Ref] {
				segments = append(segments, s.segment(id, s.standIn(s.at.integer(int(c)))))
			}
		case t.Kind == flowgraph.Int && isFloat:
			segments = append(segments, s.segment(id, s.standIn(s.at.node("float", float64(t.Ref)))))
		default:
			segments = append(segments, s.segment(id, s.postpone(value)))
		}
	}
	return s.at.node("bin", segments)
}
