// Package bif implements the library functions that need nothing but their
// arguments: Erlang's operators and pure BIFs, and those parts of lists, maps,
// binary, math, string, unicode and io_lib that Erlang cannot express, or not quickly.
//
// Each fails with the reason that OTP gives, and charges the heap before it
// works or allocates. None calls a fun or touches a process.
package bif

import (
	"slices"

	"erlflow/runner/interp/term"
)

// A Func is a library function. It must not keep the slice of its arguments.
type Func func(h *term.Heap, args []term.Term) term.Term

// Short names keep the tables readable.
type (
	heap  = *term.Heap
	args  = []term.Term
	value = term.Term
	table = map[string]Func
)

var modules = map[string][]table{
	"erlang":  {operators, typeTests, structures, conversions, externalFormat, hashes},
	"lists":   {listFuncs},
	"maps":    {mapFuncs},
	"binary":  {binaryFuncs},
	"math":    {mathFuncs},
	"string":  {stringFuncs},
	"unicode": {unicodeFuncs},
	"io_lib":  {ioLibFuncs},
}

// Lookup returns a function of a module by its name and arity, as in "reverse/1", or nil.
func Lookup(module, function string) Func {
	for _, funcs := range modules[module] {
		if f := funcs[function]; f != nil {
			return f
		}
	}
	return nil
}

// with adapts f to a lower arity by supplying its last arguments.
func with(f Func, defaults ...value) Func {
	return func(h heap, a args) value { return f(h, append(slices.Clip(a), defaults...)) }
}

// within returns an integer from lo to hi, or fails with badarg.
func within(t value, lo, hi int) int {
	n := int(term.As[term.Int](t))
	term.Require(lo <= n && n <= hi)
	return n
}

// huge is beyond any memory limit, and far from overflow.
const huge = 1 << 48

// count returns a number of things to make, or fails with the given error if it is none.
func count(t value, otherwise *term.Exception) int {
	if !term.IsInteger(t) || term.BigValue(t).Sign() < 0 {
		panic(otherwise)
	}
	if n, ok := t.(term.Int); ok {
		return int(min(n, huge))
	}
	return huge
}

// name returns the name of an atom, or "" for another term.
func name(t value) string {
	if atom, ok := t.(term.Atom); ok {
		return atom.String()
	}
	return ""
}

// option returns the name and the argument of an option that is an atom or a pair.
func option(t value) (string, value) {
	if pair := term.Elems(t, 2); pair != nil {
		return name(pair[0]) + ":", pair[1]
	}
	return name(t), nil
}
