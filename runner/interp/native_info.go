package interp

import (
	"strconv"

	"erlflow/runner/interp/term"
)

func returning(value term.Term) native { return func(*process, []term.Term) term.Term { return value } }

var infoNatives = natives{
	"node/0":     returning(atomNode),
	"nodes/0":    returning(term.Nil),
	"is_alive/0": returning(term.False),
	"node/1": func(_ *process, a []term.Term) term.Term {
		term.Require(term.Is[term.Pid](a[0]) || term.Is[term.Ref](a[0]))
		return atomNode
	},
	"garbage_collect/0": returning(term.True),
	"garbage_collect/1": func(p *process, a []term.Term) term.Term {
		return term.Bool(p.processes[term.As[term.Pid](a[0])] != nil)
	},
	"unique_integer/0": uniqueInteger,
	"unique_integer/1": uniqueInteger,
	"process_info/2":   processInfo,
	"process_info/1": func(p *process, a []term.Term) term.Term {
		var items term.ListBuilder
		if target := p.processes[term.As[term.Pid](a[0])]; target != nil && target.name != nil {
			items.Add(p.heap, term.NewAtom("registered_name"))
		}
		for _, item := range []string{
			"current_function", "initial_call", "status", "message_queue_len", "links", "dictionary", "trap_exit", "group_leader", "stack_size",
		} {
			items.Add(p.heap, term.NewAtom(item))
		}
		return processInfo(p, []term.Term{a[0], items.End(term.Nil)})
	},
	"system_info/1": func(p *process, a []term.Term) term.Term {
		switch nameOf(a[0]) {
		case "otp_release":
			return p.heap.String(strconv.Itoa(p.heap.Release))
		case "wordsize":
			return term.Int(8)
		case "schedulers", "schedulers_online":
			return term.Int(1)
		case "process_count":
			return term.Int(len(p.processes))
		}
		panic(&term.Unsupported{What: "erlang:system_info(" + p.show(a[0]) + ")"})
	},
	"display/1": func(p *process, a []term.Term) term.Term {
		p.write(false, p.show(a[0])+"\n")
		return term.True
	},
}

func uniqueInteger(p *process, a []term.Term) term.Term {
	p.options(a, 0, "positive", "monotonic")
	return term.Int(p.newRef())
}

func processInfo(p *process, a []term.Term) term.Term {
	target := p.processes[term.As[term.Pid](a[0])]
	switch {
	case a[0] == groupLeader:
		panic(&term.Unsupported{What: "erlang:process_info on the group leader"})
	case target == nil:
		return term.Undefined
	case nameOf(a[1]) == "registered_name" && target.name == nil:
		return term.Nil
	case !term.IsList(a[1]):
		return p.heap.Tuple(a[1], target.info(a[1]))
	}
	var list term.ListBuilder
	for item := range p.heap.Each(a[1]) {
		list.Add(p.heap, p.heap.Tuple(item, target.info(item)))
	}
	return list.End(term.Nil)
}

func (p *process) info(item term.Term) term.Term {
	h := p.heap
	triple := func(f mfa) term.Term { return h.Tuple(f.module, f.name, term.Int(f.arity)) }
	orElse := func(t, otherwise term.Term) term.Term {
		if t == nil {
			return otherwise
		}
		return t
	}
	switch term.As[term.Atom](item).String() {
	case "registered_name":
		return orElse(p.name, term.Nil)
	case "parent":
		return orElse(p.parent, term.Undefined)
	case "priority":
		return orElse(p.priority, atomNormal)
	case "initial_call":
		return triple(p.initial)
	case "current_function":
		if p.at.fn == nil {
			return triple(p.initial)
		}
		return triple(p.at.fn.mfa)
	case "current_stacktrace":
		return p.stackTrace()
	case "status":
		return term.NewAtom(p.status())
	case "message_queue_len":
		return term.Int(len(p.messages))
	case "dictionary":
		return h.Pairs(p.dictionary)
	case "trap_exit":
		return term.Bool(p.trapExit)
	case "group_leader":
		return groupLeader
	case "stack_size":
		return term.Int(p.top)
	case "messages", "links", "monitors", "monitored_by":
		return p.listed(nameOf(item))
	}
	panic(&term.Unsupported{What: "erlang:process_info(_, " + p.show(item) + ")"})
}

func (p *process) status() string {
	switch {
	case p == p.running:
		return "running"
	case p.state == waiting:
		return "waiting"
	}
	return "runnable"
}

func (p *process) listed(item string) term.Term {
	var list term.ListBuilder
	switch item {
	case "messages":
		for _, m := range p.messages {
			list.Add(p.heap, m.value)
		}
	case "links":
		for _, pid := range p.links.sorted() {
			list.Add(p.heap, pid)
		}
	default:
		p.heap.Work(len(p.refs))
		for _, ref := range p.refs.sorted() {
			switch m := p.monitors[ref]; {
			case m != nil && item == "monitors" && m.watcher == p:
				list.Add(p.heap, p.heap.Tuple(atomProcess, m.item))
			case m != nil && item == "monitored_by" && m.target == p:
				list.Add(p.heap, m.watcher.pid)
			}
		}
	}
	return list.End(term.Nil)
}

var dictionaryNatives = natives{
	"get/0": func(p *process, _ []term.Term) term.Term { return p.heap.Pairs(p.dictionary) },
	"get/1": func(p *process, a []term.Term) term.Term { return p.get(a[0]) },
	"put/2": func(p *process, a []term.Term) term.Term {
		old := p.get(a[0])
		p.dictionary = p.heap.Put(p.dictionary, a[0], a[1])
		return old
	},
	"erase/0": func(p *process, _ []term.Term) term.Term {
		old := p.heap.Pairs(p.dictionary)
		p.dictionary = term.EmptyMap
		return old
	},
	"erase/1": func(p *process, a []term.Term) term.Term {
		old := p.get(a[0])
		p.dictionary = p.heap.Remove(p.dictionary, a[0])
		return old
	},
	"get_keys/0": getKeys,
	"get_keys/1": getKeys,
}

func (p *process) get(key term.Term) term.Term {
	if value := p.heap.Get(p.dictionary, key); value != nil {
		return value
	}
	return term.Undefined
}

func getKeys(p *process, a []term.Term) term.Term {
	var list term.ListBuilder
	for key, value := range p.heap.Entries(p.dictionary) {
		if len(a) == 0 || p.heap.Same(a[0], value) {
			list.Add(p.heap, key)
		}
	}
	return list.End(term.Nil)
}
