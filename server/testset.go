package server

import (
	"context"
	"slices"

	"erlflow/analysis/snapshot"
	"erlflow/analysis/testset"
	"erlflow/server/workspace"
)

// A Pick is a test, with what it adds to the tests before it.
type Pick struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	Added   int     `json:"added" doc:"The requirements that it meets and no earlier test does"`
	Total   int     `json:"total" doc:"Those that it and the earlier tests meet"`
}

// A TestSet is a page of tests, in order.
type TestSet struct {
	Page[Pick]
	Met     int `json:"met" doc:"The requirements that some test meets"`
	Unowned int `json:"unowned" doc:"Those that were met only outside any test, as in a fixture; fewer tests may lose them"`
}

func listTests(ctx context.Context, state *workspace.State, in struct {
	InProject
	Paging
	Unit     string   `query:"unit" doc:"Count only the requirements of this unit"`
	By       []string `query:"by" doc:"The levels and criteria that count; by default, all that have data"`
	Minimize bool     `query:"minimize" doc:"Only a small set with the same coverage, not all by what they add per second"`
}) (*TestSet, error) {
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
	matrix, pick := testset.NewMatrix(state.Coverage.Tests, met, nil), testset.Rank
	if in.Minimize {
		pick = testset.Minimize
	}
	picks := page(in.Paging, slices.Values(pick(matrix)), func(p testset.Pick) Pick {
		return Pick{p.String(), p.Duration.Seconds(), p.Added, p.Total}
	})
	return &TestSet{picks, matrix.Met, matrix.Unowned}, nil
}
