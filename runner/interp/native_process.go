package interp

import (
	"slices"

	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

var (
	atomLink    = term.NewAtom("link")
	atomMonitor = term.NewAtom("monitor")
)

var processNatives = natives{
	"self/0":     func(p *process, _ []term.Term) term.Term { return p.pid },
	"make_ref/0": func(p *process, _ []term.Term) term.Term { return p.newRef() },
	"send/2":     send,
	"!/2":        send,
	"send/3": func(p *process, a []term.Term) term.Term {
		for option := range p.heap.Each(a[2]) {
			term.Require(nameOf(option) == "nosuspend" || nameOf(option) == "noconnect")
		}
		p.send(a[0], a[1])
		return term.OK
	},

	"spawn/1": spawner(), "spawn/2": spawner(), "spawn/3": spawner(), "spawn/4": spawner(),
	"spawn_link/1": spawner(atomLink), "spawn_link/2": spawner(atomLink),
	"spawn_link/3": spawner(atomLink), "spawn_link/4": spawner(atomLink),
	"spawn_monitor/1": spawner(atomMonitor), "spawn_monitor/2": spawner(atomMonitor),
	"spawn_monitor/3": spawner(atomMonitor), "spawn_monitor/4": spawner(atomMonitor),
	"spawn_opt/2": spawnOpt, "spawn_opt/3": spawnOpt, "spawn_opt/4": spawnOpt, "spawn_opt/5": spawnOpt,

	"link/1": link,
	"unlink/1": func(p *process, a []term.Term) term.Term {
		if other := p.processes[term.As[term.Pid](a[0])]; other != nil {
			delete(p.links, other.pid)
			delete(other.links, p.pid)
		}
		return term.True
	},
	"exit/2":        exitSignal,
	"exit_signal/2": exitSignal,
	"is_process_alive/1": func(p *process, a []term.Term) term.Term {
		return term.Bool(p.processes[term.As[term.Pid](a[0])] != nil || a[0] == groupLeader)
	},

	"monitor/2":   monitorProcess,
	"monitor/3":   monitorProcess,
	"demonitor/1": demonitor,
	"demonitor/2": demonitor,
	"alias/0":     newAlias,
	"alias/1":     newAlias,
	"unalias/1": func(p *process, a []term.Term) term.Term {
		ref := term.As[term.Ref](a[0])
		if alias := p.aliases[ref]; alias == nil || alias.owner != p {
			return term.False
		}
		p.unalias(ref)
		return term.True
	},

	"register/2": func(p *process, a []term.Term) term.Term {
		name, target := term.As[term.Atom](a[0]), p.processes[term.As[term.Pid](a[1])]
		term.Require(name != term.Undefined && p.registered[name] == nil && target != nil && target.name == nil)
		p.registered[name], target.name, target.lastName = target, name, name
		return term.True
	},
	"unregister/1": func(p *process, a []term.Term) term.Term {
		name := term.As[term.Atom](a[0])
		term.Require(p.registered[name] != nil)
		p.registered[name].name = nil
		delete(p.registered, name)
		return term.True
	},
	"whereis/1": func(p *process, a []term.Term) term.Term {
		if target := p.registered[term.As[term.Atom](a[0])]; target != nil {
			return target.pid
		}
		return term.Undefined
	},
	"registered/0": listProcesses(func(p *process) term.Term { return p.name }),
	"processes/0":  listProcesses(func(p *process) term.Term { return p.pid }),

	"group_leader/0": returning(groupLeader),
	"group_leader/2": func(p *process, a []term.Term) term.Term {
		term.Require(term.Is[term.Pid](a[0]) && p.processes[term.As[term.Pid](a[1])] != nil)
		if a[0] != groupLeader {
			panic(&term.Unsupported{What: "erlang:group_leader/2 with a leader of the program's own"})
		}
		return term.True
	},
	"process_flag/2": processFlag,
	"yield/0": func(p *process, _ []term.Term) term.Term {
		p.budget = 0
		return term.True
	},
}

func send(p *process, a []term.Term) term.Term {
	p.send(a[0], a[1])
	return a[1]
}

func spawner(options ...term.Term) native {
	return func(p *process, a []term.Term) term.Term { return p.spawnChild(a, options) }
}

func spawnOpt(p *process, a []term.Term) term.Term {
	return p.spawnChild(a[:len(a)-1], p.heap.Slice(a[len(a)-1]))
}

func (p *process) requireMFA(a []term.Term) mfa {
	arity, proper := p.heap.Length(a[2])
	term.Require(proper)
	return mfa{term.As[term.Atom](a[0]), term.As[term.Atom](a[1]), arity}
}

// tuning has the options of a process that change only how fast it runs.
var tuning = []string{"priority", "fullsweep_after", "min_heap_size", "min_bin_vheap_size", "message_queue_data"}

// spawnChild takes a fun or a module, a name and a list, perhaps after a node.
func (p *process) spawnChild(a, options []term.Term) term.Term {
	tag := p.takeTag()
	if len(a)%2 == 0 {
		if term.As[term.Atom](a[0]) != atomNode {
			panic(&term.Unsupported{What: "spawning on another node"})
		}
		a = a[1:]
	}
	var linked bool
	var monitoring term.Term // its options
	for _, option := range options {
		switch pair := term.Elems(option, 2); {
		case option == atomLink:
			linked = true
		case option == atomMonitor:
			monitoring = term.Nil
		case pair != nil && pair[0] == atomMonitor:
			monitoring = pair[1]
		case pair != nil && nameOf(pair[0]) == "max_heap_size":
			panic(&term.Unsupported{What: "the option max_heap_size"})
		default:
			term.Require(pair != nil && slices.Contains(tuning, nameOf(pair[0])))
		}
	}
	var child *process
	if len(a) == 1 {
		fun := term.As[*term.Fun](a[0])
		child = p.spawn(mfa{fun.Module, fun.Name, fun.Arity}, fun, term.Nil)
	} else {
		child = p.spawn(p.requireMFA(a), a...)
	}
	child.parent = p.pid
	if tag >= trace.FirstTag {
		child.born = tag
		p.handOn(tag)
	}
	if linked {
		p.linkTo(child)
	}
	if monitoring != nil {
		return p.heap.Tuple(child.pid, monitorProcess(p, []term.Term{atomProcess, child.pid, monitoring}))
	}
	return child.pid
}

func link(p *process, a []term.Term) term.Term {
	pid := term.As[term.Pid](a[0])
	if other := p.processes[pid]; other != nil {
		p.linkTo(other)
	} else if pid != groupLeader && !p.survives(pid, atomNoproc) {
		panic(term.Failure("noproc"))
	}
	return term.True
}

func exitSignal(p *process, a []term.Term) term.Term {
	target, reason := p.processes[term.As[term.Pid](a[0])], a[1]
	switch {
	case target == nil:
	case reason == atomKill:
		p.terminate(target, term.NewAtom("killed"))
	case !target.survives(p.pid, reason), target == p && !p.trapExit && p.native.name == term.Exit:
		p.terminate(target, reason)
	}
	return term.True
}

func monitorProcess(p *process, a []term.Term) term.Term {
	if kind := nameOf(a[0]); kind == "port" || kind == "time_offset" {
		panic(&term.Unsupported{What: "erlang:monitor(" + kind + ", _)"})
	}
	term.Require(a[0] == atomProcess)
	var tag term.Term = atomDOWN
	var asAlias *alias
	if len(a) > 2 {
		for option := range p.heap.Each(a[2]) {
			pair := term.Elems(option, 2)
			term.Require(pair != nil)
			if nameOf(pair[0]) == "tag" {
				tag = pair[1]
				continue
			}
			mode := slices.Index([]string{"explicit_unalias", "demonitor", "reply_demonitor"}, nameOf(pair[1]))
			term.Require(nameOf(pair[0]) == "alias" && mode >= 0)
			asAlias = &alias{owner: p, monitored: mode > 0, once: mode > 1}
		}
	}
	return p.monitor(a[1], tag, asAlias)
}

// options returns which of the allowed atoms are in the list at index i of the arguments, if there is one.
func (p *process) options(a []term.Term, i int, allowed ...string) (given [2]bool) {
	if i < len(a) {
		for option := range p.heap.Each(a[i]) {
			at := slices.Index(allowed, nameOf(option))
			term.Require(at >= 0)
			given[at] = true
		}
	}
	return given
}

func demonitor(p *process, a []term.Term) term.Term {
	ref, given := term.As[term.Ref](a[0]), p.options(a, 1, "flush", "info")
	flush, info := given[0], given[1]
	if m := p.monitors[ref]; m != nil && m.watcher == p {
		p.demonitor(ref)
		return term.True
	}
	if flush {
		p.heap.Work(len(p.messages))
		if i := slices.IndexFunc(p.messages, func(m message) bool {
			down := term.Elems(m.value, 5)
			return down != nil && down[1] == ref
		}); i >= 0 {
			p.lose(&p.messages[i].origin)
			p.remove(i)
		}
	}
	return term.Bool(!info)
}

func newAlias(p *process, a []term.Term) term.Term {
	once, ref := p.options(a, 0, "reply", "explicit_unalias")[0], p.newRef()
	p.heap.Alloc(relationSize)
	p.aliases[ref] = &alias{owner: p, once: once}
	p.refs.add(ref)
	return ref
}

// listProcesses returns a native that lists what is not nil of each process.
func listProcesses(item func(*process) term.Term) native {
	return func(p *process, _ []term.Term) term.Term {
		var list term.ListBuilder
		p.heap.Work(4 * len(p.processes))
		for _, other := range p.alive() {
			if t := item(other); t != nil {
				list.Add(p.heap, t)
			}
		}
		return list.End(term.Nil)
	}
}

func processFlag(p *process, a []term.Term) term.Term {
	switch nameOf(a[0]) {
	case "trap_exit":
		term.Require(a[1] == term.True || a[1] == term.False)
		old := p.trapExit
		p.trapExit = a[1] == term.True
		return term.Bool(old)
	case "priority":
		term.Require(slices.Contains([]string{"low", "normal", "high", "max"}, nameOf(a[1])))
		old := p.priority
		p.priority = a[1]
		if old == nil {
			return atomNormal
		}
		return old
	case "":
		panic(term.Badarg)
	}
	panic(&term.Unsupported{What: "erlang:process_flag(" + p.show(a[0]) + ", _)"})
}
