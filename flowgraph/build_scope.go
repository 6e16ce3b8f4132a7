package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A scope is the stack of visible variables.
type scope struct {
	bindings  []binding
	innermost []int32 // for each of Module.Strings, the binding of that name, or 0
	siblings  []int32 // the bindings that are marked sibling
}

type binding struct {
	name     int32
	v        VarID
	fn       *function
	shadowed int32
	// An earlier operand of an unfinished expression bound it. Later operands
	// must match it, but funs in them do not see it.
	sibling bool
}

// lookup returns the index of the visible binding of a name, or 0.
func (b *builder) lookup(name string) int32 {
	ref := b.intern(name)
	i := b.innermost[ref]
	for b.bindings[i].sibling && b.bindings[i].fn != b.fn {
		i = b.bindings[i].shadowed
	}
	return i
}

// bind defines a source variable at a node.
func (b *builder) bind(v *ast.Var, at NodeID) VarID {
	name := b.intern(v.Name)
	var slot Slot
	if b.bindings[b.innermost[name]].fn == b.fn {
		slot = b.fn.newSlot() // the shadowed variable lives on
	} else {
		slot = b.fn.namedSlot(name)
	}
	id := b.newVar(Var{Ref: name, Slot: slot, Node: at, Span: v.Span})
	b.enter(id)
	return id
}

func (b *builder) enter(v VarID) {
	name := b.m.Vars[v].Ref
	b.bindings = append(b.bindings, binding{name: name, v: v, fn: b.fn, shadowed: b.innermost[name]})
	b.innermost[name] = int32(len(b.bindings) - 1)
}

// leave drops the bindings made since the scope had the given length.
func (b *builder) leave(mark int) {
	for _, binding := range slices.Backward(b.bindings[mark:]) {
		b.innermost[binding.name] = binding.shadowed
	}
	b.bindings = b.bindings[:mark]
}

func (b *builder) newVar(v Var) VarID {
	b.m.Vars = append(b.m.Vars, v)
	return VarID(len(b.m.Vars) - 1)
}

// merge returns a variable that stands for all of vars, which share a slot.
func (b *builder) merge(vars []VarID, span source.Span) VarID {
	if len(vars) == 1 {
		return vars[0]
	}
	start := len(b.m.merged)
	for _, v := range vars {
		if b.m.Vars[v].Node != 0 {
			b.m.merged = append(b.m.merged, v)
		} else {
			b.m.merged = append(b.m.merged, b.m.Merged(v)...)
		}
	}
	merged := b.m.Vars[vars[0]]
	merged.Node = 0
	merged.Span = span
	merged.merged = since[int32](start, b.m.merged)
	return b.newVar(merged)
}

// exports gathers the variables that every arm of a construct binds.
type exports struct {
	arms int
	vars []export
}

type export struct {
	name  int32
	first VarID
	live  []VarID // from the arms that do not raise
}

// endArm notes what an arm has bound since mark, and drops it from the scope.
func (b *builder) endArm(x *exports, mark int, live bool) {
	x.arms++
	if x.arms == 1 {
		for _, binding := range b.bindings[mark:] {
			x.vars = append(x.vars, export{name: binding.name, first: binding.v})
		}
	}
	x.vars = slices.DeleteFunc(x.vars, func(e export) bool { return int(b.innermost[e.name]) < mark })
	if live {
		for i := range x.vars {
			x.vars[i].live = append(x.vars[i].live, b.bindings[b.innermost[x.vars[i].name]].v)
		}
	}
	b.leave(mark)
}

// export makes visible what all the arms have bound.
func (b *builder) export(x *exports, span source.Span) {
	for _, e := range x.vars {
		if len(e.live) == 0 {
			b.enter(e.first)
		} else {
			b.enter(b.merge(e.live, span))
		}
	}
}

// A frame hands out the slots of one function.
type frame struct {
	slots Slot
	named map[int32]Slot // by name, so that the arms of a branch agree
	temps []Slot
	inUse int // how many of temps the unfinished statements hold
}

func (f *frame) newSlot() Slot {
	f.slots++
	return f.slots
}

func (f *frame) namedSlot(name int32) Slot {
	slot, ok := f.named[name]
	if !ok {
		if f.named == nil {
			f.named = make(map[int32]Slot)
		}
		slot = f.newSlot()
		f.named[name] = slot
	}
	return slot
}

// tempSlot returns a slot that is free again once the current statement ends.
func (f *frame) tempSlot() Slot {
	if f.inUse == len(f.temps) {
		f.temps = append(f.temps, f.newSlot())
	}
	f.inUse++
	return f.temps[f.inUse-1]
}
