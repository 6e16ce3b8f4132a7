package beam

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/big"
	"strconv"

	"erlflow/flowgraph"
)

// Keys are the keys that the probes give to terms, as erlflow_select:key/1 does.
type Keys struct{}

// Atom returns the key of an atom.
func (Keys) Atom(name string) uint32 { return uint32(checksum(0).sized('a', []byte(name))) }

// Constant returns the key of a ground term.
func (Keys) Constant(m *flowgraph.Module, ground flowgraph.TermID) uint32 {
	return uint32(checksum(0).term(m, ground))
}

type checksum uint32

func (sum checksum) add(bytes ...byte) checksum {
	return checksum(crc32.Update(uint32(sum), crc32.IEEETable, bytes))
}

func (sum checksum) sized(kind byte, bytes []byte) checksum {
	return sum.add(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(bytes)))...).add(bytes...)
}

func (sum checksum) integer(n int32) checksum {
	return sum.sized('i', strconv.AppendInt(nil, int64(n), 10))
}

func (sum checksum) term(m *flowgraph.Module, id flowgraph.TermID) checksum {
	switch t, kids := &m.Terms[id], m.Kids(id); t.Kind {
	case flowgraph.Atom:
		return sum.sized('a', []byte(m.Strings[t.Ref]))
	case flowgraph.Int:
		return sum.integer(t.Ref)
	case flowgraph.BigInt:
		return sum.sized('i', m.Bigs[t.Ref].Append(nil, 10))
	case flowgraph.Float:
		return sum.sized('f', binary.BigEndian.AppendUint64(nil, math.Float64bits(m.Floats[t.Ref]+0))) // adding makes -0.0 into 0.0
	case flowgraph.String:
		for _, c := range m.Strings[t.Ref] {
			sum = sum.add('c').integer(c)
		}
		return sum.add('n')
	case flowgraph.List:
		return sum.cells(m, kids[:len(kids)-1]).term(m, kids[len(kids)-1])
	case flowgraph.Tuple:
		return sum.add('t').cells(m, kids).add('n')
	case flowgraph.Map:
		return sum.entries(m, kids)
	case flowgraph.Binary:
		return sum.bits(m, kids)
	default:
		return sum.add('n')
	}
}

func (sum checksum) cells(m *flowgraph.Module, heads []flowgraph.TermID) checksum {
	for _, head := range heads {
		sum = sum.add('c').term(m, head)
	}
	return sum
}

func (sum checksum) entries(m *flowgraph.Module, pairs []flowgraph.TermID) checksum {
	values := map[checksum]flowgraph.TermID{} // the last of a key prevails
	for _, pair := range pairs {
		values[checksum(0).term(m, m.Kids(pair)[0])] = m.Kids(pair)[1]
	}
	var total checksum
	for key, value := range values {
		total += key.term(m, value)
	}
	return sum.sized('m', binary.BigEndian.AppendUint32(nil, uint32(total)))
}

// bits adds a binary whose segments are integers and strings that fit their sizes, or UTF-8 text.
func (sum checksum) bits(m *flowgraph.Module, segments []flowgraph.TermID) checksum {
	var value big.Int
	var length uint
	push := func(n int32, size uint) {
		value.Or(value.Lsh(&value, size), big.NewInt(int64(n)))
		length += size
	}
	for _, segment := range segments {
		kids, size := m.Kids(segment), uint(8)
		if len(kids) > 1 {
			size = uint(m.Terms[kids[1]].Ref)
		}
		switch t := &m.Terms[kids[0]]; {
		case t.Kind == flowgraph.Int:
			push(t.Ref, size)
		case m.BitTypes[m.Terms[segment].Ref].Type == "utf8":
			for _, b := range []byte(m.Strings[t.Ref]) {
				push(int32(b), size)
			}
		default:
			for _, c := range m.Strings[t.Ref] {
				push(c, size)
			}
		}
	}
	kind := byte('b')
	if padding := 8 - length%8; padding < 8 {
		kind = 's'
		push(0, padding)
		push(int32(padding), 8)
	}
	return sum.sized(kind, value.FillBytes(make([]byte, length/8)))
}
