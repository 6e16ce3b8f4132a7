package scan_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse/etf"
	"erlflow/erlparse/scan"
	"erlflow/internal/erltest"
)

var newest = scan.Dialect{Release: 29, Maybe: true}

func TestAllGoesOnAfterFaults(t *testing.T) {
	const text = "f(λ, 2#9) -> % note\n  ~b[x] 'a\\x{' maybe. \"open"
	var texts []string
	var kinds []scan.Kind
	for token := range scan.All(text, newest) {
		texts = append(texts, text[token.Start:token.End])
		kinds = append(kinds, token.Kind)
	}
	assert.Equal(t, []string{"f", "(", "λ", ",", "2#9", ")", "->", "% note", "~b[x]", `'a\x{'`, "maybe", ".", `"open`}, texts)
	assert.Equal(t, []scan.Kind{
		scan.Atom, scan.LParen, scan.Illegal, scan.Comma, scan.Illegal, scan.RParen, scan.Arrow, scan.Comment,
		scan.Sigil, scan.Illegal, scan.Maybe, scan.Dot, scan.Illegal,
	}, kinds)
}

// value returns what erl_scan:symbol/1 does for a token.
func value(token scan.Token) etf.Term {
	switch token.Kind {
	case scan.Integer:
		small, large := scan.IntegerValue(token.Text)
		if large != nil {
			return large
		}
		return small
	case scan.Float:
		return scan.FloatValue(token.Text)
	case scan.Char:
		return etf.String(token.Text)[0]
	case scan.String, scan.Sigil:
		return etf.String(token.Text)
	case scan.Dot:
		return etf.Atom("dot")
	default:
		return etf.Atom(token.Text)
	}
}

func TestRandomTextsScanAsInErlang(t *testing.T) {
	pieces := append(strings.Fields(`0 1 16 36 _ # . e E f x z A @ é Ø λ $ \ \x \^ { } ( ) " ' """ - + = < > : / | & ? % 1.5 case`), " ", "\n", "\r\n")
	dialect := scan.Dialect{Release: erltest.Release(t)}
	random := rand.New(rand.NewPCG(1, 2))
	var cases etf.List
	for range 30_000 {
		var text strings.Builder
		for range 1 + random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		text.WriteString("\n")
		if dialect.Release == 26 && strings.Contains(text.String(), `"""`) {
			continue // it marks these with one more empty string, in order to warn of them
		}
		var values etf.List
		for token := range scan.All(text.String(), dialect) {
			if token.Kind == scan.Illegal {
				values = etf.List{etf.Atom("error")}
				break
			} else if token.Kind != scan.Comment {
				values = append(values, value(token))
			}
		}
		cases = append(cases, etf.Tuple{etf.String(text.String()), values})
	}
	assert.Empty(t, erltest.Text(t, erltest.Eval(t, `
		Scan = fun(Text) -> case erl_scan:string(Text) of {ok, Tokens, _} -> lists:map(fun erl_scan:symbol/1, Tokens); _ -> [error] end end,
		lists:flatten([io_lib:format("~0tp: want ~0tp, got ~0tp~n", [Text, Want, Got]) || {Text, Got} <- In, Want <- [Scan(Text)], Want =/= Got])`, cases)))
}

// FuzzAll holds that the tokens are in order, and that only white space lies between them.
func FuzzAll(f *testing.F) {
	f.Add("f(X) when X >= 16#f.8#e1 -> [$\\x{41}, 'a\\'', ~S/b/ | \"\"\"\n  c\n  \"\"\"]. % d", uint8(4))
	f.Fuzz(func(t *testing.T, text string, release uint8) {
		text = strings.ToValidUTF8(text, "?")
		dialect := scan.Dialect{Release: 25 + int(release%5)}
		isSpace := func(r rune) bool { return r <= ' ' || 0x80 <= r && r <= 0xA0 }
		end := 0
		for _, token := range slices.Collect(scan.All(text, dialect)) {
			require.Less(t, token.Start, token.End)
			require.Empty(t, strings.TrimFunc(text[end:token.Start], isSpace))
			require.NotEmpty(t, dialect.Canonical(token))
			end = int(token.End)
		}
		require.Empty(t, strings.TrimFunc(text[end:], isSpace))
	})
}
