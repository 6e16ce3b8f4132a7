package server_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/wire"
	"erlflow/flowgraph/draw"
	"erlflow/internal/golden"
	"erlflow/server"
	"erlflow/server/demo"
	"erlflow/server/servertest"
)

type object = map[string]any

func start(t testing.TB) *servertest.Server { return servertest.Start(t, server.Config{}) }

// at returns the entity at the first place where a file of the demo has some text.
func at(t *testing.T, s *servertest.Server, file, text string) wire.Entity {
	t.Helper()
	before, _, found := strings.Cut(demo.Files()[file], text)
	require.True(t, found, text)
	line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")
	return servertest.Get[wire.Entity](s, "demo", "site", "file", file, "line", fmt.Sprint(line), "column", fmt.Sprint(column))
}

func figure(summary wire.Summary, name string) coverage.Count {
	all := slices.Concat(summary.Levels, summary.Criteria)
	return coverage.Count(all[slices.IndexFunc(all, func(f wire.Figure) bool { return f.Name == name })].Count)
}

func TestAnalyze(t *testing.T) {
	s := start(t)
	request := object{"files": object{"m.erl": "-module(m).\n-export([f/1]).\nf(X) -> Y = X, Y.\ng() -> Z.\n"}}
	got := servertest.Ask[wire.Analysis](s, http.MethodPost, "/analyze", request)
	require.Len(t, got.Diagnostics, 1)
	assert.Equal(t, "m.erl:4:8: variable 'Z' is unbound", got.Diagnostics[0].String())
	// The variables are X, Y and the result, each with one use. Aliasing joins each to the later ones.
	assert.Equal(t, 3, got.Levels["pairs"].Flows)
	assert.Equal(t, 6, got.Levels["asrfm"].Flows)
	assert.Len(t, got.Levels, 6)

	request["levels"] = []string{"fa"}
	assert.Equal(t, map[string]wire.LevelCount{"af": {Flows: 6}}, servertest.Ask[wire.Analysis](s, http.MethodPost, "/analyze", request).Levels)
	assert.Equal(t, 1, servertest.Ask[wire.Page[wire.ProjectEntry]](s, http.MethodGet, "/projects", nil).Total, "it stores nothing")
}

func TestErrorsNameTheirCause(t *testing.T) {
	s := start(t)
	files := object{"m.erl": "-module(m)."}
	s.Refuses(422, "no Erlang modules", "POST", "/analyze", object{"files": object{"notes.txt": ""}})
	s.Refuses(422, "OTP 12 is not supported", "POST", "/analyze", object{"files": files, "otp": 12})
	s.Refuses(422, "no such level", "POST", "/analyze", object{"files": files, "levels": []string{"x"}})
	s.Refuses(422, "unexpected property", "POST", "/analyze", object{"flies": files})
	s.Refuses(404, `project \"none\"`, "GET", "/projects/none", nil)
	s.Refuses(404, "openapi.json", "GET", "/nothing", nil)
	s.Refuses(422, "letters of asrfm", "GET", "/projects/demo/summary?level=x", nil)
	s.Refuses(422, "cannot sort by", "GET", "/projects/demo/figures?sort=colour", nil)
	s.Refuses(404, "is not measured", "GET", "/projects/demo/summary?module=shop_tests", nil)
	s.Refuses(404, "no function", "GET", "/projects/demo/graph?function=cart:total/9", nil)
	s.Refuses(422, "give a function or a module", "GET", "/projects/demo/graph", nil)
	s.Refuses(422, "definition or a use", "GET", "/projects/demo/flows?into=cart:total/2", nil)
	s.Refuses(422, "from a definition to a use", "GET", "/projects/demo/flow?from=cart:total/2&to=cart:total/2", nil)
	for _, id := range []string{"x", "cart:total/2#0", "cart:total/2#999", "cart:total/2#1.1", "cart:total/2~d99999999999999999999"} {
		s.Refuses(404, "detail", "GET", servertest.Path("demo", "site", "id", id), nil)
	}
}

func TestDemoHasGapsThatLinesDoNotShow(t *testing.T) {
	s := start(t)
	runs := servertest.Get[wire.Page[wire.Run]](s, "demo", "runs")
	require.Equal(t, 1, runs.Total)
	assert.Equal(t, wire.Passed, runs.Items[0].State)

	summary := servertest.Get[wire.Summary](s, "demo", "summary", "criteria", "true")
	assert.Greater(t, figure(summary, "lines").Percent(), 95.0)
	assert.Less(t, figure(summary, "asrfm").Percent(), 90.0)
	assert.Positive(t, figure(summary, "all-du-paths").Covered)
	assert.Zero(t, summary.Unpredicted)
	assert.Equal(t, "asrfm", summary.Recommended["cart"])
	assert.NotEmpty(t, summary.Processes)

	var gaps []string
	for _, group := range servertest.Get[wire.Page[wire.GapGroup]](s, "demo", "gaps").Items {
		for _, gap := range group.Gaps {
			gaps = append(gaps, gap.From.Function+" "+gap.From.Text+" > "+gap.To.Function)
		}
	}
	assert.Subset(t, gaps, []string{
		"cart:shipping/2 Fee > cart:shipping/2",    // a guest's large order
		"cart:discount/2 Lower > cart:discount/2",  // two coupons
		"stock:serve/2 Left > stock:handle_cast/2", // a restock after one that served a client
	})
}

func TestListingsAddUpAndPage(t *testing.T) {
	s := start(t)
	total := figure(servertest.Get[wire.Summary](s, "demo", "summary", "level", "ar"), "ar")
	functions := servertest.Get[wire.Page[wire.Figures]](s, "demo", "figures", "of", "functions", "level", "ar")
	var sum coverage.Count
	for _, f := range functions.Items {
		count := coverage.Count(f.Counts["ar"])
		sum = sum.Plus(count)
		all := servertest.Get[wire.Flows](s, "demo", "flows", "function", f.Function, "level", "ar", "limit", "1000")
		require.Len(t, all.Items, count.Required, f.Function)
		paged := []wire.Flow{}
		for offset := 0; offset < all.Total; offset += 7 {
			paged = append(paged, servertest.Get[wire.Flows](s, "demo", "flows", "function", f.Function, "level", "ar", "limit", "7", "offset", fmt.Sprint(offset)).Items...)
		}
		assert.Equal(t, all.Items, paged)
		assert.Equal(t, count.Required-count.Covered, servertest.Get[wire.Flows](s, "demo", "flows", "function", f.Function, "level", "ar", "uncovered", "true").Total)
	}
	assert.Equal(t, total, sum)
	assert.True(t, slices.IsSortedFunc(functions.Items, func(a, b wire.Figures) int {
		return cmp.Compare(coverage.Count(a.Counts["ar"]).Percent(), coverage.Count(b.Counts["ar"]).Percent())
	}), "the worst come first")
}

func TestValueIsTracedByLevel(t *testing.T) {
	s := start(t)
	parcel := at(t, s, "src/courier.erl", "Parcel | Held")
	require.Equal(t, "use", parcel.Kind)
	origins := func(level string) (functions []string) {
		for _, f := range servertest.Get[wire.Flows](s, "demo", "flows", "into", parcel.ID, "level", level, "written", "true").Items {
			functions = append(functions, f.From.Function)
		}
		return functions
	}
	assert.Equal(t, []string{"courier:loop/1"}, origins("asrf"))
	assert.ElementsMatch(t, []string{"courier:loop/1", "courier:post/1", "checkout:dispatch/2", "checkout:order/4"}, origins("asm"))

	posted := at(t, s, "src/courier.erl", "Parcel) ->")
	flow := servertest.Get[wire.FlowDetail](s, "demo", "flow", "from", posted.ID, "to", parcel.ID)
	assert.True(t, flow.Covered)
	assert.Equal(t, []string{"asm"}, flow.Needs)
	assert.Contains(t, flow.Tests, "shop_tests:member_saves_test")
	assert.Equal(t, posted.ID, flow.Steps[0].At.ID)
	assert.Equal(t, parcel.ID, flow.Steps[len(flow.Steps)-1].At.ID)
	chains := servertest.Get[wire.Chains](s, "demo", "chains", "from", posted.ID, "to", parcel.ID)
	require.Equal(t, 1, chains.Total)
	assert.True(t, chains.Items[0].Covered)
	assert.Empty(t, servertest.Get[wire.FlowDetail](s, "demo", "flow", "from", posted.ID, "to", parcel.ID, "level", "as").Steps)
}

func TestEdges(t *testing.T) {
	s := start(t)
	targets := func(file, text string) (all []string) {
		for _, e := range servertest.Get[wire.Links](s, "demo", "edges", "site", at(t, s, file, text).ID).Items {
			all = append(all, e.Kind+" "+e.From.Function+" > "+e.To.Function)
		}
		return all
	}
	assert.Equal(t, slices.Repeat([]string{"call cart:discount/2 > coupon:rule/1"}, 2), targets("src/cart.erl", "Rule(Sum)"))
	assert.Equal(t, []string{"throw coupon:rule/1 > checkout:order/4"}, targets("src/coupon.erl", "throw({bad_coupon, {unknown"))
	assert.Equal(t, []string{"message courier:post/1 > courier:loop/1"}, targets("src/courier.erl", "! {parcel,"))

	kinds := func(params ...string) (all []draw.EdgeKind) {
		for _, e := range servertest.Get[wire.Graph](s, "demo", "graph", append(params, "function", "checkout:order/4")...).Edges {
			all = append(all, e.Kind)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	assert.Equal(t, []draw.EdgeKind{draw.Call, draw.Neighborhood, draw.Throw}, kinds())
	assert.Equal(t, []draw.EdgeKind{draw.Neighborhood, draw.Throw}, kinds("hide", "call"))
}

func TestEveryIDInAGraphNamesItsEntity(t *testing.T) {
	s := start(t)
	id := s.Upload(map[string]string{"odd m.erl": "-module('odd m').\n-export(['a/1#2,~d'/1]).\n'a/1#2,~d'(X) -> case X of 1 -> \"é\"; _ -> X end.\n"}).ID
	for project, function := range map[string]string{"demo": "checkout:dispatch/2", id: "'odd m':'a/1#2,~d'/1"} {
		graph := servertest.Get[wire.Graph](s, project, "graph", "function", function)
		require.NotEmpty(t, graph.Frames)
		for _, node := range slices.DeleteFunc(graph.Nodes, func(n draw.Node) bool { return n.Frame == "" }) {
			for _, part := range append(node.Rows, draw.Row{ID: node.ID, Label: node.Label}) {
				entity := servertest.Get[wire.Entity](s, project, "site", "id", part.ID)
				assert.Equal(t, []string{part.ID, part.Label}, []string{entity.ID, entity.Label})
				for _, v := range entity.Variables {
					assert.Equal(t, part.ID, servertest.Get[wire.Entity](s, project, "site", "id", v.ID).NodeID)
				}
			}
		}
	}
}

func TestTextKeepsItsEncoding(t *testing.T) {
	s := start(t)
	latin1 := []byte("%% coding: latin-1\r\n-module(m).\r\n-export([f/1]).\r\nf(X) -> {\"\xe9\", X}.\r\n")
	p := servertest.Ask[wire.Project](s, http.MethodPost, "/projects", wire.Upload{Encoded: map[string][]byte{"m.erl": latin1}})
	for range 2 { // the second time, after saving what was read
		source := servertest.Get[wire.Source](s, p.ID, "source", "file", "m.erl")
		require.True(t, source.CRLF)
		assert.Equal(t, wire.CodeLine{Text: `f(X) -> {"é", X}.`, Kinds: "  v      sss  v"}, source.Lines[3])
		assert.Equal(t, "use", servertest.Get[wire.Entity](s, p.ID, "site", "file", "m.erl", "line", "4", "column", "15").Kind)
		var text strings.Builder
		for _, line := range source.Lines {
			text.WriteString(line.Text + "\r\n")
		}
		servertest.Ask[object](s, http.MethodPatch, "/projects/"+p.ID, wire.Upload{Files: map[string]string{"m.erl": text.String()}})
	}
}

func TestMarks(t *testing.T) {
	s := start(t)
	timeout := servertest.Get[wire.Requirements](s, "demo", "requirements", "criterion", "all-decisions", "uncovered", "true")
	require.Equal(t, 1, timeout.Total)
	request := wire.NewMark{Criterion: "all-decisions", Entities: []string{timeout.Items[0].Entities[0].ID}}
	s.Refuses(422, "needs a reason", "POST", "/projects/demo/marks", request)
	request.Reason = "the courier always answers"
	mark := servertest.Ask[wire.Mark](s, http.MethodPost, "/projects/demo/marks", request)
	assert.Equal(t, coverage.MarkHolds, mark.Standing)
	decisions := func() coverage.Count {
		return figure(servertest.Get[wire.Summary](s, "demo", "summary", "criteria", "true"), "all-decisions")
	}
	assert.Equal(t, 1, decisions().Infeasible)

	servertest.Ask[object](s, http.MethodDelete, "/projects/demo/marks/"+mark.ID, nil)
	assert.Zero(t, decisions().Infeasible)
	s.Refuses(404, mark.ID, "DELETE", "/projects/demo/marks/"+mark.ID, nil)

	request.Criterion = "flow"
	s.Refuses(422, "no requirement", "POST", "/projects/demo/marks", request)
	assert.Zero(t, servertest.Get[wire.Page[wire.Mark]](s, "demo", "marks").Total)
}

// openAPI is the part of /openapi.json that the tests read.
type openAPI struct {
	Paths      map[string]map[string]any
	Components struct{ Schemas map[string]any }
}

func specOf(t *testing.T) (spec openAPI) {
	s := start(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/openapi.json", nil)
	require.NoError(t, err)
	_, text := s.Send(request)
	require.NoError(t, json.Unmarshal([]byte(text), &spec))
	return spec
}

// Generated clients name their types after the schemas, so to rename a Go type must not rename one.
func TestSchemasKeepTheirNames(t *testing.T) {
	golden.Equal(t, "testdata/schemas.txt", strings.Join(slices.Sorted(maps.Keys(specOf(t).Components.Schemas)), "\n")+"\n")
}

func TestEveryRouteIsDocumented(t *testing.T) {
	spec := specOf(t)
	require.Contains(t, spec.Paths, "/api/v1/analyze")

	manual, err := os.ReadFile("../docs/api.md")
	require.NoError(t, err)
	for path, methods := range spec.Paths {
		for method := range methods {
			short := strings.Replace(strings.TrimPrefix(path, "/api/v1"), "/projects/{project}/", "…/", 1)
			assert.Regexp(t, "`"+strings.ToUpper(method)+" "+regexp.QuoteMeta(short)+"[`?]", string(manual))
		}
	}
}
