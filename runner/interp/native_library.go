package interp

import (
	"fmt"
	"slices"

	"erlflow/runner/interp/iolib"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// libraryNatives are what our library asks of the module erlflow.
var libraryNatives = natives{
	// write(Device, Binary) prints.
	"write/2": func(p *process, a []term.Term) term.Term {
		device := nameOf(a[0])
		standard := device == "standard_io" || a[0] == groupLeader
		if !standard && device != "user" && device != "standard_error" {
			term.Require(p.whereis(a[0]) != nil)
			panic(&term.Unsupported{What: "output to an I/O server of the program's own"})
		}
		p.write(standard, string(p.heap.Bytes(a[1])))
		return term.OK
	},
	// refuse(What) stops the run.
	"refuse/1": func(p *process, a []term.Term) term.Term { panic(&term.Unsupported{What: p.text(a[0])}) },
	// unset(Name) notes that the program has read an environment variable which it had not set.
	"unset/1": func(p *process, a []term.Term) term.Term {
		const most, longest = 5, 64
		if name := fmt.Sprintf("%.*q", longest, p.text(a[0])); len(p.unset) < most && !slices.Contains(p.unset, name) {
			p.unset = append(p.unset, name)
		}
		return term.OK
	},
	// entropy() is an integer that the schedule's seed decides.
	"entropy/0": func(p *process, _ []term.Term) term.Term { return term.Int(p.random.Int64()) },
	// explain(Class, Reason, Stack) is an exception in words.
	"explain/3": func(p *process, a []term.Term) term.Term {
		return p.heap.Binary([]byte(p.explain(&term.Exception{Class: term.As[term.Atom](a[0]), Reason: a[1], Stack: a[2]})))
	},
	// started_as(Module, Name, Arity) says which function the process is known by.
	"started_as/3": func(p *process, a []term.Term) term.Term {
		p.initial = mfa{term.As[term.Atom](a[0]), term.As[term.Atom](a[1]), int(term.As[term.Int](a[2]))}
		return term.OK
	},
	// swap(Key, Old, New) replaces a persistent term, unless another process has come first.
	"swap/3": func(p *process, a []term.Term) term.Term {
		unchanged := persistentGet(p, []term.Term{a[0], term.Undefined}) == a[1]
		if unchanged {
			p.persistent = p.heap.Put(p.persistent, a[0], a[2])
		}
		return term.Bool(unchanged)
	},

	// take_tag() returns the origin of the library call that is under way, and keeps other sends from using it.
	"take_tag/0": func(p *process, _ []term.Term) term.Term { return term.Int(p.takeTag()) },
	// use_tag(Origin) gives an origin to the next send or spawn.
	"use_tag/1": func(p *process, a []term.Term) term.Term {
		p.tag = uint32(term.As[term.Int](a[0]))
		return term.OK
	},
	// origin() is that of the last message received, and unknown() that of the runtime.
	"origin/0":  func(p *process, _ []term.Term) term.Term { return term.Int(p.received) },
	"unknown/0": returning(term.Int(trace.Unknown)),

	"concluded/1": concluded,
	"accepted/2":  accepted,

	// begin_test(Module, Function, Detail) starts a test, and end_test(passed | Why) ends it.
	"begin_test/3": func(p *process, a []term.Term) term.Term {
		p.flush()
		p.beginTest(trace.Test{Framework: "eunit", Module: nameOf(a[0]), Function: nameOf(a[1]), Detail: p.text(a[2])})
		return term.OK
	},
	"end_test/1": func(p *process, a []term.Term) term.Term {
		p.flush()
		if term.Is[term.Atom](a[0]) {
			p.endTest("")
		} else {
			p.endTest(p.text(a[0]))
		}
		return term.OK
	},
	// captured() is what the test has printed.
	"captured/0": func(p *process, _ []term.Term) term.Term {
		if len(p.active) == 0 {
			return term.Nil
		}
		return p.heap.String(string(p.active[len(p.active)-1].output))
	},
	// overdue(Pid, Milliseconds) says why a process has not finished in time.
	"overdue/2": func(p *process, a []term.Term) term.Term {
		return p.heap.Binary([]byte(p.overdue(p.whereis(a[0]), int(term.As[term.Int](a[1])))))
	},
}

func (p *process) text(chardata term.Term) string { return string(iolib.Chars(p.heap, chardata, true)) }

var persistentNatives = natives{
	"get/1": persistentGet,
	"get/2": persistentGet,
	"put/2": func(p *process, a []term.Term) term.Term {
		p.persistent = p.heap.Put(p.persistent, a[0], a[1])
		return term.OK
	},
	"erase/1": func(p *process, a []term.Term) term.Term {
		before := p.persistent
		p.persistent = p.heap.Remove(before, a[0])
		return term.Bool(p.persistent != before)
	},
}

func persistentGet(p *process, a []term.Term) term.Term {
	if value := p.heap.Get(p.persistent, a[0]); value != nil {
		return value
	}
	term.Require(len(a) == 2)
	return a[1]
}
