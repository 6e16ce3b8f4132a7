package infeasible

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"erlflow/analysis/entity"
	"erlflow/analysis/store"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// An Anchor finds an entity by what is written there, and not by where.
type Anchor struct {
	Function string // the enclosing named function, as pool:take/1
	Kind     entity.Kind
	Var      string // of a definition or a use, unless it is made up
	Text     string // the start of the entity's line, without its comment and its final separator; spacing does not matter

	// The entity is the Nth, from 1, of the Of entities in the function that are alike in all
	// the above. If their number changes, nothing tells which was meant.
	Nth, Of int
}

var kindNames = []string{entity.Def: "def", entity.Use: "use", entity.Node: "node", entity.Row: "row"}

// String returns the anchor as a file has it.
func (a Anchor) String() string {
	words := []string{a.Function, kindNames[a.Kind]}
	if a.Var != "" {
		words = append(words, a.Var)
	}
	if a.Of > 1 {
		words = append(words, fmt.Sprintf("%d/%d", a.Nth, a.Of))
	}
	return strings.TrimSpace(strings.Join(append(words, "|", a.Text), " "))
}

// Module returns the name of the anchor's module, as [entity.Prefix] writes it.
func (a Anchor) Module() string { return entity.ModuleOf(store.Entity(a.Function)) }

var anchorSyntax = regexp.MustCompile(`^((?:'(?:[^'\\]|\\.)*'|[^\s'])+)\s+(def|use|node|row)(?:\s+([^\s\d|]\S*))?(?:\s+(\d{1,9})/(\d{1,9}))?\s+\|(.*)$`)

func parseAnchor(line string) (Anchor, error) {
	parts := anchorSyntax.FindStringSubmatch(line)
	if parts == nil {
		return Anchor{}, errors.New("a site is written as MODULE:FUNCTION/ARITY def|use|node|row [VARIABLE] [N/OF] | SOURCE LINE")
	}
	a := Anchor{Function: parts[1], Kind: entity.Kind(slices.Index(kindNames, parts[2])), Var: parts[3], Text: strings.TrimSpace(parts[6]), Nth: 1, Of: 1}
	if parts[4] != "" {
		a.Nth, _ = strconv.Atoi(parts[4]) // the syntax allows only what fits
		a.Of, _ = strconv.Atoi(parts[5])
	}
	if a.Nth < 1 || a.Nth > a.Of {
		return Anchor{}, fmt.Errorf("there is no site %d of %d", a.Nth, a.Of)
	}
	return a, nil
}

// likeness returns what the entities that are alike have in common.
func (a Anchor) likeness() Anchor {
	return Anchor{Function: a.Function, Kind: a.Kind, Var: a.Var, Text: compact(a.Text)}
}

func compact(text string) string { return strings.Join(strings.Fields(text), "") }

// An Index turns the entities of a program into anchors, and back. It reads a
// function when it is first asked about it, so it is not safe for concurrent use.
type Index struct {
	program *flowgraph.Program
	unread  map[string]flowgraph.Ref[flowgraph.FuncID]
	anchors map[entity.Ref]Anchor // without Of
	alike   map[Anchor][]entity.Ref
	lines   map[line]string // the Text of the anchors on each
}

type line struct {
	file   *source.File
	number int
}

// NewIndex returns the index of a program.
func NewIndex(p *flowgraph.Program) *Index {
	x := &Index{p, map[string]flowgraph.Ref[flowgraph.FuncID]{}, map[entity.Ref]Anchor{}, map[Anchor][]entity.Ref{}, map[line]string{}}
	for module, m := range p.Modules {
		for id := range m.Functions() {
			x.unread[m.MFA(id).String()] = flowgraph.Ref[flowgraph.FuncID]{Module: flowgraph.ModuleID(module), ID: id}
		}
	}
	return x
}

// Mark returns a mark, still without a reason, on a requirement of a criterion or on a Flow.
func (x *Index) Mark(criterion string, entities []entity.Ref) *Mark {
	mark := &Mark{Criterion: criterion}
	for _, r := range entities {
		m := x.program.Modules[r.Module]
		node, _ := r.Locate(m)
		x.read(m.MFA(m.Nodes[node].Func).String())
		a := x.anchors[r]
		a.Of = len(x.alike[a.likeness()])
		mark.Anchors = append(mark.Anchors, a)
	}
	return mark
}

// Entities returns the entities of a mark, or nil if one of them is not in the program.
func (x *Index) Entities(mark *Mark) []entity.Ref {
	var entities []entity.Ref
	for _, a := range mark.Anchors {
		x.read(a.Function)
		alike := x.alike[a.likeness()]
		if len(alike) != a.Of {
			return nil
		}
		entities = append(entities, alike[a.Nth-1])
	}
	return entities
}

func (x *Index) read(function string) {
	ref, unread := x.unread[function]
	if !unread {
		return
	}
	delete(x.unread, function)
	m := x.program.Modules[ref.Module]
	add := func(kind entity.Kind, id int32, variable flowgraph.VarID) {
		r := entity.Ref{Module: ref.Module, Kind: kind, ID: id}
		_, span := r.Locate(m)
		a := Anchor{Function: function, Kind: kind, Text: x.textAt(m.Files, span.Start)}
		if variable != 0 && m.Vars[variable].Kind == flowgraph.Named {
			a.Var = m.VarName(variable)
		}
		like := a.likeness()
		x.alike[like] = append(x.alike[like], r)
		a.Nth = len(x.alike[like])
		x.anchors[r] = a
	}
	f := &m.Funcs[ref.ID]
	for id := range f.Vars.All() {
		if m.Vars[id].Node != 0 {
			add(entity.Def, int32(id), id)
		}
	}
	for id := range f.Uses.All() {
		add(entity.Use, int32(id), m.Uses[id].Var)
	}
	for id := range f.Nodes.All() {
		add(entity.Node, int32(id), 0)
	}
	for id := range f.Clauses.All() {
		add(entity.Row, int32(id), 0)
	}
}

// code matches a line up to its comment. An unclosed quote takes the rest of the line.
var code = regexp.MustCompile(`^(?:\$\\?.|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[^%])*`)

// textAt returns the Text of an anchor at a position. The final separator goes,
// since it changes when something is added after the line.
func (x *Index) textAt(files *source.FileSet, pos source.Pos) string {
	file, offset := files.Locate(pos)
	if file == nil {
		return ""
	}
	at := line{file, file.LineOf(offset)}
	text, known := x.lines[at]
	if !known {
		words := strings.Fields(code.FindString(clip(file.Line(at.number))))
		text = strings.TrimRight(strings.Join(words, " "), ",;. ")
		x.lines[at] = text
	}
	return text
}

// longestText bounds a Text, in characters other than spaces. A generated line may have thousands of entities.
const longestText = 200

func clip(text string) string {
	left := longestText
	for i, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		left--
		if left < 0 {
			return text[:i]
		}
	}
	return text
}
