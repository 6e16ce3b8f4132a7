package criteria_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/internal/covertest"
)

// inclusions are the pairs of which the first criterion includes the second.
var inclusions = [][2]string{
	{"all-potential-du-paths", "all-potential-uses/du"},
	{"all-potential-du-paths", "cyex-potential-du-paths"},
	{"all-potential-du-paths", "all-du-paths"},
	{"cyex-potential-du-paths", "all-potential-uses"},
	{"cyex-potential-du-paths", "cyex-du-paths"},
	{"all-potential-uses/du", "all-potential-uses"},
	{"all-potential-uses", "cyex-potential-uses/du"},
	{"cyex-potential-uses/du", "all-potential-uses"},
	{"all-potential-uses", "all-uses"},
	{"all-potential-uses", "all-edges"},
	{"all-du-paths", "cyex-du-paths"},
	{"cyex-du-paths", "all-uses"},
	{"all-uses", "all-c-uses"},
	{"all-uses", "all-p-uses"},
	{"all-uses", "all-defs"},
	{"all-edges", "all-decisions"},
	{"all-edges", "all-blocks"},
	{"all-blocks", "all-nodes"},
	{"all-nodes", "all-blocks"},
}

// input makes every decision of a generated function at random, so that each of its paths is feasible.
const input = `-module(input).
-export([run/1, bit/1, bool/0, list/0, risk/0]).
run(Seed) -> put(seed, Seed), m:f(0).
draw(N) ->
    Next = (get(seed) * 6364136223846793005 + 1442695040888963407) band 16#ffffffffffffffff,
    put(seed, Next),
    ((Next bxor (Next bsr 29)) * 16#bf58476d1ce4e5b9 bsr 40) rem N.
bit(_) -> draw(2).
bool() -> draw(2) =:= 0.
list() -> [{0} || _ <- lists:seq(1, draw(3))].
risk() -> case draw(2) of 0 -> 0; 1 -> error(risk) end.
`

// A generator writes expressions whose value is 0 or 1, at random.
type generator struct {
	*rand.Rand
	choices, names int
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("V", g.names)
}

func (g *generator) expr(scope []string) string {
	if g.choices == 0 || g.IntN(5) == 0 {
		return fmt.Sprintf("input:bit([%s])", scope[g.IntN(len(scope))])
	}
	g.choices--
	v := g.name()
	inner := append(slices.Clone(scope), v)
	switch g.IntN(7) {
	case 0:
		return fmt.Sprintf("case %s of 0 -> %s; %s -> %s end", g.expr(scope), g.expr(scope), v, g.expr(inner))
	case 1:
		return fmt.Sprintf("begin case %s of 0 -> %s = %s; 1 -> %[2]s = %[4]s end, %s end", g.expr(scope), v, g.expr(scope), g.expr(scope), g.expr(inner))
	case 2:
		return fmt.Sprintf("begin %s = %s, if %[1]s > 0 -> %[3]s; true -> %s end end", v, g.expr(scope), g.expr(inner), g.expr(inner))
	case 3:
		return fmt.Sprintf("input:bit([%s || %s <- input:list()])", g.expr(inner), v)
	case 4:
		return fmt.Sprintf("input:bit([%s || %s <- input:list(), input:bool()])", g.expr(inner), v)
	case 5:
		return fmt.Sprintf("try %s = %s, input:risk(), input:bit(%[1]s) catch error:risk -> %[3]s end", v, g.expr(scope), g.expr(scope))
	default:
		return fmt.Sprintf("input:bit([%s, try %s after %s end])", g.expr(scope), g.expr(scope), g.expr(scope))
	}
}

// satisfying returns a random set of tests that meets the requirements, and of which none is spare.
func satisfying(random *rand.Rand, requirements []coverage.Requirement) map[uint32]bool {
	set := map[uint32]bool{}
	for _, i := range random.Perm(len(requirements)) {
		tests := requirements[i].Tally.Tests
		if !meets(set, requirements[i]) {
			set[tests[random.IntN(len(tests))]] = true
		}
	}
	for _, test := range slices.Sorted(maps.Keys(set)) {
		set[test] = false
		set[test] = !satisfies(set, requirements)
	}
	return set
}

func meets(set map[uint32]bool, r coverage.Requirement) bool {
	for test, in := range set {
		if _, found := slices.BinarySearch(r.Tally.Tests, test); in && found {
			return true
		}
	}
	return false
}

func satisfies(set map[uint32]bool, requirements []coverage.Requirement) bool {
	return !slices.ContainsFunc(requirements, func(r coverage.Requirement) bool { return !meets(set, r) })
}

func TestInclusions(t *testing.T) {
	var calls []string
	for seed := range 500 {
		calls = append(calls, fmt.Sprintf("input:run(%d)", seed))
	}
	strict := map[[2]string]bool{}
	for seed := range uint64(40) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), choices: 3}
		code := "f(V0) -> {" + g.expr([]string{"V0"}) + ", " + g.expr([]string{"V0"}) + "}."
		files := covertest.Module(code)
		files["test/input.erl"] = input
		c := covertest.Cover(t, files, calls...)
		listed := map[string][]coverage.Requirement{}
		for _, pair := range inclusions {
			for _, name := range pair {
				if listed[name] != nil {
					continue
				}
				listed[name] = covertest.Requirements(t, c, name)
				for _, r := range listed[name] {
					require.True(t, r.Covered, "%s demands %v, which no run met, of\n%s", name, r.Places, strings.ReplaceAll(code, "input:", ""))
				}
			}
			stronger, weaker := listed[pair[0]], listed[pair[1]]
			for range 5 {
				require.True(t, satisfies(satisfying(g.Rand, stronger), weaker), "%s without %s in\n%s", pair[0], pair[1], code)
				strict[pair] = strict[pair] || !satisfies(satisfying(g.Rand, weaker), stronger)
			}
		}
	}
	for _, pair := range inclusions {
		require.Equal(t, !slices.Contains(inclusions, [2]string{pair[1], pair[0]}), strict[pair], "whether %s strictly includes %s", pair[0], pair[1])
	}
}
