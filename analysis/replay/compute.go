package replay

import (
	"slices"

	"erlflow/analysis/flow"
	"erlflow/cfa/model"
)

// compute returns the value of a formula. It is the meaning of a model's algebra, over shadows.
func (r *Replay) compute(f *formula, t *libraryCall, slots []shadow) shadow {
	if f == nil {
		return shadow{}
	}
	var storage [3]shadow
	kids := storage[:0]
	if !f.lazy {
		for _, kid := range f.kids {
			kids = append(kids, r.compute(kid, t, slots))
		}
	}
	if f.ofLists && !slices.ContainsFunc(kids, func(kid shadow) bool { return kid != shadow{} }) {
		return shadow{}
	}
	switch f.op {
	case model.Fresh, model.Opaque, model.Self, model.Spawned, model.Whereis, model.MakeFun:
		return shadow{}
	case model.Arg, model.Atom:
		return f.operand.in(slots)
	case model.If:
		if t.word(&f.by) != 0 {
			return r.compute(f.kids[0], t, slots)
		}
		return r.compute(f.kids[1], t, slots)

	case model.Item:
		return t.item
	case model.Acc:
		return t.acc
	case model.Returned:
		return t.returned
	case model.Results:
		return properList(t.results)

	case model.Tuple:
		return tuple(kids...)
	case model.Element:
		return r.load(kids[0], tupleObject, t.number(&f.by)-1)
	case model.SetElement:
		if position := t.number(&f.by); position > 0 {
			return r.setElement(kids[0], position-1, kids[1])
		}
		return shadow{}
	case model.Elements:
		return r.tupleToList(kids[0])
	case model.FromElements:
		return r.listToTuple(kids[0], t.number(&f.by))

	case model.Cons:
		return cons(kids[0], kids[1])
	case model.Nth:
		return r.load(r.drop(kids[0], t.number(&f.by)-1), consObject, 0)
	case model.Drop:
		return r.via(r.drop(kids[0], t.number(&f.by)), flow.Structure)
	case model.Take:
		return properList(r.elements(kids[0], t.number(&f.by)))
	case model.Append:
		return listOf(r.padded(kids[0], t.number(&f.by)), r.via(kids[1], flow.Structure))
	case model.Reverse:
		return r.reverse(kids[0], t.number(&f.by))
	case model.Pick, model.Omit:
		return properList(sift(r.elements(kids[0], whole), t.words(&f.by), f.op == model.Pick))
	case model.Replace:
		return r.replace(kids[0], t.number(&f.by), kids[1])
	case model.Concat:
		return r.concat(kids[0], t.words(&f.by))
	case model.Zip:
		return r.zip(kids[0], kids[1])
	case model.Each:
		return r.each(f, t, slots)
	case model.Repeat:
		return properList(slices.Repeat(kids[:1], t.number(&f.by)))

	case model.Get:
		if key := t.words(&f.by); len(key) > 0 {
			return r.get(kids[0], key[0])
		}
		return shadow{}
	case model.Put:
		if key := t.words(&f.by); len(key) > 0 {
			return r.put(kids[0], key[0], kids[1], kids[2])
		}
		return shadow{}
	case model.Remove:
		return r.copyEntries(kids[0], shadow{}, t.words(&f.by))
	case model.Retain:
		return r.copyEntries(shadow{}, kids[0], t.words(&f.by))
	case model.Merge:
		return r.copyEntries(kids[0], kids[1], t.words(&f.by))
	case model.Pairs:
		return r.mapToList(kids[0], t.words(&f.by))
	case model.FromPairs:
		return r.listToMap(kids[0], t.words(&f.by))
	}
	panic(f.op.Unread())
}

func (t *libraryCall) number(c *selection) int { return int(t.word(c)) }

func properList(elements []shadow) shadow { return listOf(elements, shadow{}) }

func (r *Replay) each(f *formula, t *libraryCall, slots []shadow) shadow {
	outer := t.item
	elements := r.elements(r.compute(f.kids[0], t, slots), whole)
	for i, element := range elements {
		t.item = element
		elements[i] = r.compute(f.kids[1], t, slots)
	}
	t.item = outer
	return properList(elements)
}

func (r *Replay) tupleToList(x shadow) shadow {
	if !x.is(tupleObject) {
		return shadow{}
	}
	elements := make([]shadow, len(x.object.parts))
	for i := range elements {
		elements[i] = r.load(x, tupleObject, i)
	}
	return properList(elements)
}

func (r *Replay) listToTuple(list shadow, length int) shadow {
	if list.object == nil {
		return shadow{}
	}
	return tuple(r.padded(list, length)...)
}

func (r *Replay) reverse(list shadow, length int) shadow {
	if list.object == nil {
		return shadow{}
	}
	elements := r.padded(list, length)
	slices.Reverse(elements)
	return properList(elements)
}

// sift keeps the elements that are, or are not, at the given positions. Those count from 1 and are in order.
func sift(elements []shadow, positions []uint32, listed bool) []shadow {
	kept := elements[:0]
	for i, element := range elements {
		if _, found := slices.BinarySearch(positions, uint32(i+1)); found == listed {
			kept = append(kept, element)
		}
	}
	return kept
}

func (r *Replay) replace(list shadow, position int, element shadow) shadow {
	elements := r.elements(list, whole)
	if position > 0 {
		elements = append(elements, make([]shadow, max(position-len(elements), 0))...)
		elements[position-1] = element
	}
	return properList(elements)
}

func (r *Replay) concat(lists shadow, lengths []uint32) shadow {
	var elements []shadow
	for i, list := range r.elements(lists, len(lengths)) {
		elements = append(elements, r.padded(list, int(lengths[i]))...)
	}
	return properList(elements)
}

func (r *Replay) zip(xs, ys shadow) shadow {
	var pairs []shadow
	for xs.is(consObject) || ys.is(consObject) {
		var x, y shadow
		x, xs = r.pop(xs)
		y, ys = r.pop(ys)
		pairs = append(pairs, tuple(x, y))
	}
	return properList(pairs)
}

func (r *Replay) mapToList(x shadow, keys []uint32) shadow {
	if x.object == nil {
		return shadow{}
	}
	return properList(slices.Collect(r.pairs(x, keys)))
}

func (r *Replay) listToMap(pairs shadow, keys []uint32) (trie shadow) {
	if pairs.object == nil {
		return shadow{}
	}
	for i, pair := range r.padded(pairs, len(keys)) {
		trie = r.put(trie, keys[i], r.load(pair, tupleObject, 0), r.load(pair, tupleObject, 1))
	}
	return trie
}
