package entity_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/entity"
	"erlflow/analysis/store"
	"erlflow/erlparse"
	"erlflow/flowgraph"
)

const module = `-module('a: b').
-export(['it\'s 1:'/1]).
-define(TWICE(X), {g(X), g(X), fun(Y) -> Y end, fun(Y) -> Y end}).
-ifdef(TEST).
first(A) -> [B || B <- A].
-endif.
'it\'s 1:'(X) -> case X of 0 -> ?TWICE(X); _ -> X end.
g(Z) -> Z.
`

func build(t *testing.T, defines map[string]string) *flowgraph.Module {
	tree, faults := erlparse.Parse("a: b.erl", erlparse.Options{Defines: defines, Files: erlparse.MemoryLoader(map[string]string{"a: b.erl": module})})
	require.Empty(t, faults)
	m, faults := flowgraph.Build(tree, nil)
	require.Empty(t, faults)
	return m
}

func TestNamesAreDistinctAndHoldInAnotherBuild(t *testing.T) {
	plain, tested := build(t, nil), build(t, map[string]string{"TEST": ""})
	here, there := entity.NewIndex(plain), entity.NewIndex(tested)
	seen := map[store.Entity]bool{}
	for kind, size := range map[entity.Kind]int{entity.Def: len(plain.Vars), entity.Use: len(plain.Uses), entity.Node: len(plain.Nodes), entity.Row: len(plain.Clauses)} {
		for id := int32(1); int(id) < size; id++ {
			r := entity.Ref{Kind: kind, ID: id}
			node, _ := r.Locate(plain)
			if node == 0 { // a merge
				continue
			}
			name := here.Name(r)
			assert.False(t, seen[name], name)
			seen[name] = true
			assert.Equal(t, entity.Prefix(plain.Name), entity.ModuleOf(name))

			twin, found := there.Find(name)
			require.True(t, found, name)
			twinNode, _ := twin.Locate(tested)
			assert.NotEqual(t, r, twin)
			assert.Equal(t, plain.FormatNode(node), tested.FormatNode(twinNode))
		}
	}
	assert.True(t, seen["'a: b':g/1 8:3-8:4 def Z"])
	_, found := here.Find("'a: b':first/1 5:7-5:8 def A")
	assert.False(t, found)
}
