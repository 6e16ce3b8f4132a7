package flowgraph

import (
	"cmp"
	"slices"
)

// A ModuleID indexes Program.Modules.
type ModuleID int32

// A Program is a set of modules that are analyzed together.
type Program struct {
	Modules []*Module
	byName  map[string]ModuleID
}

// A Ref is an ID of some module of a Program. The zero ID means none.
type Ref[ID ~int32] struct {
	Module ModuleID
	ID     ID
}

// CompareRefs orders references by module, and then by ID.
func CompareRefs[ID ~int32](a, b Ref[ID]) int {
	return cmp.Compare(int64(a.Module)<<32|int64(a.ID), int64(b.Module)<<32|int64(b.ID))
}

// NewProgram links modules by name. Of two with one name, calls reach the first.
func NewProgram(modules ...*Module) *Program {
	p := &Program{Modules: modules, byName: make(map[string]ModuleID, len(modules))}
	for id, m := range slices.Backward(modules) {
		p.byName[m.Name] = ModuleID(id)
	}
	return p
}

// Module returns the module with the given name.
func (p *Program) Module(name string) (ModuleID, bool) {
	id, ok := p.byName[name]
	return id, ok
}

// exported returns the function that a remote call reaches, unless it is
// missing, private or Outside.
func (p *Program) exported(name MFA) (Ref[FuncID], bool) {
	module, ok := p.byName[name.Module]
	if !ok {
		return Ref[FuncID]{}, false
	}
	m := p.Modules[module]
	id := m.named[name]
	if f := &m.Funcs[id]; !f.Exported || f.Outside {
		return Ref[FuncID]{}, false
	}
	return Ref[FuncID]{module, id}, true
}

// Resolve returns the function that a callee of the given module names, unless
// that is outside the program.
func (p *Program) Resolve(from ModuleID, callee *Callee) (Ref[FuncID], bool) {
	if callee.Local == 0 {
		return p.exported(callee.MFA)
	}
	if p.Modules[from].Funcs[callee.Local].Outside {
		return Ref[FuncID]{}, false
	}
	return Ref[FuncID]{from, callee.Local}, true
}
