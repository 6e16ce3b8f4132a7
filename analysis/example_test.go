package analysis_test

import (
	"context"
	"fmt"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
)

const pick = `-module(pick).
-export([f/2]).
f(First, Second) ->
    X = case First of true -> one; false -> two end,
    case Second of true -> [X]; false -> {X} end.
`

// The two calls run every line and every branch, but neither puts the atom one in a tuple, or two in a list.
func Example() {
	ctx := context.Background()
	p := must(project.FromFiles(map[string]string{"pick.erl": pick}, project.Config{}))
	s := must(snapshot.Load(ctx, p))
	run := must(measure.Run(ctx, s, measure.Tests{Calls: []string{"pick:f(true, true)", "pick:f(false, false)"}}))
	c := must(coverage.Join(ctx, run.Snapshot, run.Data, snapshot.AppScope))
	for _, group := range must(c.Gaps(ctx, flow.Full, snapshot.Filter{})) {
		for _, gap := range group.Gaps {
			fmt.Println(gap.From.Text, "never reached", gap.To.Text, "at", gap.To)
		}
	}
	// Unordered output:
	// one never reached X at pick.erl:5:43
	// two never reached X at pick.erl:5:29
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
