package wire

import (
	"time"

	"erlflow/analysis/store"
	"erlflow/analysis/testset"
)

// A Test is one test; see store.Test.
type Test struct {
	Framework string        `json:"framework"`
	Module    string        `json:"module,omitempty"`
	Name      string        `json:"name"`
	Outcome   store.Outcome `json:"outcome"`
	Duration  time.Duration `json:"nanoseconds"`
}

// TestOf converts a test.
func TestOf(t store.Test) Test { return Test{t.Framework, t.Module, t.Name, t.Outcome, t.Duration} }

// A SelectedTest is a test that a change can affect.
type SelectedTest struct {
	Test
	Why string `json:"why"`
}

// SelectedTestOf converts one.
func SelectedTestOf(t testset.Selected) SelectedTest { return SelectedTest{TestOf(t.Test), t.Why} }

// A ListedPick is a test in a sequence of tests; see testset.Pick.
type ListedPick struct {
	Test
	Added int `json:"added"`
	Total int `json:"total"`
}

// ListedPickOf converts one.
func ListedPickOf(p testset.Pick) ListedPick { return ListedPick{TestOf(p.Test), p.Added, p.Total} }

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
