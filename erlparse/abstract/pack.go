package abstract

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// The stored encoding follows the Go declarations of the trees by reflection,
// so it cannot miss a field. Everything is a varint: a position is the distance
// from the one before, a string that recurs is its index, and a node starts
// with its place in nodeTypes, or 0 for nil.

var nodeTypes = []ast.Node{
	nil,
	&ast.Function{}, &ast.Export{}, &ast.Import{}, &ast.RecordDecl{}, &ast.FieldDecl{}, &ast.ImportRecord{},
	&ast.TypeDecl{}, &ast.Spec{}, &ast.FileMark{}, &ast.Attribute{},
	&ast.Atom{}, &ast.Integer{}, &ast.Float{}, &ast.String{}, &ast.Var{},
	&ast.Tuple{}, &ast.List{}, &ast.Map{}, &ast.MapField{}, &ast.Binary{}, &ast.Segment{},
	&ast.Record{}, &ast.RecordField{}, &ast.RecordAccess{}, &ast.RecordIndex{},
	&ast.Match{}, &ast.Unary{}, &ast.Infix{}, &ast.Call{}, &ast.Remote{}, &ast.Fun{}, &ast.FunRef{},
	&ast.Clause{}, &ast.Block{}, &ast.Case{}, &ast.If{}, &ast.Receive{}, &ast.Try{}, &ast.Catch{},
	&ast.Maybe{}, &ast.MaybeMatch{}, &ast.Comprehension{}, &ast.Generator{}, &ast.Zip{},
	&ast.NamedType{}, &ast.CompoundType{}, &ast.AnnotatedType{},
}

var (
	posType = reflect.TypeFor[source.Pos]()
	bigType = reflect.TypeFor[*big.Int]()

	nodeTags = func() map[reflect.Type]int {
		tags := map[reflect.Type]int{}
		for tag, n := range nodeTypes {
			tags[reflect.TypeOf(n)] = tag
		}
		return tags
	}()
)

// treeLayout describes the fields of all nodes.
func treeLayout() string {
	var b strings.Builder
	var describe func(t reflect.Type)
	describe = func(t reflect.Type) {
		fmt.Fprintln(&b, t)
		switch t.Kind() {
		case reflect.Slice:
			describe(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				b.WriteString(field.Name)
				describe(field.Type)
			}
		}
	}
	for _, n := range nodeTypes[1:] {
		describe(reflect.TypeOf(n).Elem())
	}
	return b.String()
}

type packer struct {
	rename   func(string) string         // may be nil
	relocate func(source.Pos) source.Pos // may be nil
	data     []byte
	strings  map[string]int
	last     source.Pos
}

func (p *packer) int(n int64) { p.data = binary.AppendVarint(p.data, n) }

func (p *packer) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, which is slow
			p.value(v.Field(i))
		}
	case reflect.Slice:
		p.int(int64(v.Len()))
		for i := range v.Len() {
			p.value(v.Index(i))
		}
	case reflect.Interface, reflect.Pointer:
		p.pointer(v)
	case reflect.String:
		p.string(v.String())
	case reflect.Bool:
		p.int(0)
		if v.Bool() {
			p.data[len(p.data)-1] = 1
		}
	case reflect.Float64:
		p.int(int64(math.Float64bits(v.Float())))
	case reflect.Int, reflect.Int64:
		p.int(v.Int())
	default:
		p.unsigned(v)
	}
}

func (p *packer) unsigned(v reflect.Value) {
	if v.Type() != posType {
		p.int(int64(v.Uint()))
		return
	}
	pos := source.Pos(v.Uint())
	if p.relocate != nil {
		pos = p.relocate(pos)
	}
	p.int(int64(pos) - int64(p.last))
	p.last = pos
}

func (p *packer) pointer(v reflect.Value) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch {
	case !v.IsValid() || v.IsNil():
		p.int(0)
	case v.Type() == bigType:
		p.int(1)
		p.string(v.Interface().(*big.Int).Text(16))
	case nodeTags[v.Type()] == 0:
		panic(fmt.Sprintf("abstract: %v is missing from nodeTypes", v.Type()))
	default:
		p.int(int64(nodeTags[v.Type()]))
		p.value(v.Elem())
	}
}

// string writes a new string as its length and bytes, and a known one as the complement of its index.
func (p *packer) string(s string) {
	if p.rename != nil {
		s = p.rename(s)
	}
	if index, ok := p.strings[s]; ok {
		p.int(int64(^index))
		return
	}
	if p.strings == nil {
		p.strings = map[string]int{}
	}
	p.strings[s] = len(p.strings)
	p.int(int64(len(s)))
	p.data = append(p.data, s...)
}

// An unpacker reads every number as 0 once it has failed.
type unpacker struct {
	data    []byte
	slots   int // each element of a slice takes a byte, so there are no more than this
	strings []string
	last    source.Pos
	depth   int
	failed  bool
}

func (u *unpacker) require(ok bool) bool {
	if !ok {
		u.failed = true
		u.data = nil
	}
	return ok
}

func (u *unpacker) int() int64 {
	n, size := binary.Varint(u.data)
	if u.require(size > 0) {
		u.data = u.data[size:]
	}
	return n
}

func (u *unpacker) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, which is slow
			u.value(v.Field(i))
		}
	case reflect.Slice:
		if n := int(u.int()); n != 0 && u.require(0 < n && n <= u.slots) {
			u.slots -= n
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			for i := range n {
				u.value(v.Index(i))
			}
		}
	case reflect.Interface, reflect.Pointer:
		u.pointer(v)
	case reflect.String:
		v.SetString(u.string())
	case reflect.Bool:
		v.SetBool(u.int() != 0)
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(uint64(u.int())))
	case reflect.Int, reflect.Int64:
		v.SetInt(u.int())
	default:
		n := u.int()
		if v.Type() == posType {
			u.last += source.Pos(n)
			n = int64(u.last)
		}
		v.SetUint(uint64(n))
	}
}

func (u *unpacker) pointer(v reflect.Value) {
	switch tag := u.int(); {
	case tag == 0:
	case v.Type() == bigType:
		n, ok := new(big.Int).SetString(u.string(), 16)
		u.require(ok)
		v.Set(reflect.ValueOf(n))
	case u.require(0 < tag && tag < int64(len(nodeTypes)) && u.depth < 2*maxDepth): // clauses and fields count too
		n := reflect.New(reflect.TypeOf(nodeTypes[tag]).Elem())
		if u.require(n.Type() == v.Type() || implements(n, v.Type())) {
			v.Set(n)
			u.depth++
			u.value(n.Elem())
			u.depth--
		}
	}
}

// implements is reflect's, but quick for the two interfaces of the trees.
func implements(n reflect.Value, t reflect.Type) bool {
	_, isForm := reflect.TypeAssert[ast.Form](n)
	return t.Kind() == reflect.Interface && isForm == (t == reflect.TypeFor[ast.Form]())
}

func (u *unpacker) string() string {
	n := u.int()
	switch {
	case n < 0 && u.require(^n < int64(len(u.strings))):
		return u.strings[^n]
	case n < 0 || u.failed || !u.require(n <= int64(len(u.data))):
		return ""
	}
	s := string(u.data[:n])
	u.strings = append(u.strings, s)
	u.data = u.data[n:]
	return s
}

// clone returns a deep copy of a form, with its positions passed through relocate, which may be nil.
func clone(form ast.Form, relocate func(source.Pos) source.Pos) (copied ast.Form) {
	p := packer{relocate: relocate}
	p.value(reflect.ValueOf(form))
	u := unpacker{data: p.data, slots: len(p.data)}
	u.value(reflect.ValueOf(&copied).Elem())
	return copied
}
