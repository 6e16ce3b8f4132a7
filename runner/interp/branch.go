package interp

import (
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
)

// A row is a clause, compiled.
type row struct {
	patterns []matcher // nil for a wildcard
	guard    test      // may be nil
	point    *point
	body     *instr
}

func (c *compiler) rows(ids flowgraph.Range[flowgraph.ClauseID]) []row {
	rows := make([]row, 0, ids.Len())
	for id := range ids.All() {
		clause, r := &c.graph.Clauses[id], c.exit(id)
		r.patterns = c.patterns(c.graph.List(clause.Patterns))
		if clause.Guard != 0 {
			r.guard = c.test(clause.Guard)
		}
		rows = append(rows, r)
	}
	return rows
}

// exit returns a row without its patterns and guard.
func (c *compiler) exit(id flowgraph.ClauseID) row {
	r := row{body: c.target(c.graph.Clauses[id].Body)}
	if c.plan != nil {
		r.point = c.point(c.plan.Rows[id])
	}
	return r
}

// choose returns the first row that matches, with its variables bound, or nil.
func (p *process) choose(rows []row, subjects []term.Term) *row {
	for i := range rows {
		if r := &rows[i]; p.matchAll(r.patterns, subjects) && (r.guard == nil || r.guard(p)) {
			return r
		}
	}
	return nil
}

func (p *process) take(r *row) *instr {
	if r.point != nil {
		p.report(r.point, nil)
	}
	return r.body
}

// noMatch gives the tag of the error for a branch with no row that matches.
var noMatch = map[flowgraph.Form]string{
	flowgraph.Case: "case_clause", flowgraph.If: "if_clause", flowgraph.TryOf: "try_clause", flowgraph.Else: "else_clause",
	flowgraph.AndAlso: "badarg", flowgraph.OrElse: "badarg", flowgraph.Filter: "bad_filter",
}

func (c *compiler) branch(n *flowgraph.Node, args []operand) step {
	rows := c.rows(n.Rows)
	if n.Form == flowgraph.Head {
		return func(p *process) *instr {
			if r := p.choose(rows, p.frame); r != nil {
				return p.take(r)
			}
			panic(p.failureWithArgs(term.FunctionClause.Reason, p.heap.List(p.frame[:len(args)]...)))
		}
	}
	return func(p *process) *instr {
		subjects := p.subjects[:len(args)]
		if len(args) > 0 {
			subjects[0] = args[0].get(p)
		}
		if r := p.choose(rows, subjects); r != nil {
			return p.take(r)
		}
		panic(term.Failure(noMatch[n.Form], subjects...))
	}
}

func (c *compiler) match(n *flowgraph.Node, in *instr, subject operand) step {
	matches := c.pattern(n.Term)
	return func(p *process) *instr {
		if value := subject.get(p); !matches(p, value) {
			panic(term.Failure("badmatch", value))
		}
		return in.next
	}
}
