package flowgraph_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/project"
	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/internal/golden"
)

func build(t *testing.T, path string, opts erlparse.Options) *flowgraph.Module {
	t.Helper()
	tree, diagnostics := erlparse.Parse(path, opts)
	require.Empty(t, slices.DeleteFunc(diagnostics, func(d source.Diagnostic) bool { return d.Severity != source.Error }))
	m, diagnostics := flowgraph.Build(tree, func(f *ast.Function) bool { return f.Name == "outside" })
	require.Empty(t, diagnostics)
	require.NoError(t, m.Verify())
	return m
}

func lower(t *testing.T, functions string) *flowgraph.Module {
	t.Helper()
	return build(t, "m.erl", erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{"m.erl": "-module(m).\n" + functions})})
}

const fac = "fac(0) -> 1;\nfac(N) -> N * fac(N-1).\n"

// Widera's example 3.
func TestFactorialInNamedDefinitionForm(t *testing.T) {
	m := lower(t, fac)
	assert.Equal(t, `fac(~Arg1~) ->
    case ~Arg1~ of
        0 ->
            ~Ret~ = 1;
        N ->
            ~Var1~ = N - 1,
            ~Var2~ = fac(~Var1~),
            ~Ret~ = N * ~Var2~
    end.
`, m.FormatFunc(m.Lookup("fac", 1)))
}

// The nodes and neighborhood edges of Widera's figure 2.
func TestFactorialGraph(t *testing.T) {
	m := lower(t, fac)
	var edges []string
	for id := range m.Funcs[m.Lookup("fac", 1)].Nodes.All() {
		for e := range m.Edges(id) {
			from := m.FormatNode(id)
			if e.Row != 0 {
				from += " " + m.FormatRow(e.Row)
			}
			edges = append(edges, from+"  =>  "+m.FormatNode(e.To))
		}
	}
	assert.Equal(t, []string{
		"import(~Arg1~)  =>  context()",
		"context()  =>  case ~Arg1~ of",
		"case ~Arg1~ of 0  =>  ~Ret~ = 1",
		"case ~Arg1~ of N  =>  ~Var1~ = N - 1",
		"~Ret~ = 1  =>  return(~Ret~)",
		"~Var1~ = N - 1  =>  ~Var2~ = fac(~Var1~)",
		"~Var2~ = fac(~Var1~)  =>  ~Ret~ = N * ~Var2~",
		"~Ret~ = N * ~Var2~  =>  return(~Ret~)",
	}, edges)
}

func TestPairs(t *testing.T) {
	m := lower(t, `f(C) ->
    case C of a -> X = 1;
              b -> X = 2;
              _ -> X = throw(c) end,
    g(X),
    g(X).
g(_) -> ok.
outside(Y) -> Y.
`)
	var pairs []string
	for def, use := range m.Pairs() {
		if name := m.VarName(def); name != "~Ret~" {
			pairs = append(pairs, fmt.Sprint(name, " ", m.Files.Position(m.Vars[def].Span.Start).Line, " ", m.Files.Position(m.Uses[use].Span.Start).Line))
		}
	}
	assert.Equal(t, []string{"C 2 3", "X 3 6", "X 4 6", "X 3 7", "X 4 7"}, pairs)

	all, nonTrivial := m.CountPairs()
	assert.Equal(t, 6, all, "g/1 returns a value too")
	assert.Equal(t, 4, nonTrivial, "those of X, by Widera's definition 3")
}

func TestConstructs(t *testing.T) {
	m := build(t, "testdata/constructs.erl", erlparse.Options{})
	var text strings.Builder
	for id := range m.Functions() {
		text.WriteString(m.FormatFunc(id) + "\n")
	}
	golden.Equal(t, "testdata/constructs.golden", text.String())
}

func TestVerifyFindsABrokenEdge(t *testing.T) {
	m := lower(t, fac)
	m.Nodes[m.Funcs[1].Context].Next = m.Funcs[1].Import
	assert.ErrorContains(t, m.Verify(), "an edge leads backwards")
}

// Every graph of the language cases and of the installed OTP is sound, and its text form shows each node that has a line.
func TestRealCode(t *testing.T) {
	root, err := exec.Command("erl", "-noshell", "-eval", "io:put_chars(code:root_dir()), halt().").Output()
	require.NoError(t, err)
	for path, release := range map[string]int{filepath.Join("..", "testdata", "language"): erlparse.NewestRelease, string(root): 0} {
		p, err := project.Open([]string{path}, project.Config{Release: release})
		require.NoError(t, err)
		faults, err := project.Each(t.Context(), p.Modules, func(_ int, file *project.Module) []source.Diagnostic {
			tree, _ := file.Parse()
			if tree == nil {
				return nil
			}
			m, _ := flowgraph.Build(tree, nil)
			if err := m.Verify(); err != nil {
				return []source.Diagnostic{project.FileDiagnostic(file.Path, source.Error, err.Error())}
			}
			for id := range m.Functions() {
				assert.Empty(t, unlisted(m, id), "%v", m.MFA(id))
			}
			return nil
		})
		require.NoError(t, err)
		assert.Empty(t, faults)
	}
}

func unlisted(m *flowgraph.Module, f flowgraph.FuncID) (nodes []string) {
	times := map[flowgraph.NodeID]int{}
	for _, line := range m.Lines(f) {
		if line.Row == 0 {
			times[line.Node]++
		}
	}
	for id := range m.Funcs[f].Nodes.All() {
		implied := []flowgraph.Kind{flowgraph.Import, flowgraph.Context, flowgraph.Return, flowgraph.Iterate}
		if times[id] != 1 && !slices.Contains(implied, m.Nodes[id].Kind) {
			nodes = append(nodes, m.FormatNode(id))
		}
	}
	return nodes
}
