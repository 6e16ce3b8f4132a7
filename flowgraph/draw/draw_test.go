package draw_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"erlflow/analysis/coverage"
	"erlflow/analysis/ide"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph/draw"
	"erlflow/flowgraph/draw/layout"
	"erlflow/internal/erltest"
	"erlflow/internal/golden"
	"erlflow/server/servertest"
)

var engine = layout.NewEngine(servertest.CacheDir)

// A module is a module with its computed edges.
type module struct {
	*snapshot.Unit
	draw func(draw.Options) *draw.View
}

func load(t *testing.T, name, text string) module {
	t.Helper()
	p, err := project.FromFiles(map[string]string{name + ".erl": text}, project.Config{Selection: project.Selection{Generated: true}})
	require.NoError(t, err)
	s, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)
	u := s.Units(snapshot.AllScope)[0]
	c, err := coverage.Join(t.Context(), s, nil, snapshot.AllScope)
	require.NoError(t, err)
	return module{u, func(options draw.Options) *draw.View {
		view, err := ide.View(t.Context(), c, u, options)
		require.NoError(t, err)
		return view
	}}
}

func loadFile(t *testing.T, path string) module {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return load(t, strings.TrimSuffix(filepath.Base(path), ".erl"), string(text))
}

func (m module) view(name string, arity int, options draw.Options) *draw.View {
	options.Expanded = []cfa.Func{{ID: m.Program.Modules[0].Lookup(name, arity)}}
	return m.draw(options)
}

// A picture is what an SVG holds.
type picture struct {
	ids, texts []string
	edges      int
}

func render(t *testing.T, v *draw.View) (p picture) {
	t.Helper()
	svg, err := v.SVG(t.Context(), engine)
	require.NoError(t, err)
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return p
		}
		require.NoError(t, err)
		element, _ := token.(xml.StartElement)
		if element.Name.Local == "title" {
			var title string
			require.NoError(t, decoder.DecodeElement(&title, &element))
			p.texts = append(p.texts, title)
		}
		require.NotEqual(t, "script", element.Name.Local)
		for _, attribute := range element.Attr {
			switch attribute.Name.Local {
			case "data-id":
				p.ids = append(p.ids, attribute.Value)
			case "data-edge":
				p.edges++
			}
		}
	}
}

func idsOf(v *draw.View) (ids []string) {
	for _, n := range v.Nodes {
		ids = append(ids, n.ID)
		for _, row := range n.Rows {
			ids = append(ids, row.ID)
		}
	}
	return ids
}

func TestFigure2(t *testing.T) {
	m := loadFile(t, "testdata/paper.erl")
	golden.Equal(t, "testdata/fac.dot", string(m.view("fac", 1, draw.Options{Named: true}).DOT()))

	v := m.view("safe", 1, draw.Options{})
	var text strings.Builder
	for _, n := range v.Nodes {
		fmt.Fprintf(&text, "%s (%s) %s\n", n.ID, n.Kind, n.Label)
		for _, row := range n.Rows {
			fmt.Fprintf(&text, "  %s %s\n", row.ID, row.Label)
		}
	}
	for _, e := range v.Edges {
		fmt.Fprintf(&text, "%s: %s -> %s\n", e.Kind, e.From, e.To)
	}
	golden.Equal(t, "testdata/safe.txt", text.String())
	p := render(t, v)
	assert.Subset(t, p.ids, idsOf(v))
	assert.Len(t, v.Edges, p.edges)
}

func TestIDsOutlastEditsElsewhere(t *testing.T) {
	const f = "f(X) -> case X of 1 -> fun() -> X end; _ -> no end.\n"
	before := load(t, "m", "-module(m).\n"+f).view("f", 1, draw.Options{})
	after := load(t, "m", "-module(m).\ng(Y) -> fun() -> Y + 1 end.\n"+f).view("f", 1, draw.Options{})
	assert.Equal(t, idsOf(before), idsOf(after))
	assert.Equal(t, before.Edges, after.Edges)
}

func TestRowsQuoteTheirSource(t *testing.T) {
	v := load(t, "m", `-module(m).
-define(OK, ok).
-define(TEST(X), case X of 1 -> one end).
f("GET" ++ Path, % a comment -> with an arrow
  ?OK) when (length(Path) > 1) -> ?TEST(Path);
f((A), _) -> receive {"->", _} -> A after 5 -> A end.
`).view("f", 2, draw.Options{})
	var labels []string
	for _, n := range v.Nodes {
		for _, row := range n.Rows {
			labels = append(labels, row.Label)
		}
	}
	assert.Equal(t, []string{`"GET" ++ Path, ?OK when (length(Path) > 1)`, "(A), _", "1", `{"->", _}`, "after 5"}, labels)
}

func TestSourceStaysText(t *testing.T) {
	const name = `</text><script>&"\\N`
	labels := []string{`<<X:8>>`, `{"</td>\N&amp;", X}`, "{'日本語" + strings.Repeat("語", 60) + "', X}"}
	v := load(t, "m", "-module(m).\n'"+name+"'(X) -> "+strings.Join(labels, ", ")+", {\"\x01\", X}.\n").view(`</text><script>&"\N`, 1, draw.Options{})
	p := render(t, v)
	assert.Subset(t, p.texts, labels)
	assert.Subset(t, p.ids, idsOf(v))
	assert.Contains(t, string(v.DOT()), "&lt;&lt;X:8&gt;&gt;")
	assert.NotContains(t, string(v.DOT()), `\`)
}

func TestLargeFunctionsFoldAndUnfold(t *testing.T) {
	var text strings.Builder
	text.WriteString("-module(m).\n")
	for i := range 500 {
		fmt.Fprintf(&text, "f(%d, X) -> {X, %d};\n", i, i)
	}
	text.WriteString("f(_, X) -> " + strings.Repeat("put(key, X), ", 1000) + "done.\n")
	m := load(t, "m", text.String())

	folded := m.view("f", 2, draw.Options{Limits: draw.Readable})
	rows := folded.Nodes[2].Rows
	require.Len(t, rows, draw.Readable.Rows+1)
	more := rows[len(rows)-1]
	assert.Equal(t, "489 more clauses", more.Label)
	opened := m.view("f", 2, draw.Options{Limits: draw.Readable, Reveal: []string{more.ID}})
	assert.Len(t, opened.Nodes[2].Rows, 2*draw.Readable.Rows+1)

	const deep = "m:f/2#1200"
	focused := m.view("f", 2, draw.Options{Limits: draw.Readable, Reveal: []string{deep}})
	assert.Subset(t, render(t, focused).ids, []string{deep, "m:f/2#3.501"})
	assert.Less(t, len(focused.Nodes), 2*draw.Readable.Function)
}

// Whatever the limits, a view is closed under its edges, shows what it is asked to, and accounts for what it hides.
func TestFoldingLosesNothing(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	m := loadFile(t, filepath.Join(erltest.Text(t, erltest.Eval(t, "code:lib_dir(stdlib)", 0)), "src", "erl_eval.erl"))
	g := m.Program.Modules[0]
	var functions []cfa.Func
	for id, f := range g.Functions() {
		if f.Nodes.Len() > 20 {
			functions = append(functions, cfa.Func{ID: id})
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.SampledFrom(functions).Draw(t, "function")
		options := draw.Options{Expanded: []cfa.Func{f}}
		whole := m.draw(options)
		inside := slices.DeleteFunc(slices.Clone(whole.Nodes), func(n draw.Node) bool { return n.Frame == "" })
		require.Len(t, inside, g.Funcs[f.ID].Nodes.Len())

		small := rapid.IntRange(1, 30)
		options.Limits = draw.Limits{Function: small.Draw(t, "nodes"), Rows: small.Draw(t, "rows"), Links: small.Draw(t, "links"), Fan: 2}
		options.Reveal = rapid.SliceOfN(rapid.SampledFrom(idsOf(&draw.View{Nodes: inside})), 0, 5).Draw(t, "reveal")
		v := m.draw(options)
		ids := idsOf(v)
		accounted := 0
		rowsFolded := false
		require.Subset(t, ids, options.Reveal)
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(ids))
		for _, e := range v.Edges {
			require.Subset(t, ids, []string{e.From, e.To})
		}
		for _, n := range v.Nodes {
			if n.Frame != "" {
				accounted += max(n.Hidden, 1)
			}
			rowsFolded = rowsFolded || slices.ContainsFunc(n.Rows, func(row draw.Row) bool { return row.Hidden > 0 })
		}
		require.True(t, accounted == len(inside) || rowsFolded && accounted < len(inside), "%d of %d nodes", accounted, len(inside))
	})

	slices.SortFunc(functions, func(a, b cfa.Func) int { return g.Funcs[b.ID].Nodes.Len() - g.Funcs[a.ID].Nodes.Len() })
	for _, options := range []draw.Options{{Expanded: functions[:1]}, {Expanded: functions}, {Folded: functions}} {
		options.Limits = draw.Readable
		v := m.draw(options)
		assert.Len(t, v.Edges, render(t, v).edges)
	}
}
