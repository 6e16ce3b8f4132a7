package instrument

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
)

// A comprehension is written with the generators that its source has, so that the
// compiler makes the same functions of it, and stack traces have the same frames.
// The code between them goes into filters, whose variables later qualifiers can see.
type comprehension struct {
	*block     // has the statements that are in no filter yet
	qualifiers list
	templates  list
	offset     line // for the lines that the call of its function may have
}

// comprehension writes the construct that a Comprehend starts, and returns the node after it.
func (b *block) comprehension(id flowgraph.NodeID, n *flowgraph.Node) flowgraph.NodeID {
	b.report()
	c := comprehension{block: b.arm()}
	if b.isTailComprehension(n) {
		c.offset = hiddenComprehension
	}
	c.write(n)
	failed := b.faulty(id).rethrow(c.offset != 0)
	b.result(&b.m.Nodes[n.Partner], b.at.try(list{c.expression(b.at+c.offset, n.Form)}, nil, list{failed}, nil))
	return n.Partner
}

// write follows the way from the start of a comprehension to its last template.
func (c *comprehension) write(start *flowgraph.Node) {
	for id := start.Next; id != 0 && id != start.Partner && c.m.Nodes[id].Kind != flowgraph.Generate; {
		n := &c.m.Nodes[id]
		c.at = c.line(n.At)
		c.pass(c.plan.Nodes[id].Arrive)
		switch {
		case n.Kind == flowgraph.Iterate:
			id = c.generate(n)
		case n.Form == flowgraph.Filter:
			id = c.filter(id, n)
		case n.Kind == flowgraph.Yield:
			id = c.yield(n)
		default:
			id = c.step(id, n, inline)
		}
	}
	c.report()
	if len(c.templates) == 1 && start.Form != flowgraph.MapOf && len(c.qualifiers) > 0 {
		c.templates[0] = c.at.block(append(c.body, c.templates[0])) // the compiler numbers the funs in filters first
	} else {
		c.qualify(c.at.atom("true"))
	}
}

var comprehensionTags = map[flowgraph.Form]atom{flowgraph.ListOf: "lc", flowgraph.BinaryOf: "bc", flowgraph.MapOf: "mc"}

func (c *comprehension) expression(at line, kind flowgraph.Form) form {
	template := form(c.templates)
	switch none := at.atom("undefined"); {
	case len(c.templates) == 1:
		template = c.templates[0]
	case len(c.templates) == 0 && kind == flowgraph.MapOf: // every way to it raises
		template = at.node("map_field_assoc", none, none)
	case len(c.templates) == 0:
		template = none
	}
	return at.node(comprehensionTags[kind], template, c.qualifiers)
}

// qualify adds a filter that runs the statements so far, and then has the given value.
func (c *comprehension) qualify(value form) {
	c.qualifiers = append(c.qualifiers, c.at.block(append(c.body, value)))
	c.body = nil
}

func (c *comprehension) yield(n *flowgraph.Node) flowgraph.NodeID {
	if args := c.terms(c.m.List(n.Args)); len(args) == 2 {
		c.templates = append(c.templates, c.at.node("map_field_assoc", args...))
	} else {
		c.templates = append(c.templates, args[0])
	}
	return n.Next
}

// filter adds the filter of a Branch, and returns the node to which an element gets that passes it.
func (c *comprehension) filter(id flowgraph.NodeID, n *flowgraph.Node) flowgraph.NodeID {
	at, passes, fails := c.at, n.Rows.Start, n.Rows.Start+1
	row := &c.m.Clauses[passes]
	rejected := &goal{node: c.m.Clauses[fails].Body, end: func(*block) form { return at.atom("false") }}
	c.qualify(c.branch(id, n, list{
		at.node("clause", c.terms(c.m.List(row.Patterns)), c.guard(row.Guard), list{at.atom("true")}),
		c.arm().row(fails, rejected),
	}))
	c.pass(c.plan.Rows[passes])
	return row.Body
}

// generate adds the generator that an Iterate starts, and returns the node to which its elements get.
func (c *comprehension) generate(iterate *flowgraph.Node) flowgraph.NodeID {
	c.report()
	if len(c.body) > 0 {
		c.qualify(c.at.atom("true"))
	}
	take, skip, _ := c.m.Loop(&c.m.Nodes[iterate.Partner])
	skipped, s := c.arm(), sources{block: c.block, shown: c.at + c.offset, skips: skip != 0}
	for i, source := range c.terms(c.m.List(iterate.Args)) {
		s.add(c.m.List(c.m.Clauses[take].Patterns)[i], source)
	}
	if len(s.generators) > 1 {
		c.qualifiers = append(c.qualifiers, s.shown.node("zip", s.generators))
	} else {
		c.qualifiers = append(c.qualifiers, s.generators[0])
	}
	if s.skips {
		skipped.pass(c.plan.Rows[skip])
		skipped.report()
		c.qualify(s.match(skipped))
	}
	c.passWith(c.plan.Rows[take], s.keys)
	return c.m.Clauses[take].Body
}

// sources gathers the generators of a loop. If it may skip, they take every
// element, and their patterns are matched in a filter, which can then report a skip.
type sources struct {
	*block
	shown              line
	skips              bool
	generators         list
	elements, patterns list // what the filter has to match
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
	s.generators = append(s.generators, s.shown.node(tag, pattern, source))
}

// match returns that filter. Its variables are safe to use only if the clause that skips binds them too.
func (s *sources) match(skipped *block) form {
	at := s.at
	bound := variablesIn(nil, s.generators)
	for _, outer := range skipped.frame {
		bound = append(bound, outer.name)
	}
	for _, name := range variablesIn(nil, s.patterns) {
		if name != "_" && !slices.Contains(bound, name) {
			skipped.add(at.match(at.variable(name), at.atom("undefined")))
		}
	}
	return at.node("case", at.several(s.elements), list{
		at.clause(list{at.several(s.patterns)}, at.atom("true")),
		at.clause(list{at.wildcard()}, append(skipped.body, at.atom("false"))...),
	})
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
	s.elements = append(s.elements, element)
	s.patterns = append(s.patterns, pattern)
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
