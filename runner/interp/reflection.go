package interp

import (
	"slices"
	"strings"

	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/runner/interp/bif"
	"erlflow/runner/interp/library"
	"erlflow/runner/interp/term"
)

// generated returns a function that the compiler adds to the module, or nil.
func (m *module) generated(name mfa) *function {
	f := &function{mfa: name}
	switch key := name.key(); {
	case m.trusted:
		return nil
	case key == "module_info/1":
		f.native = func(_ *process, a []term.Term) term.Term { return m.info(nameOf(a[0])) }
	case key == "module_info/0":
		f.native = func(*process, []term.Term) term.Term {
			var items term.ListBuilder
			for _, item := range []string{"module", "exports", "attributes", "compile"} {
				items.Add(m.heap, m.heap.Tuple(term.NewAtom(item), m.info(item)))
			}
			return items.End(term.Nil)
		}
	case key == "behaviour_info/1" && m.callbacks() != term.Nil:
		f.native = func(_ *process, a []term.Term) term.Term { return m.behaviourInfo(nameOf(a[0])) }
	case key == "test/0" && m.usesEUnit():
		f.forward = func(p *process, _ []term.Term) *function {
			p.setArgs(m.name)
			return p.libraryFunction("eunit", "test", 1)
		}
	default:
		return nil
	}
	return f
}

// nameOf returns the name of an atom, or "" for another term.
func nameOf(t term.Term) string {
	if atom, ok := t.(term.Atom); ok {
		return atom.String()
	}
	return ""
}

func (m *module) funcName(name string, arity int) term.Term {
	return m.heap.Tuple(term.NewAtom(name), term.Int(arity))
}

func (m *module) info(item string) term.Term {
	var list term.ListBuilder
	switch item {
	case "module":
		return m.name
	case "exports", "functions":
		for _, f := range m.graph.Functions() {
			if item == "functions" || m.exports(f) {
				list.Add(m.heap, m.funcName(f.Name, f.Arity))
			}
		}
		for _, f := range []ast.FuncName{{Name: "test"}, {Name: "behaviour_info", Arity: 1}, {Name: "module_info"}, {Name: "module_info", Arity: 1}} {
			if m.graph.Lookup(f.Name, f.Arity) == 0 && m.generated(mfa{m.name, term.NewAtom(f.Name), f.Arity}) != nil {
				list.Add(m.heap, m.funcName(f.Name, f.Arity))
			}
		}
	case "attributes":
		for _, a := range forms[*ast.Attribute](m.tree) {
			if !slices.Contains(compilerAttributes, a.Name) {
				list.Add(m.heap, m.heap.Tuple(term.NewAtom(a.Name), m.attribute(a)))
			}
		}
	case "compile", "nifs":
	case "native":
		return term.False
	case "md5":
		panic(&term.Unsupported{What: "module_info(md5)"})
	default:
		panic(term.Badarg)
	}
	return list.End(term.Nil)
}

// compilerAttributes are those that a compiled module does not keep.
var compilerAttributes = strings.Fields("module compile on_load export_type export_record optional_callbacks doc moduledoc feature nifs")

// attribute returns the value of an attribute, as a list.
func (m *module) attribute(a *ast.Attribute) term.Term {
	external, err := abstract.Term(a.Value)
	if err != nil {
		return term.Nil
	}
	value := bif.FromExternal(m.heap, external)
	if term.IsList(value) {
		return value
	}
	return m.heap.List(value)
}

func (m *module) callbacks() term.Term {
	var list term.ListBuilder
	for _, spec := range forms[*ast.Spec](m.tree) {
		if spec.Callback {
			list.Add(m.heap, m.funcName(spec.Name, spec.Arity))
		}
	}
	return list.End(term.Nil)
}

func (m *module) behaviourInfo(item string) term.Term {
	switch item {
	case "callbacks":
		return m.callbacks()
	case "optional_callbacks":
		return m.heap.List(m.attributes(item)...)
	}
	panic(term.FunctionClause)
}

// attributes returns the values of the attributes with a name, joined.
func (m *module) attributes(name string) (values []term.Term) {
	for _, a := range forms[*ast.Attribute](m.tree) {
		if a.Name == name {
			values = append(values, m.heap.Slice(m.attribute(a))...)
		}
	}
	return values
}

// afterOnLoad returns f, behind a check that the module's on_load function has run in this system.
func (m *module) afterOnLoad(f *function) *function {
	hooks := m.attributes("on_load")
	if len(hooks) == 0 || m.trusted {
		return f
	}
	id := m.graph.Lookup(nameOf(firstElement(hooks[0])), 0)
	if id == 0 {
		return f
	}
	return &function{mfa: f.mfa, measured: f.measured, callback: f.callback, forward: func(p *process, args []term.Term) *function {
		if p.loaded[m] {
			return f
		}
		p.loaded[m] = true
		p.setArgs(m.function(id).asFun(p.heap), f.asFun(p.heap), p.heap.List(args...))
		return p.libraryFunction("code", "$on_load", 3)
	}}
}

func (m *machine) moduleExists(name term.Atom) bool {
	return m.programModule(name) != nil || library.InOTP(name.String())
}

var reflectionNatives = natives{
	"function_exported/3": func(p *process, a []term.Term) term.Term {
		name := mfa{term.As[term.Atom](a[0]), term.As[term.Atom](a[1]), int(term.As[term.Int](a[2]))}
		p.heap.Work(16)
		return term.Bool(p.find(name, false) != nil)
	},
	"module_loaded/1": func(p *process, a []term.Term) term.Term { return term.Bool(p.moduleExists(term.As[term.Atom](a[0]))) },
}

var codeNatives = natives{
	"ensure_loaded/1": func(p *process, a []term.Term) term.Term {
		if p.moduleExists(term.As[term.Atom](a[0])) {
			return p.heap.Tuple(term.NewAtom("module"), a[0])
		}
		return p.heap.Tuple(term.Error, term.NewAtom("nofile"))
	},
}

// runtimeAtoms exist on any node, though no module may spell them.
var runtimeAtoms = strings.Fields(`true false ok error exit throw undefined normal kill killed shutdown timeout infinity none
	badarg badarith badmatch badkey badmap undef function_clause case_clause noproc EXIT DOWN process nonode@nohost`)

// Spells implements term.Owner.
func (m *machine) Spells(name string) bool {
	if slices.Contains(runtimeAtoms, name) {
		return true
	}
	for _, modules := range []map[term.Atom]*module{m.program, m.ours, m.otp} {
		m.heap.Work(len(modules))
		for _, module := range modules {
			if module != nil && module.spells(name) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.calls, func(c *module) bool { return c.spells(name) })
}
