package instrument

import (
	"slices"
	"strconv"

	"erlflow/cfa/model"
	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A generator writes the functions of one module.
type generator struct {
	m         *flowgraph.Module
	plan      *trace.Plan
	lastUse   []flowgraph.NodeID // for each definition
	frames    frames
	behaviour *model.Behaviour

	paths []Path
	codes []tuple // for each path, the literal that will hold its code

	// Of the named function that is being written:
	variables int
	shift     line // what a -file attribute adds to its lines
	first     line
}

func newGenerator(plan *trace.Plan, compiled []beamfile.Function) *generator {
	m := plan.Module
	g := &generator{m: m, plan: plan, lastUse: make([]flowgraph.NodeID, len(m.Vars)), frames: newFrames(compiled), behaviour: model.BehaviourOf(m)}
	for use := flowgraph.UseID(1); int(use) < len(m.Uses); use++ {
		for def := range m.Reaching(use) {
			g.lastUse[def] = max(g.lastUse[def], m.Uses[use].Node)
		}
	}
	return g
}

// line returns the line that a stack trace shows for a position.
func (g *generator) line(at source.Pos) line {
	if at == 0 {
		return g.first
	}
	return max(line(g.m.Files.Position(at).Line)+g.shift, 0)
}

func (g *generator) fresh() atom {
	g.variables++
	return atom("V" + strconv.Itoa(g.variables))
}

// A binding is the variable that holds the value of a slot.
type binding struct {
	name    atom
	lastUse flowgraph.NodeID
}

// A block is a body under construction, and what is known at its end.
type block struct {
	*generator
	at    line
	body  list
	frame []binding // by slot
	held  held
	label form // the seq_trace label that is saved for the send, spawn or receive under way
}

// arm returns an empty block that goes on from where b is.
func (b *block) arm() *block {
	return &block{generator: b.generator, at: b.at, frame: slices.Clone(b.frame), held: b.held.clipped()}
}

func (b *block) add(statement form) { b.body = append(b.body, statement) }

// let binds a fresh variable, and returns it.
func (b *block) let(value form) form {
	v := b.at.variable(b.fresh())
	b.add(b.at.match(v, value))
	return v
}

// define returns a fresh variable for a definition.
func (b *block) define(v flowgraph.VarID) form {
	name := b.fresh()
	b.frame[b.m.Vars[v].Slot] = binding{name, b.lastUse[v]}
	return b.at.variable(name)
}

// result evaluates the expression of a node.
func (b *block) result(n *flowgraph.Node, value form) {
	if n.Result != 0 {
		value = b.at.match(b.define(n.Result), value)
	}
	b.add(value)
}

// read returns the variable of a slot. Only the code after an erlang:raise/3
// that returns can find none.
func (b *block) read(slot flowgraph.Slot) form {
	if name := b.frame[slot].name; name != "" {
		return b.at.variable(name)
	}
	return b.at.atom("undefined")
}

// named returns the clauses of a named function whose first line is given.
func (g *generator) named(id flowgraph.FuncID, first line) list {
	f := &g.m.Funcs[id]
	g.variables, g.first, g.shift = 0, first, 0
	g.shift = first - g.line(f.At)
	clauses := g.entry(f).clauses(f)
	if callback := g.behaviour.Callback(g.m, id); callback != nil {
		return g.callback(f, callback, clauses)
	}
	return clauses
}

func (g *generator) entry(f *flowgraph.Func) *block {
	return &block{generator: g, at: g.line(f.At), frame: make([]binding, f.Slots)}
}

func (b *block) closure(n *flowgraph.Node) form {
	f := &b.m.Funcs[n.Ref]
	inner := b.entry(f)
	for i, captured := range b.m.List(n.Args) {
		outer := b.m.Uses[b.m.Terms[captured].Ref].Var
		inner.frame[b.m.Vars[f.Captures[i]].Slot] = b.frame[b.m.Vars[outer].Slot]
	}
	if f.Self == 0 {
		return b.at.node("fun", tuple{atom("clauses"), inner.clauses(f)})
	}
	inner.define(f.Self)
	name := inner.frame[b.m.Vars[f.Self].Slot].name
	return b.at.node("named_fun", name, inner.clauses(f))
}

// clauses returns the clauses of a function, whose captures b has.
func (b *block) clauses(f *flowgraph.Func) list {
	returned := b.m.List(b.m.Nodes[f.Return].Args)[0]
	to := &goal{node: f.Return, end: func(b *block) form { return b.term(returned) }}
	var params list
	for param := range f.Params.All() {
		params = append(params, b.define(param))
	}
	if f.Head == 0 {
		b.pass(b.plan.Nodes[f.Import].Arrive)
		return list{b.at.clause(params, b.run(b.m.Nodes[f.Context].Next, to)...)}
	}
	clauses := b.rows(&b.m.Nodes[f.Head], to)
	if failed := b.faulty(f.Head); failed != nil {
		failed.add(b.at.call("erlang", "error", b.at.atom("function_clause"), b.at.list(params...)))
		clauses = append(clauses, b.at.clause(params, failed.body...))
	}
	return clauses
}
