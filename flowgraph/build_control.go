package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// control lowers the constructs that may bind d in more than one place.
func (b *builder) control(e ast.Expr, d *dest) {
	switch e := e.(type) {
	case *ast.Block:
		b.body(e.Body, d)
	case *ast.Case:
		b.clauses(b.branch(&e.Loc, Case, e.Subject), e.Clauses, d)
	case *ast.If:
		b.clauses(b.emit(&e.Loc, Node{Kind: Branch, Form: If}), e.Clauses, d)
	case *ast.Receive:
		b.receive(e, d)
	case *ast.Try:
		b.tryAfter(e, d)
	case *ast.Catch:
		b.catch(e, d)
	case *ast.Maybe:
		b.maybe(e, d)
	default:
		panic(refuse(e, "illegal expression"))
	}
}

func (b *builder) branch(at *ast.Loc, form Form, subject ast.Expr) NodeID {
	from := b.pending()
	args := b.list(b.operand(subject))
	return b.consume(from, at, Node{Kind: Branch, Form: form, Args: args})
}

// branchOn emits a branch over the value that went to d.
func (b *builder) branchOn(at *ast.Loc, form Form, d *dest, span source.Span) NodeID {
	from := b.pending()
	args := b.list(b.use(b.gather(d, span), span))
	return b.consume(from, at, Node{Kind: Branch, Form: form, Args: args})
}

// addRows gives rows to the node that was just emitted, and returns the first.
// Control now leaves the node only through them.
func (b *builder) addRows(node NodeID, count int) ClauseID {
	start := len(b.m.Clauses)
	n := &b.m.Nodes[node]
	for range count {
		b.m.Clauses = append(b.m.Clauses, Clause{Node: node, Span: n.Span, At: n.At})
	}
	n.Rows = since[ClauseID](start, b.m.Clauses)
	b.exits[len(b.exits)-1].live = false
	return n.Rows.Start
}

func (b *builder) rowExit(row ClauseID) exit {
	return exit{row: row, live: !b.m.Nodes[b.m.Clauses[row].Node].Dead}
}

// enterRow sets the patterns of a row and moves the cursor into it.
func (b *builder) enterRow(row ClauseID, span source.Span, patterns Terms) {
	b.m.Clauses[row].Span = span
	b.m.Clauses[row].Patterns = patterns
	b.startPath(b.rowExit(row))
}

// clauses lowers the rows and arms of the node that was just emitted.
func (b *builder) clauses(node NodeID, clauses []*ast.Clause, d *dest) {
	base := b.base
	mark := len(b.bindings)
	row := b.addRows(node, len(clauses))
	b.m.Nodes[node].Slot = d.template.Slot
	var bound exports
	optional := b.optional
	chooses := len(clauses) > 1 || b.m.Nodes[node].Kind == Handler
	for _, clause := range clauses {
		b.optional = clause.Synthetic() && (optional || chooses)
		b.enterClause(row, clause, b.m.Nodes[node].Form == Head)
		b.body(clause.Body, d)
		if b.m.Nodes[node].Form == Head {
			b.leave(mark)
		} else {
			b.endArm(&bound, mark, b.live())
		}
		row++
	}
	b.optional = optional
	b.join(base)
	b.export(&bound, b.m.Nodes[node].Span)
}

// enterClause lowers a clause's patterns and guard, and moves the cursor into it.
func (b *builder) enterClause(row ClauseID, clause *ast.Clause, shadowing bool) {
	node := b.m.Clauses[row].Node
	from := b.pending()
	top := len(b.scratch)
	at := b.patternAt(node, shadowing)
	for _, pattern := range clause.Patterns {
		b.push(b.pattern(pattern, at))
	}
	patterns := b.pop(top)
	guard := b.guard(clause.Guard)
	b.attach(from, node, row)
	c := &b.m.Clauses[row]
	c.Guard = guard
	c.At = clause.At
	c.HeadEnd = headEnd(clause)
	b.enterRow(row, clause.Span, patterns)
}

func headEnd(clause *ast.Clause) source.Pos {
	head := clause.Patterns
	if n := len(clause.Guard); n > 0 {
		head = clause.Guard[n-1]
	}
	if len(head) == 0 {
		return 0
	}
	return head[len(head)-1].Where().End
}

// locOf returns the place for a row that stands for a part of a construct.
// The row is the user's if the construct is, whoever wrote the part.
func locOf(part, construct ast.Expr) ast.Loc {
	at := *part.Where()
	if whole := construct.Where(); whole.Synthetic() || at.Synthetic() {
		at.Span = whole.Span
	}
	return at
}

func (b *builder) shortCircuit(e *ast.Infix, form Form, d *dest) {
	d.name = nil
	b.begin(e.X)
	node := b.branch(&e.Loc, form, e.X)
	base := b.base
	mark := len(b.bindings)
	optional := b.optional
	left, right := locOf(e.X, e), locOf(e.Y, e)
	row := b.addRows(node, 2)
	b.m.Nodes[node].Slot = d.template.Slot
	for _, truth := range []string{"true", "false"} {
		if (truth == "true") == (form == AndAlso) {
			b.enterRow(row, right.Span, b.list(b.atom(truth)))
			b.optional = e.Synthetic()
			b.begin(e.Y)
			b.statement(e.Y, d)
			b.leave(mark)
			b.optional = optional
		} else {
			b.enterRow(row, left.Span, b.list(b.atom(truth)))
			b.eval(b.pending(), &left, b.atom(truth), d)
		}
		row++
	}
	b.join(base)
}

func (b *builder) receive(e *ast.Receive, d *dest) {
	from := b.pending()
	n := Node{Kind: Receive}
	clauses := e.Clauses
	if e.Timeout != nil {
		n.Args = b.list(b.operand(e.Timeout))
		after := &ast.Clause{Loc: locOf(e.Timeout, e), Body: e.After}
		after.End = max(after.End, e.After[len(e.After)-1].Where().End)
		clauses = append(slices.Clip(clauses), after)
	}
	b.clauses(b.consume(from, &e.Loc, n), clauses, d)
}

// protect emits a Try and lowers the region that it starts.
func (b *builder) protect(at *ast.Loc, d *dest, region func()) NodeID {
	try := b.emit(at, Node{Kind: Try, Slot: d.template.Slot})
	outer := b.try
	tail := d.tail
	b.try = try
	d.tail = false
	region()
	b.try = outer
	d.tail = tail
	return try
}

// partner emits the node that takes the exceptions of a region.
func (b *builder) partner(try NodeID, at *ast.Loc, n Node) NodeID {
	n.Partner = try
	b.exits = append(b.exits, exit{live: !b.m.Nodes[try].Dead})
	node := b.emit(at, n)
	b.m.Nodes[try].Partner = node
	return node
}

func (b *builder) catch(e *ast.Catch, d *dest) {
	base := b.base
	mark := len(b.bindings)
	try := b.protect(&e.Loc, d, func() { b.statement(e.X, d) })
	b.leave(mark)
	b.startPath(exit{})
	b.define(d, b.partner(try, &e.Loc, Node{Kind: Catch}))
	b.join(base)
}

func (b *builder) tryAfter(e *ast.Try, d *dest) {
	mark := len(b.bindings)
	defer b.leave(mark)
	if len(e.After) == 0 {
		b.tryCatch(e, d)
		return
	}
	kept := b.fn.tempSlot()
	try := b.protect(&e.Loc, d, func() { b.tryCatch(e, d) })
	b.leave(mark)
	returns := b.live()
	at := hull(e.After[0], e.After[len(e.After)-1])
	finally := b.partner(try, &at, Node{Kind: Finally, Slot: kept})
	b.body(e.After, &dest{})
	b.emit(&at, Node{Kind: EndFinally, Partner: finally})
	last := &b.exits[len(b.exits)-1]
	last.live = last.live && returns
}

func (b *builder) tryCatch(e *ast.Try, d *dest) {
	base := b.base
	mark := len(b.bindings)
	subject := d
	if len(e.Clauses) > 0 {
		temp := b.temp()
		subject = &temp
	}
	var try NodeID
	if len(e.Handlers) > 0 {
		try = b.protect(&e.Loc, subject, func() { b.body(e.Body, subject) })
	} else {
		b.body(e.Body, subject)
	}
	if len(e.Clauses) > 0 {
		b.clauses(b.branchOn(&e.Loc, TryOf, subject, e.Body[len(e.Body)-1].Where().Span), e.Clauses, d)
	}
	if try != 0 {
		b.leave(mark)
		b.m.Nodes[try].Slot = d.template.Slot
		b.startPath(exit{})
		at := hull(e.Handlers[0], e.Handlers[len(e.Handlers)-1])
		b.clauses(b.partner(try, &at, Node{Kind: Handler}), e.Handlers, d)
		b.join(base)
	}
}

// hull returns the place from one node to another.
func hull(first, last ast.Expr) ast.Loc {
	at := *first.Where()
	at.End = max(at.End, last.Where().End)
	return at
}

func (b *builder) maybe(e *ast.Maybe, d *dest) {
	base := b.base
	mark := len(b.bindings)
	unmatched := b.temp()
	var toElse []exit
	for i, x := range e.Body {
		to := &dest{}
		if i == len(e.Body)-1 {
			to = d
		}
		b.begin(x)
		match, ok := x.(*ast.MaybeMatch)
		if !ok {
			b.statement(x, to)
			continue
		}
		node := b.branch(&match.Loc, Maybe, match.Value)
		row := b.addRows(node, 2)
		b.m.Nodes[node].Slot = d.template.Slot
		at := match.Value.Where()
		if len(e.Else) == 0 {
			unmatched = b.temp()
		}
		other := b.madeUp(&unmatched, node, at.Span)
		b.m.Clauses[row+1].Patterns = b.list(b.newTerm(Term{Kind: Bind, Ref: int32(other)}))
		if len(e.Else) > 0 {
			toElse = append(toElse, b.rowExit(row+1))
		} else {
			b.startPath(b.rowExit(row + 1))
			from := b.pending()
			b.eval(from, at, b.use(other, at.Span), d)
		}
		b.enterClause(row, &ast.Clause{Loc: match.Loc, Patterns: []ast.Expr{match.Pattern}}, false)
		if to == d {
			from := b.pending()
			b.eval(from, &match.Loc, b.again(b.m.List(b.m.Nodes[node].Args)[0]), d)
		}
	}
	b.leave(mark)
	if len(toElse) > 0 { // without a ?=, nothing leads to the else section
		b.startPath(exit{})
		b.exits = append(b.exits, toElse...)
		at := hull(e.Else[0], e.Else[len(e.Else)-1])
		at.At = e.ElseAt
		b.clauses(b.branchOn(&at, Else, &unmatched, e.Else[0].Patterns[0].Where().Span), e.Else, d)
		b.leave(mark)
	}
	b.join(base)
}
