package lint

import (
	"slices"
	"strconv"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

// binary checks the construction of a binary in a body or a guard, with check for its operands.
func (c *checker) binary(e *ast.Binary, check func(ast.Expr)) {
	for _, s := range e.Segments {
		check(s.Value)
		check(s.Size)
		c.bitTypes(s)
	}
}

func (c *checker) binaryPattern(p *ast.Binary, mode patternMode) {
	mark := len(c.trail)
	for i, s := range p.Segments {
		outer := c.inSize
		c.inSize = true
		c.guardExpr(s.Size)
		c.inSize = outer
		c.segmentValue(s, mode)
		if c.bitTypes(s) && i < len(p.Segments)-1 && takesRest(s) && !is[*ast.String](s.Value) {
			c.errorf(s, "a binary field without size is only allowed at the end of a binary pattern")
		}
	}
	c.setAside(mark) // only this binary's later sizes were to see the bindings (S5)
}

func (c *checker) segmentValue(s *ast.Segment, mode patternMode) {
	switch value := s.Value.(type) {
	case *ast.Var:
		c.patterns(mode, value)
	case *ast.Atom:
	case *ast.String:
		isUTF := func(t ast.BitType) bool { return strings.HasPrefix(t.Name, "utf") }
		if s.Size != nil || len(s.Types) > 0 && !slices.ContainsFunc(s.Types, isUTF) {
			c.errorf(s, "a literal string in a binary pattern must not have a type or a size")
		}
	default:
		if numberKind(value) == noNumber {
			c.errorf(value, "illegal pattern")
		}
	}
}

// takesRest reports whether a segment of a pattern matches all that is left.
func takesRest(s *ast.Segment) bool {
	return s.Size == nil && slices.ContainsFunc(s.Types, func(t ast.BitType) bool {
		return bitSpecifiers[t.Name][typeAspect] == "binary"
	})
}

// The aspects of a segment that specifiers set.
const (
	endianAspect = iota
	signAspect
	typeAspect
	unitAspect
)

type aspects [4]string

var (
	aspectNames   = aspects{endianAspect: "endianness", signAspect: "sign", typeAspect: "type", unitAspect: "unit"}
	bitSpecifiers = map[string]aspects{
		"big": {endianAspect: "big"}, "little": {endianAspect: "little"}, "native": {endianAspect: "native"},
		"signed": {signAspect: "signed"}, "unsigned": {signAspect: "unsigned"},
		"integer": {typeAspect: "integer"}, "float": {typeAspect: "float"}, "binary": {typeAspect: "binary"},
		"utf8": {typeAspect: "utf8"}, "utf16": {typeAspect: "utf16"}, "utf32": {typeAspect: "utf32"},
		"bytes":     {typeAspect: "binary", unitAspect: "8"},
		"bits":      {typeAspect: "binary", unitAspect: "1"},
		"bitstring": {typeAspect: "binary", unitAspect: "1"},
	}
)

const maxUnit = 256

// bitTypes reports whether the specifiers of a segment exist, and agree with each other and its size.
func (c *checker) bitTypes(s *ast.Segment) bool {
	var all aspects
	for _, t := range s.Types {
		if !c.addBitType(s, t, &all) {
			return false
		}
	}
	hasUnit := all[unitAspect] != ""
	switch kind := all[typeAspect]; {
	case strings.HasPrefix(kind, "utf"):
		if !hasUnit && (s.Size == nil || ast.IsAtom(s.Size, "undefined")) {
			return true
		}
		c.errorf(s, "neither size nor unit must be given for segments of type utf8/utf16/utf32")
	case kind != "binary" && hasUnit && s.Size == nil:
		c.errorf(s, "a bit unit size must not be specified unless a size is specified too")
	default:
		return true
	}
	return false
}

func (c *checker) addBitType(s *ast.Segment, t ast.BitType, all *aspects) bool {
	set, known := bitSpecifiers[t.Name]
	if t.HasValue {
		set = aspects{unitAspect: strconv.Itoa(t.Value)}
		known = t.Name == "unit" && 0 < t.Value && t.Value <= maxUnit
	}
	if !known {
		name := format.Atom(t.Name)
		if t.HasValue {
			name = "{" + name + "," + strconv.Itoa(t.Value) + "}"
		}
		c.errorf(s, "bit type %s undefined", name)
		return false
	}
	for aspect, value := range set {
		if value == "" {
			continue
		}
		if all[aspect] != "" && all[aspect] != value {
			c.errorf(s, "conflict in %s specification for bit field: '%s' and '%s'", aspectNames[aspect], value, all[aspect])
			return false
		}
		all[aspect] = value
	}
	return true
}
