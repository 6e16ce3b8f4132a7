package bif

import (
	"crypto/md5"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"erlflow/erlparse/format"
	"erlflow/runner/interp/iolib"
	"erlflow/runner/interp/term"
)

var (
	atomUTF8   = term.NewAtom("utf8")
	decimal    = term.Int(10)
	floatText  = regexp.MustCompile(`^[+-]?[0-9]+[.,][0-9]+([eE][+-]?[0-9]+)?$`)
	pidText    = regexp.MustCompile(`^<0\.([0-9]{1,9})\.0>$`)
	anyChar    = func(rune) bool { return true }
	asList     = func(h heap, s string) value { return h.String(s) }
	asBinary   = func(h heap, s string) value { return h.Binary([]byte(s)) }
	fromBinary = func(h heap, t value) string { h.Work(len(h.Bytes(t)) / 8); return string(h.Bytes(t)) }
)

var conversions = table{
	"atom_to_list/1":            func(h heap, a args) value { return h.String(term.As[term.Atom](a[0]).String()) },
	"atom_to_binary/1":          with(atomToBinary, atomUTF8),
	"atom_to_binary/2":          atomToBinary,
	"list_to_atom/1":            listToAtom((*term.Heap).Atom),
	"list_to_existing_atom/1":   listToAtom((*term.Heap).ExistingAtom),
	"binary_to_atom/1":          with(binaryToAtom((*term.Heap).Atom), atomUTF8),
	"binary_to_atom/2":          binaryToAtom((*term.Heap).Atom),
	"binary_to_existing_atom/1": with(binaryToAtom((*term.Heap).ExistingAtom), atomUTF8),
	"binary_to_existing_atom/2": binaryToAtom((*term.Heap).ExistingAtom),

	"integer_to_list/1":   with(integerTo(asList), decimal),
	"integer_to_list/2":   integerTo(asList),
	"integer_to_binary/1": with(integerTo(asBinary), decimal),
	"integer_to_binary/2": integerTo(asBinary),
	"list_to_integer/1":   with(toInteger(fromList), decimal),
	"list_to_integer/2":   toInteger(fromList),
	"binary_to_integer/1": with(toInteger(fromBinary), decimal),
	"binary_to_integer/2": toInteger(fromBinary),

	"float_to_list/1":   with(floatTo(asList), term.Nil),
	"float_to_list/2":   floatTo(asList),
	"float_to_binary/1": with(floatTo(asBinary), term.Nil),
	"float_to_binary/2": floatTo(asBinary),
	"list_to_float/1":   func(h heap, a args) value { return parseFloat(fromList(h, a[0])) },
	"binary_to_float/1": func(h heap, a args) value { return parseFloat(fromBinary(h, a[0])) },

	"pid_to_list/1": scalarToList[term.Pid],
	"ref_to_list/1": scalarToList[term.Ref],
	"fun_to_list/1": scalarToList[*term.Fun],
	"list_to_pid/1": func(h heap, a args) value {
		match := pidText.FindStringSubmatch(fromList(h, a[0]))
		term.Require(match != nil)
		return term.Pid(term.As[term.Int](h.ParseInteger(match[1], 10)))
	},

	"binary_to_list/1": func(h heap, a args) value { return byteList(h, h.Bytes(a[0]), term.Nil) },
	"binary_to_list/3": func(h heap, a args) value {
		data := h.Bytes(a[0])
		first := within(a[1], 1, len(data))
		return byteList(h, data[first-1:within(a[2], first, len(data))], term.Nil)
	},
	"bitstring_to_list/1": func(h heap, a args) value {
		b := term.As[*term.Bits](a[0])
		whole, _, rest := h.Split(b)
		if rest == 0 {
			return byteList(h, whole, term.Nil)
		}
		return byteList(h, whole, h.List(h.Window(b, b.Len()-rest, rest)))
	},
	"list_to_binary/1": listToBinary,
	"list_to_bitstring/1": func(h heap, a args) value {
		term.Require(term.IsList(a[0]))
		return concat(h, a[0], term.Is[*term.Bits])
	},
	"iolist_to_binary/1": func(h heap, a args) value { return concat(h, a[0], term.IsBinary) },
	"iolist_size/1":      func(h heap, a args) value { return term.Int(len(iodata(h, a[0]))) },

	"crc32/1":   func(h heap, a args) value { return term.Int(crc32.ChecksumIEEE(iodata(h, a[0]))) },
	"adler32/1": func(h heap, a args) value { return term.Int(adler32.Checksum(iodata(h, a[0]))) },
	"md5/1": func(h heap, a args) value {
		sum := md5.Sum(iodata(h, a[0]))
		return h.Binary(sum[:])
	},
}

func fromList(h heap, t value) string {
	s, ok := iolib.PrintableList(h, t, anyChar)
	term.Require(ok)
	return s
}

func scalarToList[T value](h heap, a args) value { return h.String(iolib.Scalar(h, term.As[T](a[0]))) }

func isLatin1(encoding value) bool {
	term.Require(name(encoding) == "latin1" || name(encoding) == "utf8" || name(encoding) == "unicode")
	return name(encoding) == "latin1"
}

func atomToBinary(h heap, a args) value {
	text := term.As[term.Atom](a[0]).String()
	if isLatin1(a[1]) {
		return concat(h, h.String(text), term.IsBinary)
	}
	return asBinary(h, text)
}

func listToAtom(intern func(heap, string) term.Atom) Func {
	return func(h heap, a args) value { return intern(h, fromList(h, a[0])) }
}

func binaryToAtom(intern func(heap, string) term.Atom) Func {
	return func(h heap, a args) value {
		text := fromBinary(h, a[0])
		if isLatin1(a[1]) {
			text = string(iolib.Chars(h, a[0], false))
		}
		term.Require(utf8.ValidString(text))
		return intern(h, text)
	}
}

func integerTo(as func(heap, string) value) Func {
	return func(h heap, a args) value {
		term.Require(term.IsInteger(a[0]))
		return as(h, strings.ToUpper(h.Digits(a[0], within(a[1], 2, 36))))
	}
}

func toInteger(from func(heap, value) string) Func {
	return func(h heap, a args) value {
		n := h.ParseInteger(from(h, a[0]), within(a[1], 2, 36))
		term.Require(n != nil)
		return n
	}
}

func parseFloat(text string) value {
	f, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	term.Require(err == nil && floatText.MatchString(text))
	return term.Float(f)
}

func floatTo(as func(heap, string) value) Func {
	const maxText = 255
	return func(h heap, a args) value {
		f := float64(term.As[term.Float](a[0]))
		notation, digits, compact := "scientific:", 20, false
		for opt := range h.Each(a[1]) {
			switch key, arg := option(opt); key {
			case "compact":
				compact = true
			case "short":
				notation = key
			case "scientific:", "decimals:":
				notation, digits = key, within(arg, math.MinInt, maxText)
			default:
				panic(term.Badarg)
			}
		}
		var text string
		switch {
		case notation == "short":
			text = format.Float(f)
		case notation == "decimals:":
			text = decimals(f, digits, compact)
		case digits < 0:
			text = fmt.Sprintf("%e", f)
		default:
			text = strconv.FormatFloat(f, 'e', digits, 64)
		}
		term.Require(len(text) <= maxText)
		return as(h, text)
	}
}

// decimals prints f with a fixed number of decimals. For everyday sizes the
// BEAM scales the fraction and rounds half up, which is not what printf does.
func decimals(f float64, n int, compact bool) string {
	const mostScaled, largestScaled = 18, 1 << 53
	term.Require(n >= 0)
	text := strconv.FormatFloat(f, 'f', n, 64)
	if size := math.Abs(f); n <= mostScaled && size <= largestScaled {
		whole, fraction := math.Modf(size)
		scale := math.Pow10(n)
		fraction = math.Round(fraction * scale)
		if fraction >= scale {
			whole, fraction = whole+1, 0
		}
		text = fmt.Sprintf("%.0f", math.Copysign(whole, f))
		if n > 0 {
			text += fmt.Sprintf(".%0*d", n, int64(fraction))
		}
	}
	if compact && n > 0 {
		text = strings.TrimRight(text, "0")
		if strings.HasSuffix(text, ".") {
			text += "0"
		}
	}
	return text
}

func byteList(h heap, data []byte, tail value) value {
	var list term.ListBuilder
	for _, c := range data {
		list.Add(h, term.Int(c))
	}
	return list.End(tail)
}

func listToBinary(h heap, a args) value {
	term.Require(term.IsList(a[0]))
	return concat(h, a[0], term.IsBinary)
}

// concat joins a deep list of bytes and of the bit strings that allowed accepts.
func concat(h heap, list value, allowed func(value) bool) *term.Bits {
	w := h.BuildBits()
	iolib.Walk(h, list, func(leaf value, isTail bool) bool {
		if allowed(leaf) {
			w.Append(term.As[*term.Bits](leaf))
		} else {
			term.Require(!isTail)
			w.AppendUint(uint64(within(leaf, 0, 0xFF)), 8)
		}
		return true
	})
	return w.Bits()
}

func iodata(h heap, t value) []byte {
	data := h.Bytes(concat(h, t, term.IsBinary))
	h.Work(len(data) / 8)
	return data
}
