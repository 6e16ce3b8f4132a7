package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A cursor is the place at which the next node goes.
type cursor struct {
	// The edges that have no target yet. Those from base on lead to the next
	// node; those below it wait for the end of some construct.
	exits      []exit
	base       int
	try        NodeID  // the start of the innermost protected region
	unattached []UseID // operands whose node comes later
}

// An exit is the Next of a node, or the Body of a row.
type exit struct {
	node NodeID
	row  ClauseID
	live bool // control can really take it
}

func (b *builder) link(e exit, to NodeID) {
	if e.row != 0 {
		b.m.Clauses[e.row].Body = to
	} else if e.node != 0 {
		b.m.Nodes[e.node].Next = to
	}
}

// live reports whether control can reach the cursor.
func (c *cursor) live() bool {
	return slices.ContainsFunc(c.exits[c.base:], func(e exit) bool { return e.live })
}

// startPath starts a new path at e. The exits of the current one wait until join.
func (c *cursor) startPath(e exit) {
	c.base = len(c.exits)
	c.exits = append(c.exits, e)
}

// join makes all the paths that were started since base meet at the next node.
func (c *cursor) join(base int) { c.base = base }

// suspend and resume set the cursor aside for the body of a fun.
func (c *cursor) suspend() cursor {
	outer := *c
	c.try = 0
	return outer
}

func (c *cursor) resume(outer cursor) {
	c.exits = c.exits[:len(outer.exits)]
	c.base = outer.base
	c.try = outer.try
}

// emit adds a node at the cursor.
func (b *builder) emit(at *ast.Loc, n Node) NodeID {
	id := NodeID(len(b.m.Nodes))
	n.Func = b.fn.id
	n.Handler = b.try
	n.Span = at.Span
	n.At = at.At
	n.Dead = !b.live()
	n.Optional = n.Optional || b.optional
	b.m.Nodes = append(b.m.Nodes, n)
	for _, e := range b.exits[b.base:] {
		b.link(e, id)
	}
	b.exits = append(b.exits[:b.base], exit{node: id, live: b.m.continues(id)})
	return id
}

// continues reports whether control can go on from a node, within its function.
func (m *Module) continues(id NodeID) bool {
	n := &m.Nodes[id]
	return !n.Dead && !n.Tail && n.Kind != Raise
}

// A pending marks where the operands of a node begin.
type pending struct{ unattached, siblings int }

func (b *builder) pending() pending { return pending{len(b.unattached), len(b.siblings)} }

// consume emits the node that uses the operands lowered since from.
func (b *builder) consume(from pending, at *ast.Loc, n Node) NodeID {
	id := b.emit(at, n)
	b.attach(from, id, 0)
	return id
}

// attach gives the uses lowered since from to a node, or to a row of it.
func (b *builder) attach(from pending, node NodeID, row ClauseID) {
	for _, use := range b.unattached[from.unattached:] {
		b.m.Uses[use].Node = node
		b.m.Uses[use].Clause = row
	}
	for _, i := range b.siblings[from.siblings:] {
		if int(i) < len(b.bindings) {
			b.bindings[i].sibling = false
		}
	}
	b.unattached = b.unattached[:from.unattached]
	b.siblings = b.siblings[:from.siblings]
}

// use returns an operand that reads v.
func (b *builder) use(v VarID, span source.Span) TermID {
	b.unattached = append(b.unattached, UseID(len(b.m.Uses)))
	return b.newUse(Use{Var: v, Span: span})
}

func (b *builder) newUse(use Use) TermID {
	b.m.Uses = append(b.m.Uses, use)
	return b.newTerm(Term{Kind: UseOf, Ref: int32(len(b.m.Uses) - 1)})
}

// again returns an operand with the value of an earlier one.
func (b *builder) again(operand TermID) TermID {
	if t := b.m.Terms[operand]; t.Kind == UseOf {
		use := b.m.Uses[t.Ref]
		return b.use(use.Var, use.Span)
	}
	return operand
}

// A dest is the variable that an expression's value goes to. The zero dest drops it.
type dest struct {
	template Var
	tail     bool
	// The X of "X = Expr". If one node yields the value and X is still unbound, it defines X itself.
	name  *ast.Var
	first VarID
	live  []VarID // if there are several definitions: those from which control goes on
}

func (b *builder) temp() dest { return dest{template: Var{Kind: Temp, Slot: b.fn.tempSlot()}} }

// define binds the value of a node to d.
func (b *builder) define(d *dest, node NodeID) {
	switch {
	case d.name != nil && b.lookup(d.name.Name) == 0:
		d.first = b.bind(d.name, node)
		b.m.Nodes[node].Result = d.first
	case d.template.Slot != 0:
		b.m.Nodes[node].Result = b.madeUp(d, node, b.m.Nodes[node].Span)
	}
}

// madeUp adds a definition of the made-up variable d.
func (b *builder) madeUp(d *dest, node NodeID, span source.Span) VarID {
	if d.template.Kind == Temp && d.template.Ref == 0 {
		b.temps++
		d.template.Ref = b.temps
	}
	v := d.template
	v.Node = node
	v.Span = span
	id := b.newVar(v)
	if d.first == 0 {
		d.first = id
	} else if b.m.continues(node) {
		d.live = append(d.live, id)
	}
	return id
}

// gather returns the variable that holds the value that went to d.
func (b *builder) gather(d *dest, span source.Span) VarID {
	switch {
	case len(d.live) == 0:
		return d.first
	case b.m.continues(b.m.Vars[d.first].Node):
		return b.merge(slices.Insert(d.live, 0, d.first), span)
	default:
		return b.merge(d.live, span)
	}
}

// push, pop and list build sequences of terms. Sequences nest, so they grow on a stack.
func (b *builder) push(t TermID) { b.scratch = append(b.scratch, t) }

func (b *builder) pop(top int) Terms {
	terms := b.list(b.scratch[top:]...)
	b.scratch = b.scratch[:top]
	return terms
}

func (b *builder) list(terms ...TermID) Terms {
	start := len(b.m.lists)
	b.m.lists = append(b.m.lists, terms...)
	return since[int32](start, b.m.lists)
}
