package preprocess

import (
	"bytes"
	"cmp"
	"math/big"
	"slices"

	"erlflow/erlparse/etf"
)

// A rank is the place of a type in Erlang's order of terms. A condition can make no pid, port or reference.
type rank int

const (
	noRank rank = iota
	numberRank
	atomRank
	funRank
	tupleRank
	mapRank
	listRank
	bitsRank
)

func rankOf(t etf.Term) rank {
	switch t.(type) {
	case int64, *big.Int, float64:
		return numberRank
	case etf.Atom:
		return atomRank
	case etf.Tuple:
		return tupleRank
	case etf.Map:
		return mapRank
	case etf.List, etf.Improper:
		return listRank
	case etf.Binary, etf.Bitstring:
		return bitsRank
	}
	return funRank
}

// compare orders two terms. If strict, as for =:= and the keys of maps, every integer is less than every float.
func compare(x, y etf.Term, strict bool) int {
	each := func(x, y etf.Term) int { return compare(x, y, strict) }
	switch rank := rankOf(x); {
	case rank != rankOf(y):
		return cmp.Compare(rank, rankOf(y))
	case rank == numberRank && strict && is[float64](x) != is[float64](y):
		return each(boolean(is[float64](x)), boolean(is[float64](y)))
	case rank == numberRank:
		return exact(x).Cmp(exact(y))
	case rank == atomRank:
		return cmp.Compare(x.(etf.Atom), y.(etf.Atom))
	case rank == tupleRank:
		a, b := x.(etf.Tuple), y.(etf.Tuple)
		return cmp.Or(cmp.Compare(len(a), len(b)), slices.CompareFunc(a, b, each))
	case rank == mapRank:
		aKeys, aValues := sorted(x.(etf.Map))
		bKeys, bValues := sorted(y.(etf.Map))
		return cmp.Or(compare(aKeys, bKeys, true), each(aValues, bValues))
	case rank == listRank:
		a, aTail := cells(x)
		b, bTail := cells(y)
		n := min(len(a), len(b))
		if n == 0 {
			return cmp.Compare(len(a), len(b))
		}
		return cmp.Or(slices.CompareFunc(a[:n], b[:n], each), each(etf.Cons(a[n:], aTail), etf.Cons(b[n:], bTail)))
	}
	a, aBits := bitsOf(x)
	b, bBits := bitsOf(y)
	return cmp.Or(bytes.Compare(a, b), cmp.Compare(aBits, bBits))
}

func is[T any](t etf.Term) bool {
	_, ok := t.(T)
	return ok
}

// exact returns a number without rounding it.
func exact(number etf.Term) *big.Float {
	if f, ok := number.(float64); ok {
		return big.NewFloat(f)
	}
	return new(big.Float).SetInt(etf.BigInteger(number))
}

// cells returns the elements of a list and what follows the last.
func cells(t etf.Term) (elems []etf.Term, tail etf.Term) {
	if list, ok := t.(etf.Improper); ok {
		return list.Elems, list.Tail
	}
	list, _ := t.(etf.List)
	return list, etf.List{}
}

func bitsOf(t etf.Term) (data []byte, bits int) {
	if odd, ok := t.(etf.Bitstring); ok {
		return odd.Bytes, 8*(len(odd.Bytes)-1) + odd.LastBits
	}
	data, _ = t.(etf.Binary)
	return data, 8 * len(data)
}

// sorted returns the keys of a map in order, and their values.
func sorted(m etf.Map) (keys, values etf.Tuple) {
	for _, pair := range slices.SortedFunc(slices.Values(m), func(a, b etf.Pair) int { return compare(a.Key, b.Key, true) }) {
		keys = append(keys, pair.Key)
		values = append(values, pair.Value)
	}
	return keys, values
}
