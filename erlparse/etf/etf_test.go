package etf_test

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
)

var samples = []struct {
	text string
	term etf.Term
}{
	{"255", int64(255)},
	{"-1", int64(-1)},
	{"1 bsl 31", int64(1) << 31},
	{"-(1 bsl 63)", int64(math.MinInt64)},
	{"1 bsl 63", new(big.Int).Lsh(big.NewInt(1), 63)},
	{"-1 bsl 4000", new(big.Int).Lsh(big.NewInt(-1), 4000)},
	{"-2.5e-300", -2.5e-300},
	{`'\351'`, etf.Atom("é")},
	{"list_to_atom(lists:duplicate(255, 955))", etf.Atom(strings.Repeat("λ", 255))},
	{"[]", etf.List(nil)},
	{`"ab"`, etf.String("ab")},
	{`"\x{3BB}x"`, etf.String("λx")},
	{"lists:duplicate(70000, $a)", etf.String(strings.Repeat("a", 70000))},
	{"[a | b]", etf.Improper{Elems: []etf.Term{etf.Atom("a")}, Tail: etf.Atom("b")}},
	{"{{}, 1}", etf.Tuple{etf.Tuple{}, int64(1)}},
	{"erlang:make_tuple(256, 0)", slices.Repeat(etf.Tuple{int64(0)}, 256)},
	{"#{k => 1}", etf.Map{{Key: etf.Atom("k"), Value: int64(1)}}},
	{"<<1, 2>>", etf.Binary{1, 2}},
	{"<<1, 1:3>>", etf.Bitstring{Bytes: []byte{1, 0x20}, LastBits: 3}},
	{"fun lists:map/2", etf.Export{Module: "lists", Name: "map", Arity: 2}},
}

func TestAgreesWithErlang(t *testing.T) {
	var texts []string
	var terms etf.List
	for _, s := range samples {
		texts = append(texts, s.text)
		terms = append(terms, s.term)
	}
	answer := erltest.Eval(t, "Terms = ["+strings.Join(texts, ", ")+`],
		[Terms =:= In | [term_to_binary(Terms, Options)
		                 || Options <- [[], [compressed], [{minor_version, 0}], [{minor_version, 2}]]]]`, terms).(etf.List)
	assert.Equal(t, etf.Atom("true"), answer[0], "Erlang reads what Encode writes")
	for _, encoding := range answer[1:] {
		decoded, err := etf.Decode(encoding.(etf.Binary))
		require.NoError(t, err)
		assert.Equal(t, terms, decoded)
	}
}

func TestOpaqueTermsSurvive(t *testing.T) {
	terms := erltest.Eval(t, "[self(), make_ref(), hd(erlang:ports()), fun() -> In end]", 7)
	assert.Equal(t, etf.List{etf.Atom("true"), int64(7)},
		erltest.Eval(t, "[P, R, Port, F] = In, [is_pid(P) and is_reference(R) and is_port(Port), F()]", terms))
}

func TestLongChainsAreNotNesting(t *testing.T) {
	var chain etf.Term = etf.Atom("nil")
	for range 2 * etf.MaxDepth {
		chain = etf.Tuple{etf.Atom("cons"), chain}
	}
	data := etf.Encode(chain)
	decoded, err := etf.Decode(data)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, etf.Encode(decoded)))
}

func TestRefusals(t *testing.T) {
	for data, reason := range map[string]string{
		"":                                      "not in Erlang's",
		"\x83":                                  "cut short",
		"\x83jj":                                "after its end",
		"\x83\x01":                              "unexpected tag 1",
		"\x83l\xff\xff\xff\xff":                 "cut short",
		"\x83w\x01\xff":                         "not in UTF-8",
		"\x83P\xff\xff\xff\xffx":                "more than 256 MiB",
		"\x83P\x00\x00\x00\x01xyz":              "bad compressed term",
		"\x83F\x7f\xf0\x00\x00\x00\x00\x00\x00": "no finite number",
		"\x83M\x00\x00\x00\x00\x03":             "count of bits",
		"\x83" + strings.Repeat("h\x02", etf.MaxDepth+1):    "nested too deeply",
		"\x83" + strings.Repeat("l\x00\x00\xff\x00", 1<<16): "cut short",
	} {
		_, err := etf.Decode([]byte(data))
		assert.ErrorContains(t, err, reason, "%.20q", data)
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range samples {
		if data := etf.Encode(s.term); len(data) < 100 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		term, err := etf.Decode(data)
		if err != nil {
			return
		}
		canonical := etf.Encode(term)
		again, err := etf.Decode(canonical)
		require.NoError(t, err)
		assert.Equal(t, canonical, etf.Encode(again))
	})
}

func TestWriteListAgreesWithEncode(t *testing.T) {
	list := slices.Repeat(etf.List{etf.Atom("a"), etf.Binary(strings.Repeat("b", 1000))}, 200) // several buffers
	var out bytes.Buffer
	require.NoError(t, etf.WriteList(&out, len(list), slices.Values(list)))
	assert.Equal(t, etf.Encode(list), out.Bytes())
}
