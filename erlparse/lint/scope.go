package lint

import (
	"fmt"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

type status uint8

const (
	unbound status = iota
	bound
	unsafe
	stacktrace // bound, but not to be read by the guard at hand
)

// A construct is the syntax that made a variable unsafe.
type construct struct {
	keyword string
	at      source.Pos
}

type state struct {
	status status
	in     construct
}

// A variable is a name, shared by all its bindings in the module.
type variable struct {
	state
	branches int  // how many have bound it, while join counts them
	tainted  bool // whether one of them left it unsafe
}

// A binding pairs a variable with a state that it had, or is to get.
type binding struct {
	v *variable
	state
}

// A scope is the state of every variable at one point of a function.
//
// There is one table, changed in place, and a trail of the changes. So leaving
// a branch costs as much as the branch bound, however many variables there are.
type scope struct {
	variables map[string]*variable
	trail     []binding // each with the state before the change
	pending   []binding // made by operands or branches, and not yet in force
}

func (s *scope) lookup(name string) *variable {
	v := s.variables[name]
	if v == nil {
		v = new(variable)
		s.variables[name] = v
	}
	return v
}

func (s *scope) set(v *variable, to state) {
	s.trail = append(s.trail, binding{v, v.state})
	v.state = to
}

// undo forgets the changes since the trail had the given length.
func (s *scope) undo(mark int) {
	for i := len(s.trail) - 1; i >= mark; i-- {
		s.trail[i].v.state = s.trail[i].state
	}
	s.trail = s.trail[:mark]
}

// setAside undoes the changes since mark, and makes their outcome pending, once for each variable.
func (s *scope) setAside(mark int) {
	for _, change := range s.trail[mark:] {
		if v := change.v; v.branches == 0 {
			v.branches = 1
			s.pending = append(s.pending, binding{v, v.state})
		}
	}
	for _, change := range s.trail[mark:] {
		change.v.branches = 0
	}
	s.undo(mark)
}

// commit puts the pending bindings from the given index on in force (S1). Where two disagree, unsafe wins.
func (s *scope) commit(from int) {
	for _, last := range []status{bound, unsafe} {
		for _, b := range s.pending[from:] {
			if b.status == last {
				s.set(b.v, b.state)
			}
		}
	}
	s.pending = s.pending[:from]
}

// join puts in force the pending bindings of so many branches (S2).
func (s *scope) join(from, branches int, in construct) {
	for _, b := range s.pending[from:] {
		b.v.branches++
	}
	for _, b := range s.pending[from:] {
		if v := b.v; v.status == unbound && (v.branches < branches || b.status == unsafe) {
			blame := b.in
			if v.branches < branches {
				blame = in
			}
			s.set(v, state{unsafe, blame})
			v.tainted = true
		} else if v.tainted && b.status == unsafe {
			v.in = in // several branches are to blame
		}
	}
	for _, b := range s.pending[from:] {
		if b.v.branches > 0 && !b.v.tainted {
			s.set(b.v, state{status: bound})
		}
		b.v.branches = 0
		b.v.tainted = false
	}
	s.pending = s.pending[:from]
}

// makeUnsafe makes unsafe every variable that was first bound since mark (S3).
func (s *scope) makeUnsafe(mark int, in construct) {
	for _, change := range s.trail[mark:] {
		if change.status == unbound {
			change.v.state = state{unsafe, in}
		}
	}
}

// use checks a read of a variable. After an error it counts as bound, so that one mistake gives one message.
func (c *checker) use(e *ast.Var) {
	v := c.lookup(e.Name)
	switch v.status {
	case bound:
		return
	case unbound:
		c.errorf(e, "variable %s is unbound", format.Atom(e.Name))
	case unsafe:
		c.unsafeUse(e, v.in)
	case stacktrace:
		c.errorf(e, "stacktrace variable %s must not be used in a guard", format.Atom(e.Name))
	}
	c.set(v, state{status: bound})
}

func (c *checker) unsafeUse(e *ast.Var, in construct) {
	place := c.m.Files.Position(in.at)
	where := fmt.Sprintf("(line %d, column %d)", place.Line, place.Column)
	c.errorf(e, "variable %s unsafe in '%s' %s", format.Atom(e.Name), in.keyword, where)
}
