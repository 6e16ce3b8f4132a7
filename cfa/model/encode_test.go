package model_test

import (
	"erlflow/cfa/model"
	"erlflow/erlparse/etf"
)

// The names under which the Erlang side knows the constants.
var (
	ops = map[model.Op]etf.Atom{
		model.Arg: "arg", model.Fresh: "fresh", model.Atom: "atom", model.If: "if", model.Opaque: "opaque",
		model.Item: "item", model.Acc: "acc", model.Returned: "returned", model.Results: "results", model.Self: "self",
		model.Spawned: "spawned", model.Whereis: "whereis", model.MakeFun: "make_fun",
		model.Tuple: "tuple", model.Element: "element", model.SetElement: "set_element", model.Elements: "elements", model.FromElements: "from_elements",
		model.Cons: "cons", model.Nth: "nth", model.Drop: "drop", model.Take: "take", model.Append: "append",
		model.Reverse: "reverse", model.Pick: "pick", model.Omit: "omit", model.Replace: "replace", model.Concat: "concat",
		model.Zip: "zip", model.Each: "each", model.Repeat: "repeat",
		model.Get: "get", model.Put: "put", model.Remove: "remove", model.Retain: "retain", model.Merge: "merge",
		model.Pairs: "pairs", model.FromPairs: "from_pairs",
	}
	selectors = map[model.SelectorKind]etf.Atom{
		model.None: "none", model.Const: "const", model.ConstKey: "const_key", model.Int: "int", model.Key: "key",
		model.Length: "length", model.Size: "size", model.Has: "has", model.KeyPosition: "key_position", model.Property: "property",
		model.Greater: "greater", model.Less: "less", model.Tag: "tag", model.Fingerprint: "fingerprint",
		model.Count: "count", model.Dropped: "dropped", model.ReplyFingerprint: "reply_fingerprint", model.Kept: "kept", model.Accepted: "accepted",
		model.Lengths: "lengths", model.Keys: "keys", model.IteratedKeys: "iterated_keys", model.PairKeys: "pair_keys", model.ListKeys: "list_keys",
	}
	wheres = map[model.Where]etf.Atom{
		model.Here: "here", model.Child: "child", model.Remote: "remote", model.Later: "later",
	}
	roles = map[model.Role]etf.Atom{
		model.Other: "other", model.Payload: "payload", model.From: "from", model.Event: "event", model.State: "state",
		model.Data: "data",
	}
	channels = map[model.Channel]etf.Atom{
		model.Info: "info", model.Call: "call", model.Cast: "cast", model.Start: "start", model.Continue: "continue", model.Reply: "reply",
	}
)

func fields(keysAndValues ...etf.Term) (m etf.Map) {
	for i := 0; i < len(keysAndValues); i += 2 {
		m = append(m, etf.Pair{Key: etf.Atom(keysAndValues[i].(string)), Value: keysAndValues[i+1]})
	}
	return m
}

func encode(m *model.Model) etf.Term {
	parts := []etf.Term{"result", value(m.Result)}
	if l := m.Loop; l != nil {
		parts = append(parts, "loop", fields("fun", l.Fun+1, "over", value(l.Over), "args", values(l.Args),
			"yield", value(l.Yield), "init", value(l.Init), "next", value(l.Next), "count", selector(l.Count)))
	}
	if a := m.Apply; a != nil {
		parts = append(parts, "apply", fields("where", wheres[a.Where], "fun", value(a.Fun),
			"module", value(a.Module), "name", value(a.Name), "args", value(a.Args)))
	}
	if msg := m.Message; msg != nil {
		behaviour := etf.Atom("none")
		if msg.Behaviour != nil {
			behaviour = etf.Atom(msg.Behaviour.Name)
		}
		parts = append(parts, "message", fields("channel", channels[msg.Channel], "behaviour", behaviour,
			"to", value(msg.To), "payload", value(msg.Payload), "module", value(msg.Module)))
	}
	if r := m.Register; r != nil {
		parts = append(parts, "register", fields("name", value(r.Name), "pid", value(r.Pid)))
	}
	if e := m.Enter; e != nil {
		parts = append(parts, "enter", fields("module", value(e.Module), "state", value(e.State), "data", value(e.Data)))
	}
	return fields(parts...)
}

func value(v *model.Value) etf.Term {
	switch {
	case v == nil:
		return etf.Atom("none")
	case v.Op == model.Arg:
		return etf.Tuple{ops[v.Op], v.N + 1}
	case v.Op == model.Atom:
		return etf.Tuple{ops[v.Op], etf.Atom(v.Atom)}
	default:
		return etf.Tuple{ops[v.Op], selector(v.By), values(v.Kids)}
	}
}

func values(all []*model.Value) etf.List {
	list := etf.List{}
	for _, v := range all {
		list = append(list, value(v))
	}
	return list
}

func selector(s model.Selector) etf.Term {
	if s.Kind == model.Const {
		return etf.Tuple{selectors[s.Kind], s.Args[0]}
	}
	if s.Kind == model.ConstKey {
		return etf.Tuple{selectors[s.Kind], etf.Atom(s.Atom)}
	}
	args := etf.List{}
	for _, arg := range s.Args[:s.Kind.Arity()] {
		args = append(args, arg+1)
	}
	return etf.Tuple{selectors[s.Kind], args}
}

func encodeRoles(params []model.Role) (list etf.List) {
	for _, role := range params {
		list = append(list, roles[role])
	}
	return list
}

func encodeReturn(r model.Return) etf.Term {
	return fields("tag", etf.Atom(r.Tag), "size", r.Size, "state", r.State, "data", r.Data,
		"reply", r.Reply, "continue", r.Continue, "actions", r.Actions)
}

// encodeTags returns the tagged terms that a behaviour gives or takes with a message of some channel.
func encodeTags(b *model.Behaviour, channel model.Channel) etf.Term {
	tagged := func(t model.Tagged) etf.Term { return etf.Tuple{etf.Atom(t.Tag), t.Size} }
	return fields("event", tagged(b.Events[channel]), "continuation", tagged(b.Continuation),
		"reply_action", tagged(b.ReplyAction))
}
