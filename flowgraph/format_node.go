package flowgraph

import (
	"slices"
	"strconv"

	"erlflow/erlparse/format"
)

// FormatNode returns a node as one line. Of a node with rows, that is the line above them.
func (m *Module) FormatNode(id NodeID) string {
	p := printer{m: m}
	n := &m.Nodes[id]
	if n.Result != 0 && n.Kind != Raise {
		p.text(m.VarName(n.Result), " = ")
	}
	p.node(n)
	return p.String()
}

// FormatRow returns the patterns and guard of a row.
func (m *Module) FormatRow(id ClauseID) string {
	p := printer{m: m}
	row := &m.Clauses[id]
	n := &m.Nodes[row.Node]
	patterns := m.List(row.Patterns)
	switch {
	case n.Kind == Generate && len(patterns) == 0 && id == n.Rows.End-1:
		p.text("no more")
	case n.Kind == Generate && len(patterns) == 0:
		p.text("no match")
	case n.Kind == Generate:
		p.terms("", patterns, " && ", "")
	case n.Kind == Receive && len(patterns) == 0:
		p.terms("after ", m.List(n.Args), "", "")
	case n.Kind == Handler && m.Terms[patterns[2]].Kind == Wildcard:
		p.terms("", patterns[:2], ":", "")
	case n.Kind == Handler:
		p.terms("", patterns, ":", "")
	case len(patterns) == 0 && row.Guard == 0:
		p.text("true")
	default:
		p.terms("", patterns, ", ", "")
	}
	if row.Guard != 0 {
		if len(patterns) > 0 {
			p.text(" when ")
		}
		p.term(row.Guard)
	}
	return p.String()
}

func (p *printer) node(n *Node) {
	m := p.m
	f := &m.Funcs[n.Func]
	args := m.List(n.Args)
	switch n.Kind {
	case Import:
		p.vars("import(", slices.Collect(f.Params.All()))
	case Context:
		p.vars("context(", append(slices.Clip(f.Captures), f.Self))
	case Return:
		p.terms("return(", args, "", ")")
	case Eval:
		p.term(n.Term)
	case Match:
		p.terms("", []TermID{n.Term, args[0]}, " = ", "")
	case Builtin, Call, Raise:
		p.call(n, args)
	case Closure:
		fun := &m.Funcs[n.Ref]
		p.text("fun")
		if fun.Self != 0 {
			p.text(" ", m.VarName(fun.Self))
		}
		p.vars("(", slices.Collect(fun.Params.All()))
	case FunRef:
		callee := m.Callee(n)
		p.text("fun ", p.qualifier(n), format.Atom(callee.Name), "/", strconv.Itoa(callee.Arity))
	case CallFun:
		p.term(args[0])
		p.terms("(", args[1:], ", ", ")")
	case CallDynamic:
		p.terms("", args[:2], ":", "")
		p.terms("(", args[2:], ", ", ")")
	case Send:
		p.terms("", args, " ! ", "")
	case Branch:
		if len(args) == 0 {
			p.text("if")
		} else {
			p.terms("case ", args, ", ", " of")
		}
	case Iterate:
		p.terms("iterate(", args, ", ", ")")
	case Generate:
		take, _, _ := m.Loop(n)
		for i, generator := range m.List(m.Clauses[take].Patterns) {
			if i > 0 {
				p.text(" && ")
			}
			p.terms("", []TermID{generator, m.List(m.Nodes[n.Partner].Args)[i]}, m.Terms[generator].arrow(), "")
		}
	case Yield:
		p.terms("yield ", args, " => ", "")
	case Comprehend:
		p.text(collections[n.Form], " comprehension")
	default:
		p.text(keywords[n.Kind])
	}
}

var (
	collections = map[Form]string{ListOf: "list", BinaryOf: "binary", MapOf: "map"}
	keywords    = map[Kind]string{
		Receive: "receive", Try: "try", Handler: "catch", Catch: "caught", Finally: "after", EndFinally: "end", Collect: "collected",
	}
)

func (p *printer) vars(opener string, vars []VarID) {
	p.text(opener)
	for i, v := range slices.DeleteFunc(vars, func(v VarID) bool { return v == 0 }) {
		if i > 0 {
			p.text(", ")
		}
		p.text(p.m.VarName(v))
	}
	p.text(")")
}

func (p *printer) qualifier(n *Node) string {
	if n.Bare {
		return ""
	}
	return format.Atom(p.m.Callee(n).Module) + ":"
}

func (p *printer) call(n *Node, args []TermID) {
	name := p.m.Callee(n).Name
	if n.Bare && n.Kind == Builtin {
		p.apply(name, args)
	} else {
		p.terms(p.qualifier(n)+format.Atom(name)+"(", args, ", ", ")")
	}
}
