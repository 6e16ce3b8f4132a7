// Package entity names the parts of a flow graph by where they are written.
//
// Stored coverage must outlive the numbers of a graph: another build of the same
// source, such as one with test code, numbers everything differently. A name
// depends only on the text of the enclosing named function and on where that
// text lies; see [store.Entity].
package entity

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"sync"

	"erlflow/analysis/store"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A Kind says which table of a module an ID indexes.
type Kind uint8

// The kinds.
const (
	Def Kind = iota
	Use
	Node
	Row
	kinds
)

var kindNames = [kinds]string{"def", "use", "node", "row"}

// A Ref is a definition, a use, a node or a row in some module of a program.
type Ref struct {
	Module flowgraph.ModuleID
	Kind   Kind
	ID     int32
}

// OfDef returns the entity of a definition.
func OfDef(r flowgraph.Ref[flowgraph.VarID]) Ref { return Ref{r.Module, Def, int32(r.ID)} }

// OfUse returns the entity of a use.
func OfUse(r flowgraph.Ref[flowgraph.UseID]) Ref { return Ref{r.Module, Use, int32(r.ID)} }

// OfNode returns the entity of a node.
func OfNode(r flowgraph.Ref[flowgraph.NodeID]) Ref { return Ref{r.Module, Node, int32(r.ID)} }

// OfRow returns the entity of a row.
func OfRow(r flowgraph.Ref[flowgraph.ClauseID]) Ref { return Ref{r.Module, Row, int32(r.ID)} }

// Def returns the definition that an entity of that kind is.
func (r Ref) Def() flowgraph.Ref[flowgraph.VarID] { return as[flowgraph.VarID](r) }

// Use returns the use that an entity of that kind is.
func (r Ref) Use() flowgraph.Ref[flowgraph.UseID] { return as[flowgraph.UseID](r) }

// Node returns the node that an entity of that kind is.
func (r Ref) Node() flowgraph.Ref[flowgraph.NodeID] { return as[flowgraph.NodeID](r) }

func as[ID ~int32](r Ref) flowgraph.Ref[ID] { return flowgraph.Ref[ID]{Module: r.Module, ID: ID(r.ID)} }

// Key returns a sequence of entities as the key of a map.
func Key(entities []Ref) string {
	key := make([]byte, 0, 32)
	for _, r := range entities {
		key = binary.AppendUvarint(key, uint64(r.Module)*uint64(kinds)+uint64(r.Kind))
		key = binary.AppendUvarint(key, uint64(r.ID))
	}
	return string(key)
}

// Locate returns the node that an entity of m belongs to, and the entity's own text.
func (r Ref) Locate(m *flowgraph.Module) (flowgraph.NodeID, source.Span) {
	switch r.Kind {
	case Def:
		return m.Vars[r.ID].Node, m.Vars[r.ID].Span
	case Use:
		return m.Uses[r.ID].Node, m.Uses[r.ID].Span
	case Row:
		return m.Clauses[r.ID].Node, m.Clauses[r.ID].Span
	default:
		return flowgraph.NodeID(r.ID), m.Nodes[r.ID].Span
	}
}

// Owner returns the named function in whose text an entity of m lies.
func (r Ref) Owner(m *flowgraph.Module) flowgraph.FuncID {
	node, _ := r.Locate(m)
	return m.Owner(node)
}

// HaveKinds reports whether there is one entity for each of the kinds, in their order.
func HaveKinds(entities []Ref, kinds ...Kind) bool {
	return slices.EqualFunc(entities, kinds, func(r Ref, kind Kind) bool { return r.Kind == kind })
}

// An Index holds the names of one module's entities. It names a function's entities
// when the first is asked for, as most runs reach only part of a module. It is
// safe for concurrent use.
type Index struct {
	m     *flowgraph.Module
	mu    sync.Mutex
	names [kinds][]store.Entity
	refs  map[store.Entity]Ref
	funcs map[string]flowgraph.FuncID // those not yet named
}

// NewIndex returns the index of a module.
func NewIndex(m *flowgraph.Module) *Index {
	x := &Index{m: m, refs: map[store.Entity]Ref{}, funcs: map[string]flowgraph.FuncID{}}
	for kind, size := range [kinds]int{len(m.Vars), len(m.Uses), len(m.Nodes), len(m.Clauses)} {
		x.names[kind] = make([]store.Entity, size)
	}
	for id := range m.Functions() {
		x.funcs[m.MFA(id).String()] = id
	}
	return x
}

// Name returns the name of an entity. It disregards r.Module.
func (x *Index) Name(r Ref) store.Entity {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.names[r.Kind][r.ID] == "" {
		node, _ := r.Locate(x.m)
		x.nameAll(x.m.MFA(x.m.Nodes[node].Func).String())
	}
	return x.names[r.Kind][r.ID]
}

// Find returns the entity that has a name, with a zero Module.
func (x *Index) Find(name store.Entity) (Ref, bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	r, ok := x.refs[name]
	if !ok {
		x.nameAll(string(name[:unquotedIndex(string(name), ' ')]))
		r, ok = x.refs[name]
	}
	return r, ok
}

// Prefix returns the text that ModuleOf returns for the entities of a module.
func Prefix(module string) string { return format.Atom(module) }

// ModuleOf returns the module's name in an entity's, quoted as it is there.
func ModuleOf(name store.Entity) string { return string(name[:unquotedIndex(string(name), ':')]) }

// StartOf returns the function in an entity's name, as lists:map/2, and the line and column at which the entity starts.
func StartOf(name store.Entity) (function string, line, column int) {
	end := unquotedIndex(string(name), ' ')
	place, _, _ := strings.Cut(strings.TrimSpace(string(name[end:])), "-")
	lineText, columnText, _ := strings.Cut(place, ":")
	line, _ = strconv.Atoi(lineText)
	column, _ = strconv.Atoi(columnText)
	return string(name[:end]), line, column
}

// unquotedIndex returns the index of the first c outside quoted atoms, or the length of text.
func unquotedIndex(text string, c byte) int {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '\'':
			quoted = !quoted
		case text[i] == c && !quoted:
			return i
		}
	}
	return len(text)
}

// nameAll names the entities of a function, unless that is done or there is no such function.
func (x *Index) nameAll(function string) {
	id, pending := x.funcs[function]
	if !pending {
		return
	}
	delete(x.funcs, function)
	m := x.m
	f := &m.Funcs[id]
	repeats := map[store.Entity]int{}
	add := func(kind Kind, id int32, variable flowgraph.VarID) {
		r := Ref{Kind: kind, ID: id}
		name := x.describe(function, r, variable)
		if _, taken := x.refs[name]; taken {
			repeats[name]++
			name += store.Entity(" " + strconv.Itoa(repeats[name]+1))
		}
		x.names[kind][id] = name
		x.refs[name] = r
	}
	for v := range f.Vars.All() {
		if m.Vars[v].Node != 0 {
			add(Def, int32(v), v)
		}
	}
	for use := range f.Uses.All() {
		add(Use, int32(use), m.Uses[use].Var)
	}
	for node := range f.Nodes.All() {
		add(Node, int32(node), 0)
	}
	for row := range f.Clauses.All() {
		add(Row, int32(row), 0)
	}
}

// describe returns an entity's name without its ordinal. The number of a made-up
// variable is left out, since it depends on the macros expanded before it.
func (x *Index) describe(function string, r Ref, variable flowgraph.VarID) store.Entity {
	_, span := r.Locate(x.m)
	start, end := x.m.Files.Position(span.Start), x.m.Files.Position(span.End)
	var name strings.Builder
	name.Grow(len(function) + 40)
	name.WriteString(function)
	var digits [20]byte
	for i, n := range [...]int{start.Line, start.Column, end.Line, end.Column} {
		name.WriteByte(" :-:"[i])
		name.Write(strconv.AppendInt(digits[:0], int64(n), 10))
	}
	name.WriteByte(' ')
	name.WriteString(kindNames[r.Kind])
	if variable != 0 && x.m.Vars[variable].Kind == flowgraph.Named {
		name.WriteByte(' ')
		name.WriteString(x.m.VarName(variable))
	}
	return store.Entity(name.String())
}
