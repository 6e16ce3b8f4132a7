package instrument

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// callback returns the clauses of a function that hands itself to erlflow_server if its behaviour has called it.
func (g *generator) callback(f *flowgraph.Func, callback *model.Callback, clauses list) list {
	at, loaded := g.line(f.At), g.fresh()
	args := at.parameters(f.Arity)
	caller := at.call(servers, "caller", at.atom(g.behaviour.Name), at.boolean(g.behaviour.Imitated), at.atom(g.m.Name))
	run := at.call(servers, "run", at.variable(loaded), at.atom(f.Name), g.describe(at, callback), at.list(args...))
	return list{at.clause(args, at.node("case", caller, list{
		at.clause(list{at.tuple(at.atom("behaviour"), at.variable(loaded))}, run),
		at.clause(list{at.atom("direct")}, at.asCase(args, clauses)),
	}))}
}

// describe returns an erlflow_server:callback().
func (g *generator) describe(at line, c *model.Callback) form {
	var returns list
	for i, r := range c.Returns {
		returns = append(returns, at.node("map_field_assoc", at.tuple(at.atom(r.Tag), at.integer(r.Size)), at.describeReturn(i+1, r)))
	}
	position := func(role model.Role) form { return at.integer(c.Param(role) + 1) }
	return at.node("map", list{
		at.entry("module", at.atom(g.m.Name)),
		at.entry("channel", at.integer(int(c.On))),
		at.entry("last", at.boolean(c.Last)),
		at.entry("many_states", at.boolean(g.behaviour.ManyStates)),
		at.entry("children", at.boolean(c.Children != nil)),
		at.entry("event", position(model.Event)),
		at.entry("payload", position(model.Payload)),
		at.entry("from", position(model.From)),
		at.entry("state", position(model.State)),
		at.entry("data", position(model.Data)),
		at.entry("returns", at.node("map", returns)),
	})
}

func (l line) describeReturn(number int, r model.Return) form {
	var entries list
	add := func(key string, position int) {
		if position != 0 {
			entries = append(entries, l.entry(key, l.integer(position)))
		}
	}
	add("number", number)
	add("state", r.State)
	add("data", r.Data)
	add("reply", r.Reply)
	add("continue", r.Continue)
	add("actions", r.Actions)
	return l.node("map", entries)
}
