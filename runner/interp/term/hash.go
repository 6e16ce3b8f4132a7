package term

import "math"

// Hash returns a word that exactly equal terms share. No two integers of 32 bits have the same.
func (h *Heap) Hash(t Term) uint32 { return h.hash(t, 0) }

// HashText returns the hash of the atom with the given name.
func HashText(name string) uint32 { return hashBytes(uint32(rankAtom), name) }

// mix is a bijection in each argument.
func mix(sum, word uint32) uint32 {
	x := (sum*0x9E3779B1 + 0x7F4A7C15) ^ word
	x = (x ^ x>>16) * 0x85EBCA6B
	x = (x ^ x>>13) * 0xC2B2AE35
	return x ^ x>>16
}

func mix64(sum uint32, word uint64) uint32 { return mix(mix(sum, uint32(word>>32)), uint32(word)) }

func hashBytes[Bytes string | []byte](sum uint32, data Bytes) uint32 {
	wide := uint64(sum) + 0xCBF29CE484222325
	for i := range len(data) {
		wide = (wide ^ uint64(data[i])) * 0x100000001B3
	}
	return mix64(sum, wide)
}

func (h *Heap) hash(t Term, depth int) uint32 {
	sum := uint32(t.rank())
	switch t := t.(type) {
	case Int:
		return mix(mix(sum, uint32((t+1<<31)>>32)), uint32(t))
	case Atom:
		return HashText(t.String())
	case Float:
		if t == 0 && h.Release < signedZeroRelease {
			t = 0
		}
		return mix64(^sum, math.Float64bits(float64(t)))
	case *Big:
		h.Work(words(t))
		return hashBytes(uint32(t.value.Sign()), t.value.Bytes())
	case Ref:
		return mix64(sum, uint64(t))
	case Pid:
		return mix(mix(sum, 0), uint32(t))
	case *Bits:
		whole, rest, restSize := h.Split(t)
		h.Work(len(whole) / 8)
		return mix(hashBytes(sum, whole), uint32(rest)|1<<restSize)
	case *Tuple:
		return h.hashAll(sum, t.Elems, depth)
	case *Record:
		return h.hashAll(hashBytes(sum, t.Name.String()), t.Values, depth)
	case *Fun:
		return h.hashAll(mix(hashBytes(hashBytes(sum, t.Module.String()), t.Name.String()), uint32(t.Arity)), t.Env, depth)
	case *Map:
		for key, value := range h.Entries(t) {
			sum = h.hashAll(sum, []Term{key, value}, depth)
		}
	case *Cons:
		var rest Term
		for cell, ok := t, true; ok; cell, ok = rest.(*Cons) {
			sum, rest = mix(sum, h.hash(cell.Head, h.Descend(depth))), cell.Tail
		}
		return mix(sum, h.hash(rest, h.Descend(depth)))
	}
	return mix(sum, math.MaxUint32)
}

func (h *Heap) hashAll(sum uint32, terms []Term, depth int) uint32 {
	for _, t := range terms {
		sum = mix(sum, h.hash(t, h.Descend(depth)))
	}
	return mix(sum, uint32(len(terms)))
}
