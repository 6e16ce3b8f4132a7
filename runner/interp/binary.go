package interp

import (
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
)

// A segment is one of a binary, with its defaults filled in.
type segment struct {
	term.Segment
	width int              // in bits, if size is 0
	size  flowgraph.TermID // 0 for the default
	value flowgraph.TermID // 0 for one character of a string
	char  term.Term
}

const segmentSize = 64

var segmentDefaults = map[string]struct {
	kind       term.SegmentType
	size, unit int
}{
	"": {term.IntegerSegment, 8, 1}, "integer": {term.IntegerSegment, 8, 1}, "float": {term.FloatSegment, 64, 1},
	"binary": {term.BitsSegment, term.Whole, 8}, "bytes": {term.BitsSegment, term.Whole, 8},
	"bitstring": {term.BitsSegment, term.Whole, 1}, "bits": {term.BitsSegment, term.Whole, 1},
	"utf8": {term.UTF8Segment, 0, 1}, "utf16": {term.UTF16Segment, 0, 1}, "utf32": {term.UTF32Segment, 0, 1},
}

// segments returns the segments of a binary, with one for each character of a string.
func (c *constants) segments(ids []flowgraph.TermID) []segment {
	g := c.graph
	var all []segment
	for _, id := range ids {
		kids, bitType := g.Kids(id), g.BitTypes[g.Terms[id].Ref]
		defaults := segmentDefaults[bitType.Type]
		s := segment{width: defaults.size, Segment: term.Segment{
			Type: defaults.kind, Unit: defaults.unit, Signed: bitType.Sign == "signed",
			Little: bitType.Endian == "little" || bitType.Endian == "native",
		}}
		if bitType.Unit != 0 {
			s.Unit = bitType.Unit
		}
		if len(kids) > 1 {
			if size := g.Terms[kids[1]]; size.Kind == flowgraph.Int && size.Ref >= 0 {
				s.width = int(size.Ref) * s.Unit
			} else {
				s.size = kids[1]
			}
		}
		if value := g.Terms[kids[0]]; value.Kind == flowgraph.String {
			c.heap.Reserve(len(g.Strings[value.Ref]), segmentSize)
			for _, char := range g.Strings[value.Ref] {
				s.char = term.Int(char)
				all = append(all, s)
			}
		} else {
			s.value = kids[0]
			all = append(all, s)
		}
	}
	return all
}

// binary returns a ground binary, whose sizes are all literal.
func (c *constants) binary(ids []flowgraph.TermID) term.Term {
	w := c.heap.BuildBits()
	for _, s := range c.segments(ids) {
		if s.value != 0 {
			s.char = c.constant(s.value)
		}
		w.Encode(s.Segment, s.char, s.width)
	}
	return w.Bits().Sealed()
}

// width compiles the width of a segment. The result reports false for a size that is not valid.
func (c *compiler) width(s segment) func(p *process) (int, bool) {
	if s.size == 0 {
		return func(*process) (int, bool) { return s.width, true }
	}
	size := c.guardExpr(s.size)
	return func(p *process) (int, bool) { return s.Width(size(p)) }
}

func (c *compiler) binaryExpr(ids []flowgraph.TermID) expr {
	all := c.segments(ids)
	values, widths := make([]expr, len(all)), make([]func(*process) (int, bool), len(all))
	for i, s := range all {
		values[i] = always(s.char)
		widths[i] = c.width(s)
		if s.value != 0 {
			values[i] = c.expr(s.value)
		}
	}
	c.terms += len(all)
	return func(p *process) term.Term {
		w := p.heap.BuildBits()
		for i := range all {
			width, ok := widths[i](p)
			term.Require(ok)
			w.Encode(all[i].Segment, values[i](p), width)
		}
		return w.Bits()
	}
}

// A prefixMatcher matches the start of a bit string. It returns the number of bits that it took, or -1.
type prefixMatcher func(p *process, bits *term.Bits) int

// binaryPrefix compiles a binary pattern. If loose, it takes any values of the right sizes, as a generator's skip does.
func (c *compiler) binaryPrefix(ids []flowgraph.TermID, loose bool) prefixMatcher {
	all := c.segments(ids)
	values, widths := make([]matcher, len(all)), make([]func(*process) (int, bool), len(all))
	for i, s := range all {
		values[i] = c.segmentPattern(s, loose)
		widths[i] = c.width(s)
		if loose && s.Type == term.FloatSegment {
			all[i].Type = term.IntegerSegment
		}
	}
	c.terms += len(all)
	return func(p *process, bits *term.Bits) (offset int) {
		for i := range all {
			width, ok := widths[i](p)
			if !ok {
				return -1
			}
			var value term.Term
			value, offset = p.heap.Decode(bits, offset, all[i].Segment, width)
			if value == nil || !values[i](p, value) {
				return -1
			}
		}
		return offset
	}
}

func (c *compiler) segmentPattern(s segment, loose bool) matcher {
	switch t := &c.graph.Terms[s.value]; {
	case loose && t.Kind != flowgraph.Bind: // a later size may need the variable
		return anything
	case t.Ground:
		s.char = c.constant(s.value)
	case s.value != 0:
		return c.pattern(s.value)
	}
	if f, ok := term.ToFloat(s.char); ok && s.Type == term.FloatSegment {
		return equalTo(term.Float(f))
	}
	return equalTo(s.char)
}
