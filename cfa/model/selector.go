package model

// A Selector is a fact that only a run knows, as one word or a sequence of words.
type Selector struct {
	Kind SelectorKind
	Args [3]int // which arguments of the call it reads; for a Const, the number itself
	Atom string // for a ConstKey
}

// A SelectorKind says what a selector tells.
type SelectorKind uint8

// The kinds of selector. Each comment calls the arguments A, B and C.
//
// A selector never fails: where an argument is not of the expected type it is
// 0 or empty, and a list ends at its last cell. Positions count from 1. A key
// is a word that stands for a term: see trace.Keys.
const (
	None     SelectorKind = iota
	Const                 // a number that the model knows
	ConstKey              // the key of an atom that the model knows

	Int         // the integer A, or 0 if it does not fit an unsigned word
	Key         // the key of A
	Length      // the number of cells of the list A
	Size        // the size of the tuple A
	Has         // 1 if the key A is in the map B
	KeyPosition // where lists:keyfind(A, B, C) finds its tuple
	Property    // where the first property with the key A is in the list B, if it is a pair or an atom
	Greater     // 1 if A > B
	Less        // 1 if A < B
	Tag         // a word, new for each call, that ties the message or the new process to it: see trace.Origin
	// Fingerprint is a word that a copy of A shares, and other terms almost never.
	// A request has the same one in and out of its Envelope.
	Fingerprint

	// These need the result. Its list is the result itself, or the first element of a tuple.

	Count            // the length of the result's list
	Dropped          // the length of A, less Count
	ReplyFingerprint // the Fingerprint of the result, or 0 if plain code has given the reply

	// These are sequences.

	Kept         // the first positions in the list A whose elements, in order, are exactly the result's list
	Accepted     // the numbers of a Loop's calls that returned true; it is in no payload: see trace.Accept
	Lengths      // the Length of each element of the list A
	Keys         // the keys of the map A, in the order of maps:to_list
	IteratedKeys // the same in the order in which maps:fold visits them
	PairKeys     // for each element of the list A, the key of its first element
	ListKeys     // the key of each element of the list A
)

// A signature says what the selectors of a kind read and give.
type signature struct {
	arity       int
	needsResult bool
	many        bool
	unreported  bool // no payload has it
}

func (k SelectorKind) signature() signature {
	switch k {
	case None, Const, ConstKey:
		return signature{unreported: true}
	case Tag:
		return signature{}
	case Int, Key, Length, Size, Fingerprint:
		return signature{arity: 1}
	case Has, Property, Greater, Less:
		return signature{arity: 2}
	case KeyPosition:
		return signature{arity: 3}
	case Count, ReplyFingerprint:
		return signature{needsResult: true}
	case Dropped:
		return signature{arity: 1, needsResult: true}
	case Kept:
		return signature{arity: 1, needsResult: true, many: true}
	case Accepted:
		return signature{many: true, unreported: true}
	case Lengths, Keys, IteratedKeys, PairKeys, ListKeys:
		return signature{arity: 1, many: true}
	}
	return signature{} // one of package trace's own, which is a single word
}

// Many reports whether a selector of this kind is a sequence of words.
func (k SelectorKind) Many() bool { return k.signature().many }

// NeedsResult reports whether a selector of this kind reads the result of the call.
func (k SelectorKind) NeedsResult() bool { return k.signature().needsResult }

// Arity returns the number of arguments that a selector of this kind reads.
func (k SelectorKind) Arity() int { return k.signature().arity }

func (k SelectorKind) of(args ...*Value) Selector {
	s := Selector{Kind: k}
	for i, arg := range args {
		s.Args[i] = arg.N
	}
	return s
}

func at(n int) Selector { return Selector{Kind: Const, Args: [3]int{n}} }
