package store

import (
	"strconv"
	"strings"
)

// An Entity names a definition, a use, a node or a clause by where it is written:
//
//	pool:checkin/2 31:9-31:15 def Worker
//	pool:checkin/2 33:5-33:12 node 2
//
// These are the enclosing named function, the range of text, the kind of thing
// with a variable's name, and an ordinal where that is not enough, as within a macro's expansion.
type Entity string

// A Key names a requirement by its entities: a flow has two, a path many.
type Key string

// KeyOf returns the key that has the given entities.
func KeyOf(entities ...Entity) Key {
	var key strings.Builder
	for i, entity := range entities {
		if i > 0 {
			key.WriteByte('\t')
		}
		key.WriteString(string(entity))
	}
	return Key(key.String())
}

// Entities returns the entities of the key.
func (k Key) Entities() []Entity {
	entities := make([]Entity, 0, 2)
	for entity := range strings.SplitSeq(string(k), "\t") {
		entities = append(entities, Entity(entity))
	}
	return entities
}

// The names under which a layer keeps what every run collects.
const (
	Nodes = "nodes"
	Rows  = "rows"
	Edges = "edges"
	// UnownedNodes are those that ran for no test in particular, as in a fixture.
	UnownedNodes = "nodes outside tests"

	// These two are followed by the level that the routes need.
	Flows      = "flows "
	LooseFlows = "loose flows "
)

// FunctionName returns a function's name as Module.Excluded has it.
func FunctionName(name string, arity int) string { return name + "/" + strconv.Itoa(arity) }
