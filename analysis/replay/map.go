package replay

import "iter"

// A map's shadow is a persistent trie over the words that stand for its keys,
// with the entries of which anything is known. Branches and leaves are objects,
// so the letters of a route gather on the way down, just as in nested tuples.

const (
	digitBits = 2
	fanOut    = 1 << digitBits
)

func digit(key uint32, depth int) int { return int(key >> (depth * digitBits) % fanOut) }

// entry takes out the key and the value that a map has for a word.
func (r *Replay) entry(trie shadow, word uint32) (key, value shadow) {
	letters := trie.loadLetters()
	for depth := 0; trie.is(branchObject); depth++ {
		trie = trie.object.parts[digit(word, depth)]
		letters |= trie.route()
	}
	if !trie.is(leafObject) || trie.object.word != word {
		return shadow{}, shadow{}
	}
	return r.via(trie.object.parts[0], letters), r.via(trie.object.parts[1], letters)
}

func (r *Replay) get(trie shadow, word uint32) shadow {
	_, value := r.entry(trie, word)
	return value
}

// put returns a map with a new entry. One of which nothing is known removes the old.
func (r *Replay) put(trie shadow, word uint32, key, value shadow) shadow {
	if holds(trie, word, key, value) {
		return shadow{object: trie.object}
	}
	var leaf shadow
	if key != (shadow{}) || value != (shadow{}) {
		leaf = compose(leafObject, word, key, value)
	}
	return r.graft(trie, word, leaf, 0)
}

// holds reports whether a map has an entry just so, with no letters on the way to it.
// In a loop that is the usual case, since values from one place have one provenance.
func holds(trie shadow, word uint32, key, value shadow) bool {
	for depth := 0; trie.is(branchObject) && trie.route() == 0; depth++ {
		trie = trie.object.parts[digit(word, depth)]
	}
	return trie.is(leafObject) && trie.route() == 0 && trie.object.word == word && [2]shadow(trie.object.parts) == [2]shadow{key, value}
}

func (r *Replay) graft(trie shadow, word uint32, leaf shadow, depth int) shadow {
	var branch *object
	switch {
	case trie.is(branchObject):
		branch = r.renew(trie, branchObject, fanOut)
	case trie.is(leafObject) && trie.object.word != word:
		branch = newObject(branchObject, 0, fanOut)
		branch.parts[digit(trie.object.word, depth)] = r.via(shadow{object: trie.object}, trie.route())
	default:
		return leaf
	}
	child := &branch.parts[digit(word, depth)]
	*child = r.graft(*child, word, leaf, depth+1)
	if [fanOut]shadow(branch.parts) == [fanOut]shadow{} {
		return shadow{}
	}
	return shadow{object: branch}
}

// pairs yields the entries of a map for the given words, as tuples.
func (r *Replay) pairs(trie shadow, words []uint32) iter.Seq[shadow] {
	return func(yield func(shadow) bool) {
		for _, word := range words {
			if !yield(tuple(r.entry(trie, word))) {
				return
			}
		}
	}
}

// copyEntries puts the entries that one map has for the given words in another.
func (r *Replay) copyEntries(to, from shadow, words []uint32) shadow {
	if to.object == nil && from.object == nil {
		return shadow{}
	}
	to = r.rebuilt(to)
	for _, word := range words {
		key, value := r.entry(from, word)
		to = r.put(to, word, key, value)
	}
	return to
}

// rebuilt returns a new value with the contents of a structure.
func (r *Replay) rebuilt(s shadow) shadow { return r.via(shadow{object: s.object}, s.route()) }
