package align

import (
	"reflect"
	"slices"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A forest is the functions of one side, parsed or built.
type forest struct {
	files *source.FileSet
	roots []*node
	nodes []*node // in preorder
}

// A node is a node of a syntax tree, as the matching sees it.
type node struct {
	ast.Node
	key
	parent   *node
	children []*node
	order    int // in forest.nodes, where its descendants follow it
	size     int

	isStatement bool      // as flowgraph.Statement has it
	slot        *ast.Expr // that holds the statement, if a block may take its place

	partner  *node
	inPlace  *node // of a parsed node: what stands in its place, if that is not quite the same
	reserved bool  // of a built node: it is in the place of a node with its key
}

// A key is what a node keeps when it is moved.
type key struct {
	label
	line line
}

// A label is what a node is, apart from its children.
type label struct {
	kind reflect.Type // nil for a constant
	text any
}

type line struct {
	path   string
	number int
}

func lineOf(files *source.FileSet, pos source.Pos) line {
	file, offset := files.Locate(pos)
	if file == nil {
		return line{}
	}
	return line{file.Path, file.LineOf(offset)}
}

func (n *node) isConstant() bool { return n.kind == nil }

func (n *node) holds(other *node) bool { return n.order <= other.order && other.order < n.order+n.size }

// isUnknownMacro reports whether a parsed node is the call of a macro that the parser had no definition of.
func (n *node) isUnknownMacro() bool {
	e := n.Node
	if call, ok := e.(*ast.Call); ok {
		e = call.Callee
	}
	name, ok := e.(*ast.Atom)
	return ok && strings.HasPrefix(name.Name, ast.UnknownMacro)
}

// add adds a function.
func (f *forest) add(function *ast.Function) *node {
	root := f.grow(function, nil, false)
	f.roots = append(f.roots, root)
	return root
}

// subtree returns a node and its descendants.
func (f *forest) subtree(n *node) []*node { return f.nodes[n.order : n.order+n.size] }

// grow adds a node with its descendants. A test is a guard, or a filter that may be one.
func (f *forest) grow(e ast.Node, parent *node, inTest bool) *node {
	n := &node{Node: e, key: key{labelOf(e), lineOf(f.files, e.Where().At)}, parent: parent, order: len(f.nodes)}
	f.nodes = append(f.nodes, n)
	slots, tests := roles(e, inTest)
	var add func(ast.Node)
	add = func(child ast.Node) {
		if list, ok := e.(*ast.List); ok && isTailOf(list, child) {
			ast.Children(child, add) // compiled forms do not tell [a | [b]] from [a, b]
			return
		}
		slot, isStatement := slots[child]
		c := f.grow(child, n, tests[child] || inTest && slot == nil)
		c.slot = slot
		c.isStatement = isStatement
		n.children = append(n.children, c)
	}
	ast.Children(e, add)
	n.size = len(f.nodes) - n.order
	return n
}

// isTailOf reports whether a node is a list that continues another.
func isTailOf(list *ast.List, n ast.Node) bool {
	for tail, ok := list.Tail.(*ast.List); ok; tail, ok = tail.Tail.(*ast.List) {
		if n == tail {
			return true
		}
	}
	return false
}

// roles returns the children that are statements, with their slots, and those that are tests.
func roles(e ast.Node, inTest bool) (slots map[ast.Node]*ast.Expr, tests map[ast.Node]bool) {
	slots = map[ast.Node]*ast.Expr{}
	tests = map[ast.Node]bool{}
	body := func(statements []ast.Expr) {
		for i, statement := range statements {
			switch statement.(type) {
			case *ast.MaybeMatch, *ast.MapField:
				slots[statement] = nil
			default:
				slots[statement] = &statements[i]
			}
		}
	}
	switch e := e.(type) {
	case *ast.Clause:
		body(e.Body)
		for _, test := range slices.Concat(e.Guard...) {
			tests[test] = true
		}
	case *ast.Block:
		body(e.Body)
	case *ast.Maybe:
		body(e.Body)
	case *ast.Receive:
		body(e.After)
	case *ast.Try:
		body(e.Body)
		body(e.After)
	case *ast.Comprehension:
		body(e.Templates)
		for _, qualifier := range e.Qualifiers {
			slots[qualifier] = nil
			tests[qualifier] = true
		}
	case *ast.Infix:
		if e.ShortCircuits() && !inTest {
			slots[e.X], slots[e.Y] = &e.X, &e.Y
		}
	}
	return slots, tests
}

func labelOf(e ast.Node) label {
	l := label{kind: reflect.TypeOf(e)}
	switch e := e.(type) {
	case *ast.Atom:
		return label{text: e.Name}
	case *ast.Integer:
		return label{text: e.Value}
	case *ast.Float:
		return label{text: e.Value}
	case *ast.String: // all are alike, as ?FILE depends on where the compiler ran
		return label{}
	case *ast.Var:
		l.text = e.Name
	case *ast.Unary:
		l.text = e.Op
	case *ast.Infix:
		l.text = e.Op
	case *ast.Record:
		l.text = e.Name
	case *ast.Call:
		l.text = calleeOf(e)
	}
	return l
}

// calleeOf returns the module and the function, as far as a call names them.
func calleeOf(call *ast.Call) (names [2]string) {
	parts := [2]ast.Expr{nil, call.Callee}
	if remote, ok := call.Callee.(*ast.Remote); ok {
		parts = [2]ast.Expr{remote.Module, remote.Name}
	}
	for i, part := range parts {
		if name, ok := part.(*ast.Atom); ok {
			names[i] = name.Name
		}
	}
	return names
}
