package instrument

import (
	"math"
	"slices"

	"erlflow/flowgraph"
)

// A goal is the node at which a block ends.
type goal struct {
	node flowgraph.NodeID
	end  func(*block) form // gives the block's value
}

// inline is the goal of nodes whose statements must follow one another, so that what comes later can see their variables.
var inline = &goal{node: -1}

// run writes the nodes from id up to the goal, and returns the finished body.
func (b *block) run(id flowgraph.NodeID, to *goal) list {
	for id != to.node {
		n := &b.m.Nodes[id]
		b.at = b.line(n.At)
		b.pass(b.plan.Nodes[id].Arrive)
		id = b.step(id, n, to)
		if id == 0 {
			return b.body
		}
	}
	b.report()
	return append(b.body, to.end(b))
}

// step writes a node or a whole construct. It returns the node that follows, or 0 if the block is finished.
func (b *block) step(id flowgraph.NodeID, n *flowgraph.Node, to *goal) flowgraph.NodeID {
	switch n.Kind {
	case flowgraph.Eval:
		b.result(n, b.guarded(id, b.term(n.Term)))
	case flowgraph.Match:
		return b.match(id, n, to)
	case flowgraph.Builtin:
		b.result(n, b.guarded(id, b.builtin(n)))
	case flowgraph.Closure:
		b.result(n, b.closure(n))
	case flowgraph.FunRef:
		b.result(n, b.funRef(n))
	case flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic, flowgraph.Send:
		if !b.call(id, n) {
			return 0
		}
	case flowgraph.Raise:
		b.report()
		b.result(n, b.builtin(n))
		if b.m.Callee(n).Name != "raise" {
			return 0
		}
	case flowgraph.Branch:
		return b.fork(n.Next, to, func(to *goal) form { return b.branch(id, n, b.rows(n, to)) })
	case flowgraph.Receive:
		b.report()
		label := b.let(b.at.call(tags, "save"))
		return b.fork(n.Next, to, func(to *goal) form { return b.receive(id, n, label, to) })
	case flowgraph.Try:
		return b.try(id, n, to)
	case flowgraph.Comprehend:
		return b.comprehension(id, n)
	default:
	}
	return n.Next
}

// guarded returns an expression that reports the Fault of a node if it raises.
func (b *block) guarded(id flowgraph.NodeID, value form) form {
	if failed := b.faulty(id); failed != nil {
		return b.at.try(list{value}, nil, list{failed.rethrow(false)}, nil)
	}
	return value
}

// match writes a Match. If it can fail, the rest of the block goes inside it.
func (b *block) match(id flowgraph.NodeID, n *flowgraph.Node, to *goal) flowgraph.NodeID {
	at, subject := b.at, b.term(b.m.List(n.Args)[0])
	failed := b.faulty(id)
	if failed == nil {
		b.add(at.match(b.term(n.Term), subject))
		return n.Next
	}
	failed.add(at.fail("badmatch", subject))
	construct := func(to *goal) form {
		matched := b.arm()
		pattern := matched.term(n.Term)
		return at.node("case", subject, list{at.clause(list{pattern}, matched.run(n.Next, to)...), at.clause(list{at.wildcard()}, failed.body...)})
	}
	if to == inline {
		return b.fork(n.Next, to, construct)
	}
	b.add(construct(to))
	return 0
}

// fork adds a construct whose arms meet at join, and returns the node that follows, or 0.
func (b *block) fork(join flowgraph.NodeID, to *goal, construct func(*goal) form) flowgraph.NodeID {
	if join == to.node {
		b.add(construct(to))
		return 0
	}
	m := b.meeting(join)
	value := construct(&m.goal)
	b.add(b.at.match(m.bind(b), value))
	if len(m.arrivals) == 0 {
		return 0
	}
	return join
}

// A meeting is a goal whose blocks hand on the variables that are needed from there on.
type meeting struct {
	goal
	arrivals []arrival
}

// An arrival is a block that has reached a meeting. Its value is filled in once all have.
type arrival struct {
	*block
	value tuple
}

func (b *block) meeting(join flowgraph.NodeID) *meeting {
	m := new(meeting)
	m.goal = goal{node: join, end: func(arrived *block) form {
		value := arrived.at.node("block", nil)
		m.arrivals = append(m.arrivals, arrival{arrived, value})
		return value
	}}
	return m
}

// bind makes b go on from the meeting, and returns the pattern that takes the arms' value.
func (m *meeting) bind(b *block) form {
	var pattern list
	values := make([]list, len(m.arrivals))
	for slot, before := range b.frame {
		var lastUse flowgraph.NodeID
		for _, a := range m.arrivals {
			if a.frame[slot] != before {
				lastUse = max(lastUse, a.frame[slot].lastUse)
			}
		}
		if lastUse < m.node {
			continue
		}
		for i, a := range m.arrivals {
			values[i] = append(values[i], a.read(flowgraph.Slot(slot)))
		}
		b.frame[slot] = binding{b.fresh(), lastUse}
		pattern = append(pattern, b.read(flowgraph.Slot(slot)))
	}
	for i, a := range m.arrivals {
		a.value[2] = list{a.at.several(values[i])}
	}
	b.held = held{}
	return b.at.several(pattern)
}

func (l line) several(values list) form {
	if len(values) == 1 {
		return values[0]
	}
	return l.tuple(values...)
}

// rows returns a clause for each row of a node.
func (b *block) rows(n *flowgraph.Node, to *goal) list {
	var clauses list
	for row := range n.Rows.All() {
		clauses = append(clauses, b.arm().row(row, to))
	}
	return clauses
}

// row makes an empty block the clause of a row.
func (b *block) row(id flowgraph.ClauseID, to *goal) tuple {
	row := &b.m.Clauses[id]
	b.at = b.line(row.At)
	at, patterns, guard := b.at, b.terms(b.m.List(row.Patterns)), b.guard(row.Guard)
	if b.m.Nodes[row.Node].Kind == flowgraph.Handler {
		patterns = list{at.tuple(patterns...)}
		b.cleanStack(b.m.List(row.Patterns)[2])
	}
	b.pass(b.plan.Rows[id])
	return at.node("clause", patterns, guard, b.run(row.Body, to))
}

// The errors of the branches that have a subject.
var mismatches = map[flowgraph.Form]string{
	flowgraph.Case: "case_clause", flowgraph.TryOf: "try_clause", flowgraph.Else: "else_clause",
	flowgraph.AndAlso: "badarg", flowgraph.OrElse: "badarg", flowgraph.Filter: "bad_filter",
}

func (b *block) branch(id flowgraph.NodeID, n *flowgraph.Node, clauses list) form {
	at, failed := b.at, b.faulty(id)
	if n.Args.Len() == 0 {
		if failed != nil {
			clauses = append(clauses, at.clause(nil, append(failed.body, at.call("erlang", "error", at.atom("if_clause")))...))
		}
		return at.node("if", clauses)
	}
	subject := b.term(b.m.List(n.Args)[0])
	if failed != nil {
		clauses = append(clauses, at.clause(list{at.wildcard()}, append(failed.body, at.fail(mismatches[n.Form], subject))...))
	}
	return at.node("case", subject, clauses)
}

func (b *block) receive(id flowgraph.NodeID, n *flowgraph.Node, label form, to *goal) form {
	at, clauses := b.at, list{}
	for row := range n.Rows.All() {
		arm := b.arm()
		if b.m.Clauses[row].Patterns.Len() > 0 {
			arm.label = label
		} else {
			arm.add(at.call(tags, "restore", label))
		}
		clauses = append(clauses, arm.row(row, to))
	}
	if n.Args.Len() == 0 {
		return at.node("receive", clauses)
	}
	last := len(clauses) - 1
	timeout, after := b.term(b.m.List(n.Args)[0]), parts(clauses[last], "clause", 5)[4].(list)
	if failed := b.faulty(id); failed != nil {
		// A bad timeout is an error only if no message matches, so wait for none and then fail.
		failed.add(at.call("erlang", "error", at.atom("timeout_value")))
		valid := list{
			list{at.operation("=:=", list{timeout, at.atom("infinity")})},
			list{
				at.operation("is_integer", list{timeout}), at.operation(">=", list{timeout, at.integer(0)}),
				at.operation("=<", list{timeout, at.integer(math.MaxUint32)}),
			},
		}
		choose := func(good list, bad ...form) form {
			return at.node("if", list{at.guardedClause(valid, good...), at.clause(nil, bad...)})
		}
		timeout, after = choose(list{timeout}, at.integer(0)), list{choose(after, failed.body...)}
	}
	return at.node("receive", clauses[:last], timeout, after)
}

// try writes the construct that a Try starts.
func (b *block) try(id flowgraph.NodeID, n *flowgraph.Node, to *goal) flowgraph.NodeID {
	switch partner := &b.m.Nodes[n.Partner]; partner.Kind {
	case flowgraph.Finally:
		return b.finally(n)
	case flowgraph.Catch:
		return b.fork(partner.Next, to, func(to *goal) form { return b.catch(n, to) })
	default:
		return b.fork(partner.Next, to, func(to *goal) form { return b.tryCatch(id, n, to) })
	}
}

// caught returns the arm in which a handler starts. Whatever raised has reported all before it.
func (b *block) caught() *block {
	arm := b.arm()
	arm.held = held{}
	return arm
}

func (b *block) tryCatch(id flowgraph.NodeID, n *flowgraph.Node, to *goal) form {
	var body, of list
	if branch := b.ofSection(id, n); branch == 0 {
		body = b.arm().run(n.Next, to)
	} else {
		m, rest := b.meeting(branch), b.arm()
		body = b.arm().run(n.Next, &m.goal)
		pattern := m.bind(rest)
		if len(m.arrivals) > 0 {
			of = list{b.at.clause(list{pattern}, rest.run(branch, to)...)}
		}
	}
	caught := b.caught()
	handlers := caught.rows(&b.m.Nodes[n.Partner], to)
	if failed := caught.faulty(n.Partner); failed != nil {
		handlers = append(handlers, failed.rethrow(false))
	}
	return b.at.try(body, of, handlers, nil)
}

// ofSection returns the branch that ends the region of a Try, or 0.
func (b *block) ofSection(id flowgraph.NodeID, n *flowgraph.Node) flowgraph.NodeID {
	unprotected := func(other flowgraph.Node) bool { return other.Func == n.Func && other.Handler == n.Handler }
	if i := slices.IndexFunc(b.m.Nodes[id+1:n.Partner], unprotected); i >= 0 {
		return id + 1 + flowgraph.NodeID(i)
	}
	return 0
}

// catch writes "catch X" as a try, which can tell a value from an exception.
func (b *block) catch(n *flowgraph.Node, to *goal) form {
	at, caught := b.at, b.caught()
	class, reason, stack := at.variable(b.fresh()), at.variable(b.fresh()), at.variable(b.fresh())
	exit := func(why form) form { return at.tuple(at.atom("EXIT"), why) }
	value := at.node("case", class, list{
		at.clause(list{at.atom("throw")}, reason),
		at.clause(list{at.atom("exit")}, exit(reason)),
		at.clause(list{at.atom("error")}, exit(at.tuple(reason, at.call(stacks, "caught", stack)))),
	})
	body := b.arm().run(n.Next, to)
	caught.result(&b.m.Nodes[n.Partner], value)
	return at.try(body, nil, list{at.handler(class, reason, stack, caught.run(n.Partner, to)...)}, nil)
}

func (b *block) finally(n *flowgraph.Node) flowgraph.NodeID {
	end := b.m.EndOfFinally(n.Partner)
	m := b.meeting(n.Partner)
	body := b.arm().run(n.Next, &m.goal)
	after := b.caught().run(n.Partner, &goal{node: end, end: func(b *block) form { return b.at.atom("ok") }})
	b.add(b.at.match(m.bind(b), b.at.try(body, nil, nil, after)))
	return b.m.Nodes[end].Next
}
