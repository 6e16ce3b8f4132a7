package cfa_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/cfa"
	"erlflow/flowgraph"
)

func TestAnEditThatMovesCodeKeepsTheEdges(t *testing.T) {
	const head = "-module(m).\n-export([f/0, a/0, b/0]).\na() -> 1.\nb() -> 2.\n"
	var cache cfa.Cache
	last := build(t, "m.erl", "-module(m).")
	for _, step := range []struct {
		text  string
		moved bool
	}{
		{head + "f() -> F = a, m:F().", false},
		{"% more\n" + head + "-spec f() -> 1.\nf() ->\n  F = a,\n  m:F().", true},
		{head + "f() -> F = b, m:F().", false},
		{head + "f() -> F = b, n:F().", false},
	} {
		program := build(t, "m.erl", step.text)
		assert.Equal(t, step.moved, flowgraph.SameCode(last.Modules[0], program.Modules[0]), step.text)
		edges, err := cache.Solve(t.Context(), program)
		require.NoError(t, err)
		assert.Same(t, program, edges.Program)
		assert.Equal(t, slices.Collect(solve(t, program).All()), slices.Collect(edges.All()), step.text)
		last = program
	}
}
