package server

import (
	"context"
	"slices"

	"erlflow/analysis/snapshot"
	"erlflow/analysis/testset"
	"erlflow/analysis/wire"
	"erlflow/server/workspace"
)

func listTests(ctx context.Context, state *workspace.State, in struct {
	InProject
	Paging
	Unit     string   `query:"unit" doc:"Count only the requirements of this unit"`
	By       []string `query:"by" doc:"The levels and criteria that count; by default, all that have data"`
	Minimize bool     `query:"minimize" doc:"Only a small set with the same coverage, not all by what they add per second"`
}) (*wire.TestSet, error) {
	p, err := Narrowing{Unit: in.Unit}.part(state)
	if err != nil {
		return nil, err
	}
	met, err := testset.Met(ctx, state.Within(p.unit), in.By, snapshot.Filter{})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, invalid(err)
	}
	matrix := testset.NewMatrix(state.Coverage.Tests, met, nil)
	pick := testset.Rank
	if in.Minimize {
		pick = testset.Minimize
	}
	picks := page(in.Paging, slices.Values(pick(matrix)), func(p testset.Pick) wire.Pick {
		return wire.Pick{Name: p.String(), Seconds: p.Duration.Seconds(), Added: p.Added, Total: p.Total}
	})
	return &wire.TestSet{Page: picks, Met: matrix.Met, Unowned: matrix.Unowned}, nil
}
