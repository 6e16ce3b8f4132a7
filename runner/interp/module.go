package interp

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"erlflow/cfa/model"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/runner/interp/bif"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A module is a flow graph and what has been compiled of it.
type module struct {
	constants
	machine *machine
	name    term.Atom
	plan    *trace.Plan // nil if it is not measured
	tree    *ast.Module // has no forms in our library
	names   func() *lint.Names
	trusted bool // it is ours or OTP's: its calls reach the library, whatever modules the program has

	functions []*function
	records   map[string]*term.Record
	behaviour func() *model.Behaviour
	marks     func() []*ast.FileMark // the explicit -file attributes
}

func (m *machine) newModule(graph *flowgraph.Module, tree *ast.Module) *module {
	if tree == nil {
		tree = &ast.Module{Name: graph.Name}
	}
	return &module{
		constants: newConstants(graph, m.heap), machine: m, name: term.NewAtom(graph.Name), tree: tree,
		names:     sync.OnceValue(func() *lint.Names { return lint.NewNames(tree) }),
		functions: make([]*function, len(graph.Funcs)), records: map[string]*term.Record{},
		behaviour: sync.OnceValue(func() *model.Behaviour { return model.BehaviourOf(graph) }),
		marks: sync.OnceValue(func() []*ast.FileMark {
			return slices.DeleteFunc(forms[*ast.FileMark](tree), func(mark *ast.FileMark) bool { return !mark.Explicit })
		}),
	}
}

func forms[F ast.Form](tree *ast.Module) (found []F) {
	for _, form := range tree.Forms {
		if form, ok := form.(F); ok {
			found = append(found, form)
		}
	}
	return found
}

// An mfa names a function.
type mfa struct {
	module, name term.Atom
	arity        int
}

func (f mfa) String() string {
	return flowgraph.MFA{Module: f.module.String(), Name: f.name.String(), Arity: f.arity}.String()
}

// key returns the name under which tables list the function.
func (f mfa) key() string { return fmt.Sprintf("%s/%d", f.name, f.arity) }

// A function is anything that can be called. One of pure, native, forward and module is set.
type function struct {
	mfa
	pure   bif.Func
	native native
	// forward stands for another function, which it returns, or nil if the process must wait. It may change the arguments.
	forward func(p *process, args []term.Term) *function

	measured bool            // its entry reports
	callback *model.Callback // the part that it plays in a gen_server, if it is measured

	module   *module
	id       flowgraph.FuncID
	entry    *instr // nil until it is compiled
	slots    []int  // for each slot of the graph, its place in the frame
	size     int    // of the frame
	captures []int
	self     int
}

// A native is a function that needs its process. It must not keep the slice of its arguments.
type native func(p *process, args []term.Term) term.Term

// natives lists functions by name and arity.
type natives map[string]native

func (f *function) asFun(h *term.Heap) *term.Fun {
	h.Alloc(4 * term.SlotSize)
	return &term.Fun{Module: f.mfa.module, Name: f.name, Arity: f.arity, Code: f, Index: int(f.id)}
}

func (m *module) function(id flowgraph.FuncID) *function {
	if m.functions[id] == nil {
		m.functions[id] = m.declare(id)
	}
	return m.functions[id]
}

func (m *module) declare(id flowgraph.FuncID) *function {
	g, decl := m.graph, &m.graph.Funcs[id]
	name := mfa{m.name, term.NewAtom(decl.Name), decl.Arity}
	switch {
	case decl.IsFun():
		owner := &g.Funcs[decl.Owner]
		index := id - 1
		for g.Funcs[index].IsFun() && g.Funcs[index].Owner == decl.Owner && id-index < 100 {
			index--
		}
		name.name = term.NewAtom(fmt.Sprintf("-%s/%d-fun-%d-", owner.Name, owner.Arity, id-index-1))
	case decl.Import == 0:
		return refusal(name, &brokenError{name})
	default:
		if pure := bif.Lookup(g.Name, name.key()); pure != nil && m.isStub(decl) {
			return &function{mfa: name, pure: pure}
		}
	}
	f := &function{mfa: name, module: m, id: id, measured: m.plan != nil && !decl.Outside}
	if f.measured && m.behaviour() == model.GenServer {
		f.callback = model.GenServer.Callback(g, id)
	}
	return f
}

// isStub reports whether a function only holds the place of native code, as the BIFs in OTP's lists.erl do.
func (m *module) isStub(f *flowgraph.Func) bool {
	return slices.ContainsFunc(m.graph.Nodes[f.Nodes.Start:f.Nodes.End], func(n flowgraph.Node) bool {
		return n.Kind == flowgraph.Call && m.graph.Callee(&n).Name == "nif_error"
	})
}

// resolve returns the function that the module's code names.
func (m *module) resolve(callee *flowgraph.Callee) *function {
	if callee.Local != 0 {
		return m.function(callee.Local)
	}
	return m.machine.link(mfa{term.NewAtom(callee.Module), term.NewAtom(callee.Name), callee.Arity}, m.trusted)
}

// exports reports whether other modules may call a function. Tests are
// exported by a parse transform, which eunit.hrl or the options of a test build name.
func (m *module) exports(f *flowgraph.Func) bool {
	isTest := f.Arity == 0 && (strings.HasSuffix(f.Name, "_test") || strings.HasSuffix(f.Name, "_test_"))
	return f.Exported || isTest && (m.usesEUnit() || slices.Contains(m.machine.config.EUnit, m.graph.Name))
}

func (m *module) usesEUnit() bool {
	return slices.Contains(m.names().ParseTransforms(), "eunit_autoexport")
}

// exported returns a function that other modules may call, or nil.
func (m *module) exported(name mfa) *function {
	id := m.graph.Lookup(name.name.String(), name.arity)
	switch {
	case id == 0 && slices.Contains(m.tree.Lost, name.name.String()):
		return refusal(name, &brokenError{name})
	case id == 0:
		return m.generated(name)
	case !m.exports(&m.graph.Funcs[id]):
		return nil
	}
	return m.afterOnLoad(m.function(id))
}

// position returns the file and line of a place as the compiler gives them.
func (m *module) position(pos source.Pos) source.Position {
	at := m.graph.Files.Position(pos)
	for _, mark := range slices.Backward(m.marks()) {
		if from := m.graph.Files.Position(mark.At); mark.At <= pos && from.File == at.File {
			return source.Position{File: mark.Path, Line: mark.Line + at.Line - from.Line}
		}
	}
	return at
}

// spells reports whether the module's text has an atom of this name.
func (m *module) spells(name string) bool {
	g := m.graph
	m.heap.Work((len(g.Strings) + len(g.Funcs) + len(g.Callees)) / 8)
	if i := slices.Index(g.Strings, name); i >= 0 {
		m.heap.Work(len(g.Terms) / 8)
		if slices.Contains(g.Terms, flowgraph.Term{Kind: flowgraph.Atom, Ground: true, Ref: int32(i)}) {
			return true
		}
	}
	return g.Name == name || slices.ContainsFunc(g.Funcs[1:], func(f flowgraph.Func) bool { return f.Name == name }) ||
		slices.ContainsFunc(g.Callees, func(c flowgraph.Callee) bool { return c.Module == name || c.Name == name })
}
