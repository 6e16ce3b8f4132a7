package criteria_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/store"
)

// An example is a function with its requirements, worked out on paper from the
// definitions. A requirement is the short names of its entities, joined by dots,
// with a star if the calls must leave it uncovered.
type example struct {
	name, code string
	calls      []string
	short      map[string]string // from the text of an entity, or from that and its line
	want       map[string]string // by criterion
}

var examples = []example{
	{
		// Blocks: E branches to a and b, which join in J; J branches to c and d, which join in R.
		// All but J and R define a variable: c and d the result.
		name: "two choices in a row",
		code: `f(A, B) ->
			case A of a -> X = 1;
			          b -> X = 2 end,
			case B of c -> {X};
			          d -> none end.`,
		calls: []string{"m:f(a, c)", "m:f(b, d)"},
		short: map[string]string{
			"entry of f(A, B)": "E", "context of f(A, B)": "ctx", "clause a": "a", "clause b": "b", "clause c": "c", "clause d": "d", "return": "R",
			"case A of a -> X = 1; b -> X = 2 end": "I", "case B of c -> {X}; d -> none end": "J",
			"X@3": "X1", "X@4": "X2", "{X}": "tuple", "the result": "ret",
		},
		want: map[string]string{
			"all-nodes":     "E ctx I 1 2 J tuple none R",
			"all-blocks":    "E.I 1 2 J tuple none R",
			"all-decisions": "a b c d",
			"all-edges":     "E.ctx ctx.I a b 1.J 2.J c d tuple.R none.R",
			"all-defs":      "A B X1 X2* tuple none",
			"all-c-uses":    "X1.X X2.X* tuple.ret none.ret",
			"all-p-uses":    "A.A.a A.A.b B.B.c B.B.d",
			"all-uses":      "X1.X X2.X* tuple.ret none.ret A.A.a A.A.b B.B.c B.B.d",
			"all-du-paths":  "E.a E.b E.a.J.c E.a.J.d* E.b.J.c* E.b.J.d a.J.c b.J.c* c.R d.R",
			"all-potential-uses": `E E.E.a E.E.b E.a.J E.b.J E.J.c E.J.d E.c.R E.d.R
				a a.a.J a.J.c a.J.d* a.c.R a.d.R*   b b.b.J b.J.c* b.J.d b.c.R* b.d.R   c c.c.R   d d.d.R`,
			"all-potential-du-paths": `E E.a E.b E.a.J E.b.J E.a.J.c E.a.J.d* E.b.J.c* E.b.J.d E.a.J.c.R E.a.J.d.R* E.b.J.c.R* E.b.J.d.R
				a a.J a.J.c a.J.d* a.J.c.R a.J.d.R*   b b.J b.J.c* b.J.d b.J.c.R* b.J.d.R   c c.R   d d.R`,
		},
	},
	{
		// Blocks: E leads to the generator G, which takes an element (T) and comes back, or is done (D).
		// The call goes E G T G T G D, so it has no loop-free path from E to D.
		name:  "a loop",
		code:  `f(L, N) -> {[X + 1 || X <- L], N}.`,
		calls: []string{"m:f([1, 2], 0)"},
		short: map[string]string{"entry of f(L, N)": "E", "next of X <- L": "G", "take from X <- L": "T", "no more in X <- L": "D"},
		want: map[string]string{
			"all-decisions":           "T D",
			"all-du-paths":            "E E.G.D* T D",
			"cyex-du-paths":           "E E.G.D T D",
			"all-potential-uses":      "E E.E.G E.G.T E.T.G E.G.D   T T.T.G T.G.T T.G.D   D",
			"cyex-potential-uses/du":  "E E.E.G E.G.T E.T.G E.G.D   T T.T.G T.G.T T.G.D   D",
			"all-potential-uses/du":   "E E.E.G E.G.T E.T.G E.G.D*  T T.T.G T.G.T T.G.D   D",
			"all-potential-du-paths":  "E E.G E.G.T E.G.T.G E.G.D*  T T.G T.G.T T.G.D   D",
			"cyex-potential-du-paths": "E E.G E.G.T E.G.T.G E.G.D   T T.G T.G.T T.G.D   D",
		},
	},
	{
		name:  "a loop that runs once",
		code:  `f(L) -> [X + 1 || X <- L].`,
		calls: []string{"m:f([1])"},
		short: map[string]string{"entry of f(L)": "E", "next of X <- L": "G", "take from X <- L": "T", "no more in X <- L": "D"},
		want:  map[string]string{"cyex-potential-du-paths": "E E.G E.G.T E.G.T.G E.G.D   T T.G T.G.T* T.G.D   D"},
	},
	{
		// Blocks: E ends in the try; B is its region and H its handler; they join in R. The call leaves B halfway.
		name: "an exception",
		code: `f(X) ->
			try Y = 1 div X, {Y}
			catch error:_ -> X end.`,
		calls: []string{"m:f(0)"},
		short: map[string]string{"entry of f(X)": "E", "1 div X": "B", "error:_ -> X": "H", "return": "R"},
		want:  map[string]string{"all-potential-du-paths": "E E.B* E.B.R* E.H E.H.R   B* B.R*   H H.R"},
	},
	{
		// A guard decides between its own clause and the later ones. Its clause's own variable is gone if it fails.
		name: "guards",
		code: `f(P, Max) ->
			case P of
				none -> 0;
				{N} when N > Max -> 1;
				_ -> 2
			end.`,
		calls: []string{"m:f({1}, 5)"},
		short: map[string]string{"clause none": "first", "clause {N} when N > Max": "second", "clause _": "third"},
		want:  map[string]string{"all-p-uses": "P.P.first* P.P.second* P.P.third N.N.second* Max.Max.second* Max.Max.third"},
	},
	{
		// Rows alone cannot tell which definition was tested. The atom a cannot take the clause b.
		name: "a test of two definitions",
		code: `f(A, B) ->
			case A of 1 -> X = a;
			          2 -> X = {B} end,
			case X of b -> 0; {1} -> 1; _ -> 2 end.`,
		calls: []string{"m:f(1, 0)", "m:f(2, 1)"},
		short: map[string]string{"X@3": "X1", "X@4": "X2", "clause 1": "1", "clause 2": "2", "clause b": "b", "clause {1}": "one", "clause _": "any"},
		want:  map[string]string{"all-p-uses": "A.A.1 A.A.2 X1.X.one* X1.X.any X2.X.b* X2.X.one X2.X.any*"},
	},
	{
		// A match tests the variables of its pattern, and only computes with its subject.
		name:  "a match",
		code:  `f(A, B, C) -> {A, _} = B, {C} = B, ok.`,
		calls: []string{"catch m:f(1, {1, 2}, 3)"},
		short: map[string]string{"the result": "ret"},
		want:  map[string]string{"all-p-uses": "A.A C.C*", "all-c-uses": "B.B B.B ok.ret*"},
	},
	{
		// A call ends a block, and has an edge of its own.
		name: "calls",
		code: `f(X) -> g(X), {X}.
			g(1) -> ok.`,
		calls: []string{"m:f(2)"},
		short: map[string]string{"entry of f(X)": "f", "entry of g(1)": "g", "context of f(X)": "fc", "context of g(1)": "gc", "clause g(1)": "row", "return": "R"},
		want: map[string]string{
			"all-blocks":    "f.g(X) {X}.R* g.R*",
			"all-decisions": "",
			"all-edges":     "f.fc fc.g(X) g(X).g g(X).{X}* {X}.R* g.gc gc.g(1) row* ok.R*",
		},
	},
	{
		// The value goes from X to the result by way of A or B, and then of C or D: one flow, and four chains.
		name: "chains",
		code: `f(X, P, Q) ->
			if P -> A = X, Y = A;
			   true -> B = X, Y = B end,
			if Q -> C = Y, Z = C;
			   true -> D = Y, Z = D end,
			-Z.`,
		calls: []string{"m:f(1, true, true)", "m:f(1, false, false)"},
		short: map[string]string{"the result": "ret"},
		want: map[string]string{"all-chains/a": `P.P Q.Q -Z.ret   X.X X.X   A.A X.A.A B.B X.B.B
			Y.Y Y.Y* Y.Y* Y.Y   A.Y.Y A.Y.Y* B.Y.Y* B.Y.Y   X.A.Y.Y X.A.Y.Y* X.B.Y.Y* X.B.Y.Y
			C.C Y.C.C Y.C.C* A.Y.C.C B.Y.C.C* X.A.Y.C.C X.B.Y.C.C*
			D.D Y.D.D* Y.D.D A.Y.D.D* B.Y.D.D X.A.Y.D.D* X.B.Y.D.D
			Z.Z C.Z.Z Y.C.Z.Z Y.C.Z.Z* A.Y.C.Z.Z B.Y.C.Z.Z* X.A.Y.C.Z.Z X.B.Y.C.Z.Z*
			Z.Z D.Z.Z Y.D.Z.Z* Y.D.Z.Z A.Y.D.Z.Z* B.Y.D.Z.Z X.A.Y.D.Z.Z* X.B.Y.D.Z.Z`},
	},
	{
		// The value goes V, W, V, W, V. From the first V the cycles are cut, while from W the chain keeps its V.
		name: "chains through recursion",
		code: `f(V, N) ->
			if N > 0 -> W = V, f(W, N - 1);
			   true -> -V end.`,
		calls: []string{"m:f(1, 2)"},
		short: map[string]string{"N - 1": "less", "the result": "ret"},
		want: map[string]string{"all-chains/a": `N.N N.N less.less less.N.N less.N.N -V.ret
			V.V V.V W.W V.W.W W.V.V W.V.V`},
	},
}

func (e example) write(r coverage.Requirement) string {
	var names []string
	for _, p := range r.Places {
		name, ok := e.short[fmt.Sprintf("%s@%d", p.Text, p.Line)]
		if !ok {
			name, ok = e.short[p.Text]
			if !ok {
				name = p.Text
			}
		}
		names = append(names, name)
	}
	if !r.Covered {
		return strings.Join(names, ".") + "*"
	}
	return strings.Join(names, ".")
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		c := covertest.Cover(t, covertest.Module(e.code), e.calls...)
		for name, want := range e.want {
			t.Run(e.name+"/"+name, func(t *testing.T) {
				var got []string
				for _, r := range covertest.Requirements(t, c, name) {
					got = append(got, e.write(r))
				}
				assert.ElementsMatch(t, strings.Fields(want), got)
			})
		}
	}
}

// The manual's examples each open with a comment that names some criteria.
func TestFaultsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/criteria.md")
	require.NoError(t, err)
	var shown []string
	for _, block := range regexp.MustCompile("(?s)```erlang\r?\n%% ([^:]*):(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		files := covertest.Module("%" + block[2])
		lines, both := covertest.Cover(t, files, "m:lines_test()"), covertest.Cover(t, files, "m:lines_test()", "m:asked_test()")
		assert.Equal(t, []store.Outcome{store.Passed, store.Failed}, []store.Outcome{both.Tests[0].Outcome, both.Tests[1].Outcome}, block[1])
		before, after := covertest.Summary(t, lines).Figures, covertest.Summary(t, both).Figures
		assert.Equal(t, before[coverage.Lines].Required, before[coverage.Lines].Covered, block[1])
		for name := range strings.SplitSeq(block[1], ", ") {
			assert.Greater(t, after[name].Covered, before[name].Covered, name)
			shown = append(shown, name)
		}
	}
	for _, c := range criteria.All {
		family, _, _ := strings.Cut(c.Name, "/a")
		assert.True(t, slices.Contains(shown, c.Name) || family == criteria.Chains, "the manual has no example for %s", c.Name)
	}
}
