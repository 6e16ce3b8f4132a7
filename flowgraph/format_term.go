package flowgraph

import (
	"slices"
	"strconv"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

// FormatTerm returns a term as Erlang writes it.
func (m *Module) FormatTerm(id TermID) string {
	p := printer{m: m}
	p.term(id)
	return p.String()
}

// A printer writes one line of the named-definition form.
type printer struct {
	strings.Builder
	m *Module
}

func (p *printer) text(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

// terms writes a sequence between two marks.
func (p *printer) terms(opener string, terms []TermID, separator, end string) {
	p.text(opener)
	for i, t := range terms {
		if i > 0 {
			p.text(separator)
		}
		p.term(t)
	}
	p.text(end)
}

func (p *printer) term(id TermID) {
	m := p.m
	t := &m.Terms[id]
	kids := m.List(t.Kids)
	switch t.Kind {
	case Atom:
		p.text(format.Atom(m.Strings[t.Ref]))
	case Int:
		p.text(strconv.Itoa(int(t.Ref)))
	case BigInt:
		p.text(m.Bigs[t.Ref].String())
	case Float:
		p.text(format.Float(m.Floats[t.Ref]))
	case String:
		p.text(format.String(m.Strings[t.Ref]))
	case Nil:
		p.text("[]")
	case UseOf:
		p.text(m.VarName(m.Uses[t.Ref].Var))
	case Bind:
		p.text(m.VarName(VarID(t.Ref)))
	case Wildcard:
		p.text("_")
	case Both:
		p.terms("", kids, " = ", "")
	case Tuple:
		p.tuple(t, kids)
	case List:
		last := len(kids) - 1
		p.terms("[", kids[:last], ", ", "")
		if m.Terms[kids[last]].Kind != Nil {
			p.terms(" | ", kids[last:], "", "")
		}
		p.text("]")
	case Map:
		p.terms("#{", kids, ", ", "}")
	case MapUpdate:
		p.term(kids[0])
		p.terms("#{", kids[1:], ", ", "}")
	case Assoc:
		p.terms("", kids, " => ", "")
	case Exact:
		p.terms("", kids, " := ", "")
	case Binary:
		p.terms("<<", kids, ", ", ">>")
	case Segment:
		p.terms("", kids, ":", m.BitTypes[t.Ref].suffix())
	case Field:
		p.term(kids[0])
		p.text(m.Records[t.Ref].mark(), ".", m.fieldName(t.Ref, kids[1]))
	case Update:
		p.term(kids[0])
		p.fields(t.Ref, kids[1:])
	case Native:
		p.fields(t.Ref, kids)
	case Op:
		p.apply(m.Strings[t.Ref], kids)
	case AnyOf:
		p.terms("", kids, "; ", "")
	case AllOf:
		p.terms("", kids, ", ", "")
	case Generator:
		p.terms("", kids, " := ", "")
	}
}

// tuple writes a record without the fields that say nothing.
func (p *printer) tuple(t *Term, kids []TermID) {
	if t.Ref == 0 {
		p.terms("{", kids, ", ", "}")
		return
	}
	record := &p.m.Records[t.Ref]
	separator := ""
	p.text(record.mark(), "{")
	for i, kid := range kids[1:] {
		if p.m.Terms[kid].Kind != Wildcard {
			p.text(separator, format.Atom(record.Fields[i]), " = ")
			p.term(kid)
			separator = ", "
		}
	}
	p.text("}")
}

func (p *printer) fields(record int32, fields []TermID) {
	p.text(p.m.Records[record].mark(), "{")
	for i, field := range fields {
		if i > 0 {
			p.text(", ")
		}
		kids := p.m.Kids(field)
		p.text(p.m.fieldName(record, kids[0]), " = ")
		p.term(kids[1])
	}
	p.text("}")
}

func (m *Module) fieldName(record int32, key TermID) string {
	if t := &m.Terms[key]; t.Kind == Int {
		return format.Atom(m.Records[record].Fields[t.Ref-2])
	}
	return m.FormatTerm(key)
}

func (r *Record) mark() string {
	switch {
	case r.Name == "":
		return "#_"
	case r.Native && r.Fields == nil:
		return "#" + format.Atom(r.Module) + ":" + format.Atom(r.Name)
	default:
		return "#" + format.Atom(r.Name)
	}
}

func (t BitType) suffix() string {
	specifiers := slices.DeleteFunc([]string{t.Type, t.Sign, t.Endian}, func(s string) bool { return s == "" })
	if t.Unit != 0 {
		specifiers = append(specifiers, "unit:"+strconv.Itoa(t.Unit))
	}
	if len(specifiers) == 0 {
		return ""
	}
	return "/" + strings.Join(specifiers, "-")
}

var operators = strings.Fields(`+ - * / div rem bnot band bor bxor bsl bsr not and or xor andalso orelse
	== /= =:= =/= < =< > >= ++ -- !`)

// IsOperator reports whether a function of the module erlang is written as an operator.
func IsOperator(name string, arity int) bool {
	unary := name == "not" || name == "bnot"
	fits := arity == 2 && !unary || arity == 1 && (unary || name == "+" || name == "-")
	return fits && slices.Contains(operators, name)
}

// apply writes an operator or a call that names no module.
func (p *printer) apply(name string, args []TermID) {
	switch {
	case !IsOperator(name, len(args)):
		p.terms(format.Atom(name)+"(", args, ", ", ")")
	case len(args) == 1:
		p.text(name, " ")
		p.operand(args[0])
	default:
		p.operand(args[0])
		p.text(" ", name, " ")
		p.operand(args[1])
	}
}

// operand writes an operator's operand. Only in a guard is that an operator too.
func (p *printer) operand(id TermID) {
	if t := &p.m.Terms[id]; t.Kind == Op && IsOperator(p.m.Strings[t.Ref], t.Kids.Len()) {
		p.terms("(", []TermID{id}, "", ")")
	} else {
		p.term(id)
	}
}

// arrow returns the arrow of a Generator term.
func (t *Term) arrow() string {
	over, strict := t.Walks()
	arrow := " <"
	if strict {
		arrow += ":"
	}
	if over == ast.OfBinary {
		return arrow + "= "
	}
	return arrow + "- "
}
