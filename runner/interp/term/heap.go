package term

import (
	"context"
	"fmt"
	"unicode/utf8"
)

// Limits are what one heap allows.
type Limits struct {
	Steps  int64 // units of work, each about one node of the flow graph or one list cell
	Memory int64 // bytes of live data, and of its shadows
	Atoms  int   // atoms that the program computes
}

// Fixed limits, set far above real use.
const (
	MaxDepth       = 100_000 // of terms that are compared, flattened or printed; a list's length is no depth
	MaxIntegerBits = 1 << 22 // about what the BEAM allows since OTP 27
	maxAtomLength  = 255
)

// A LimitError reports that a program reached a limit.
type LimitError struct {
	Limit int64
	Unit  string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("reached the limit of %d %s", e.Limit, e.Unit)
}

// An Interrupt reports that the context of a heap is done.
type Interrupt struct{ Cause error }

// An Unsupported names something that the interpreter does not implement and will not guess at.
type Unsupported struct{ What string }

// What terms take, in bytes, with an allowance for a boxed number in each slot,
// and for the shadow that the replay keeps of each structure.
const (
	SlotSize   = 40
	ConsSize   = 2*SlotSize + 32
	headerSize = 64
	entrySize  = 160 // of a map, beside the slots of its key and value
)

// stepSize is how many bytes one step fills.
const stepSize = 64

// pollInterval is how many steps may pass between two looks at the context.
const pollInterval = 1 << 14

// A Heap makes the terms of one run and keeps its accounts. It is not safe for concurrent use.
//
// Go's collector frees the terms, and cannot tell whose they are. So the heap
// counts what is allocated, and whenever that could have filled the limit it
// takes a [Census] of what is still reachable.
type Heap struct {
	// Release is the OTP release whose behaviour applies.
	Release int

	ctx    context.Context //nolint:containedctx // a heap lives for one run, and every operation polls
	limits Limits
	owner  Owner

	fuel  int64 // steps until the next poll
	spent int64 // steps granted so far, the fuel included

	allocated  int64 // bytes, ever
	settled    int64 // allocated, when the roots last held everything live
	nextCensus int64

	atoms map[Atom]struct{} // those computed
}

// An Owner is the program that a heap serves.
type Owner interface {
	// Roots adds everything that the program holds to a census.
	Roots(*Census)
	// Spells reports whether the program's text holds an atom of this name.
	Spells(name string) bool
}

// NewHeap returns the heap for one run of a program.
func NewHeap(ctx context.Context, release int, limits Limits, owner Owner) *Heap {
	return &Heap{
		Release: release, ctx: ctx, limits: limits, owner: owner,
		nextCensus: limits.Memory, atoms: map[Atom]struct{}{},
	}
}

// Work charges n steps.
func (h *Heap) Work(n int) {
	h.fuel -= int64(n)
	if h.fuel < 0 {
		h.poll()
	}
}

// Steps returns the steps charged so far.
func (h *Heap) Steps() int64 { return h.spent - h.fuel }

func (h *Heap) poll() {
	steps := h.Steps()
	if steps > h.limits.Steps {
		panic(&LimitError{h.limits.Steps, "steps"})
	}
	if h.ctx.Err() != nil {
		panic(&Interrupt{context.Cause(h.ctx)})
	}
	h.fuel = min(pollInterval, h.limits.Steps-steps)
	h.spent = steps + h.fuel
}

// Alloc charges for n bytes that are about to be allocated.
func (h *Heap) Alloc(n int) {
	h.allocated += int64(n)
	if h.allocated > h.nextCensus {
		h.measure()
	}
}

// Allocated returns the bytes charged so far, whether or not they are still live.
func (h *Heap) Allocated() int64 { return h.allocated }

// replace is Alloc for bytes that take the place of others within the current operation.
func (h *Heap) replace(n int) {
	h.settled += int64(n)
	h.Alloc(n)
}

// Reserve charges memory and work for count items of size bytes each. The
// count may come straight from the program: the product cannot overflow.
func (h *Heap) Reserve(count, size int) {
	if int64(count) > h.limits.Memory/int64(size) {
		panic(h.OutOfMemory())
	}
	h.Alloc(count * size)
	h.Work(count * size / stepSize)
}

// Settle declares that everything live can be reached from the roots. What
// is allocated afterwards counts as live until the next call.
func (h *Heap) Settle() { h.settled = h.allocated }

// OutOfMemory returns the error for the memory limit.
func (h *Heap) OutOfMemory() *LimitError { return &LimitError{h.limits.Memory, "bytes of memory"} }

func (h *Heap) measure() {
	census := Census{bytes: h.allocated - h.settled}
	h.owner.Roots(&census)
	if census.bytes > h.limits.Memory {
		panic(h.OutOfMemory())
	}
	// Near the limit, some slack keeps the cost of censuses in proportion to the allocation.
	h.nextCensus = h.allocated + max(h.limits.Memory-census.bytes, h.limits.Memory/4)
	h.poll()
}

// Descend charges for entering a subterm at the given depth, and returns the depth of its parts.
func (h *Heap) Descend(depth int) int {
	if depth > MaxDepth {
		panic(&LimitError{MaxDepth, "levels of nesting in a term"})
	}
	h.Work(1)
	return depth + 1
}

// ExistingAtom returns an atom that the program spells out or has computed, or fails with badarg.
func (h *Heap) ExistingAtom(name string) Atom {
	atom := NewAtom(name)
	_, computed := h.atoms[atom]
	Require(computed || h.owner.Spells(name))
	return atom
}

// Atom returns the atom with a name that the program computed.
func (h *Heap) Atom(name string) Atom {
	if utf8.RuneCountInString(name) > maxAtomLength {
		panic(SystemLimit)
	}
	atom := NewAtom(name)
	h.atoms[atom] = struct{}{}
	if len(h.atoms) > h.limits.Atoms {
		panic(&LimitError{int64(h.limits.Atoms), "atoms"})
	}
	return atom
}

// Bounded runs f on a heap of its own that allows so many steps, and reports whether that was enough.
func Bounded(release int, steps int64, f func(h *Heap)) (finished bool) {
	defer func() {
		if r := recover(); r != nil {
			if _, limited := r.(*LimitError); !limited {
				panic(r)
			}
		}
	}()
	f(NewHeap(context.Background(), release, Limits{Steps: steps, Memory: steps * stepSize}, nobody{}))
	return true
}

type nobody struct{}

func (nobody) Roots(*Census)      {}
func (nobody) Spells(string) bool { return false }
