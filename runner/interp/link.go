package interp

import (
	"path/filepath"

	"erlflow/erlparse"
	"erlflow/runner/interp/bif"
	"erlflow/runner/interp/library"
	"erlflow/runner/interp/term"
)

// A linker finds functions by name. It reads each module when a call first needs it.
type linker struct {
	natives map[string][]natives // by module
	linked  map[linkKey]*function
	// The modules that have been looked for; nil for those that do not exist.
	program, ours, otp map[term.Atom]*module
}

type linkKey struct {
	mfa
	trusted bool
}

// internalModule has the natives that only our library may call.
const internalModule = "erlflow"

// linkSize is what the linker keeps for each name, in bytes.
const linkSize = 320

// link returns what a remote call runs, which may be a function that only fails.
func (m *machine) link(name mfa, trusted bool) *function {
	f := m.linked[linkKey{name, trusted}]
	if f == nil {
		f = m.find(name, trusted)
		if f == nil {
			f = m.missing(name)
		}
		m.heap.Alloc(linkSize)
		m.linked[linkKey{name, trusted}] = f
	}
	return f
}

// find returns an exported function, or nil.
func (m *machine) find(name mfa, trusted bool) *function {
	if !trusted && name.module != atomErlang {
		if own := m.programModule(name.module); own != nil {
			return own.exported(name)
		}
	}
	if name.module.String() == internalModule && !trusted {
		return nil
	}
	if f := m.builtIn(name); f != nil {
		return f
	}
	for _, load := range []func(term.Atom) *module{m.ourModule, m.otpModule} {
		if module := load(name.module); module != nil {
			if f := module.exported(name); f != nil {
				return f
			}
		}
	}
	return nil
}

func (m *machine) builtIn(name mfa) *function {
	module, key := name.module.String(), name.key()
	if pure := bif.Lookup(module, key); pure != nil {
		return &function{mfa: name, pure: pure}
	}
	for _, table := range m.natives[module] {
		if f := table[key]; f != nil {
			return &function{mfa: name, native: f}
		}
	}
	if forward := forwarder(module + ":" + key); forward != nil {
		return &function{mfa: name, forward: forward}
	}
	return nil
}

// missing returns what stands for a function that was not found: undef where
// the BEAM would not find it either, and else a refusal.
func (m *machine) missing(name mfa) *function {
	if library.InOTP(name.module.String()) && m.programModule(name.module) == nil && m.otpModule(name.module) == nil {
		return refusal(name, &term.Unsupported{What: name.String()})
	}
	return &function{mfa: name, native: func(*process, []term.Term) term.Term { panic(term.Failure("undef")) }}
}

// refusal returns a function that stops the run.
func refusal(name mfa, why any) *function {
	return &function{mfa: name, native: func(*process, []term.Term) term.Term { panic(why) }}
}

// A brokenError reports a call of a function that has errors in its source.
type brokenError struct{ name mfa }

func (e *brokenError) Error() string {
	return "called " + e.name.String() + ", which has errors in its source"
}

func cached(modules map[term.Atom]*module, name term.Atom, load func() *module) *module {
	m, known := modules[name]
	if !known {
		m = load()
		modules[name] = m
	}
	return m
}

func (m *machine) programModule(name term.Atom) *module {
	return cached(m.program, name, func() *module {
		if m.config.Plain == nil {
			return nil
		}
		tree := m.config.Plain(name.String())
		if tree == nil {
			return nil
		}
		graph, _ := library.Plain(tree) // a function that cannot be lowered stops the run if it is called
		return m.newModule(graph, tree)
	})
}

func (m *machine) ourModule(name term.Atom) *module {
	return cached(m.ours, name, func() *module {
		graph := library.Module(name.String(), m.config.Release)
		if graph == nil {
			return nil
		}
		module := m.newModule(graph, nil)
		module.trusted = true
		return module
	})
}

func (m *machine) otpModule(name term.Atom) *module {
	return cached(m.otp, name, func() *module {
		if m.config.LibDir == nil || !library.IsPure(name.String()) {
			return nil
		}
		dir, ok := m.config.LibDir("stdlib")
		if !ok {
			return nil
		}
		tree, _ := erlparse.Parse(filepath.Join(dir, "src", name.String()+".erl"), erlparse.Options{
			Release: m.config.Release, Includes: []string{filepath.Join(dir, "include")}, LibDir: m.config.LibDir,
		})
		if tree == nil {
			return nil
		}
		graph, _ := library.Plain(tree)
		module := m.newModule(graph, tree)
		module.trusted = true
		return module
	})
}

// forwarder returns the forward of a built-in function that calls another, or nil.
func forwarder(name string) func(p *process, a []term.Term) *function {
	switch name {
	case "erlang:apply/2":
		return applyFun
	case "erlang:apply/3":
		return applyMFA
	case "erlang:hibernate/3":
		return hibernate
	case internalModule + ":callback/4":
		return callBack
	}
	return nil
}

func applyFun(p *process, a []term.Term) *function {
	fun := a[0]
	p.setArgs(p.heap.Slice(a[1])...)
	return p.funTarget(fun)
}

func applyMFA(p *process, a []term.Term) *function {
	module, name := a[0], a[1]
	p.setArgs(p.heap.Slice(a[2])...)
	return p.dynamicTarget(module, name)
}

// hibernate drops the stack, and leaves the process as if it had just been spawned and waited for a message.
func hibernate(p *process, a []term.Term) *function {
	args := p.heap.Tuple(a...).Elems
	p.requireMFA(args)
	p.dropArgs()
	for len(p.callers) > 0 {
		p.pop()
	}
	p.setArgs(args...)
	p.at = p.boot
	if len(p.messages) == 0 {
		p.state = waiting
		return nil
	}
	return applyMFA(p, p.args())
}

// libraryFunction returns a function of our library, whatever modules the program has.
func (m *machine) libraryFunction(module, name string, arity int) *function {
	return m.link(mfa{term.NewAtom(module), term.NewAtom(name), arity}, true)
}
