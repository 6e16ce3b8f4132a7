package flowgraph

import (
	"fmt"
	"slices"
	"sync"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/source"
)

// Build lowers a module to its flow graph. The functions for which outside
// returns true are marked Outside; it may be nil. A function that cannot be
// lowered gets a diagnostic and no nodes, as does, silently, one that is Broken.
func Build(tree *ast.Module, outside func(*ast.Function) bool) (*Module, []source.Diagnostic) {
	b := builders.Get().(*builder) //nolint:forcetypeassert // the pool holds nothing else
	b.reset(tree)
	var diagnostics []source.Diagnostic
	for i, decl := range b.declare(tree) {
		id := FuncID(i + 1)
		b.m.Funcs[id].Outside = decl.Broken || outside != nil && outside(decl)
		if decl.Broken {
			continue
		}
		if r := b.attempt(id, decl); r != nil {
			diagnostics = append(diagnostics, tree.Files.Diagnose(r.span, source.Error, r.message))
		}
	}
	m := b.freeze()
	builders.Put(b)
	return m, diagnostics
}

// Builders are reused, so that tables grow once and each module keeps an exact copy.
var builders = sync.Pool{New: func() any { return new(builder) }}

// A builder lowers the functions of one module.
type builder struct {
	m     Module
	names *lint.Names
	fn    *function // the innermost function being lowered
	constants
	scope
	cursor

	optional      bool // see Node.Optional
	inDeclaration bool // of a record: a field's default is at hand

	temps   int32    // the number of the last ~VarN~
	scratch []TermID // a stack of the sequences under construction
}

func (b *builder) reset(tree *ast.Module) {
	old := b.m
	b.names = lint.NewNames(tree)
	functions := 0
	for _, form := range tree.Forms {
		if _, ok := form.(*ast.Function); ok {
			functions++
		}
	}
	b.m = Module{
		Name: tree.Name, Release: tree.Release, Files: tree.Files, Behaviours: b.names.Behaviours,
		Funcs: dummy(old.Funcs), Records: make([]Record, 1), BitTypes: make([]BitType, 1),
		Nodes: dummy(old.Nodes), Clauses: dummy(old.Clauses), Vars: dummy(old.Vars), Uses: dummy(old.Uses),
		Terms: dummy(old.Terms), lists: old.lists[:0], merged: old.merged[:0], Statements: old.Statements[:0],
		named: make(map[MFA]FuncID, functions),
	}
	b.resetConstants()
	b.scope = scope{bindings: dummy(b.bindings), innermost: b.innermost[:0]}
}

func dummy[T any](table []T) []T { return append(table[:0], *new(T)) }

func (b *builder) freeze() *Module {
	m := b.m
	m.Nodes, m.Clauses, m.Terms = slices.Clone(m.Nodes), slices.Clone(m.Clauses), slices.Clone(m.Terms)
	m.Funcs, m.Vars, m.Uses = slices.Clone(m.Funcs), slices.Clone(m.Vars), slices.Clone(m.Uses)
	m.Statements = slices.Concat(m.Statements)
	m.lists = slices.Concat(m.lists)
	m.merged = slices.Concat(m.merged) // nil when empty, whether or not the builder is new
	return &m
}

// declare numbers the named functions first, so that calls can refer to later ones.
func (b *builder) declare(tree *ast.Module) []*ast.Function {
	var decls []*ast.Function
	for _, form := range tree.Forms {
		decl, ok := form.(*ast.Function)
		if !ok || b.m.Lookup(decl.Name, decl.Arity) != 0 {
			continue
		}
		id := FuncID(len(b.m.Funcs))
		b.m.named[MFA{tree.Name, decl.Name, decl.Arity}] = id
		b.m.Funcs = append(b.m.Funcs, Func{
			Name: decl.Name, Arity: decl.Arity, Owner: id, Span: decl.Span, At: decl.At,
			Exported: b.names.Exported(decl.FuncName),
		})
		decls = append(decls, decl)
	}
	return decls
}

// A refusal abandons one function. The checks catch most of its causes, but
// they give a module with a parse transform the benefit of the doubt.
type refusal struct {
	span    source.Span
	message string
}

func refuse(at ast.Expr, format string, args ...any) *refusal {
	return &refusal{at.Where().Span, fmt.Sprintf(format, args...)}
}

// attempt lowers a named function, or leaves no trace of it.
func (b *builder) attempt(id FuncID, decl *ast.Function) (refused *refusal) {
	before := b.m
	declared := b.m.Funcs[id]
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *refusal:
			refused = r
			declared.Outside = true
			b.m.Funcs, b.m.Nodes, b.m.Clauses = b.m.Funcs[:len(before.Funcs)], b.m.Nodes[:len(before.Nodes)], b.m.Clauses[:len(before.Clauses)]
			b.m.Vars, b.m.Uses = b.m.Vars[:len(before.Vars)], b.m.Uses[:len(before.Uses)]
			b.m.Funcs[id] = declared
			b.m.Statements = b.m.Statements[:len(before.Statements)]
			b.leave(1)
		default:
			panic(r)
		}
	}()
	b.fn = nil
	b.temps = 0
	b.scratch = b.scratch[:0]
	b.defaultDepth = 0
	b.cursor = cursor{exits: b.exits[:0], unattached: b.unattached[:0]}
	b.siblings = b.siblings[:0]
	b.optional = false
	b.inDeclaration = false
	b.function(id, "", decl.Clauses)
	// While a region is lowered, its handler has no number yet and its Try stands in.
	for node := range b.m.Funcs[id].Nodes.All() {
		n := &b.m.Nodes[node]
		n.Handler = b.m.Nodes[n.Handler].Partner
	}
	return nil
}
