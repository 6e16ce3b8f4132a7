package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/analysis/wire"
	"erlflow/server/servertest"
)

func TestTestsAreRankedAndMinimized(t *testing.T) {
	s := start(t)
	id := s.Upload(map[string]string{"m.erl": "-module(m). -export([f/1]). f(a) -> 1; f(_) -> 2."}).ID
	s.Run(id, wire.RunRequest{Calls: []string{"m:f(a)", "m:f(b)", "m:f(c)"}})
	assert.Equal(t, 3, servertest.Get[wire.TestSet](s, id, "tests").Total)
	assert.Equal(t, 1, servertest.Get[wire.TestSet](s, id, "tests", "minimize", "true", "by", "functions").Total)
	set := servertest.Get[wire.TestSet](s, id, "tests", "minimize", "true", "by", "branches,functions")
	assert.Equal(t, [2]int{2, 3}, [2]int{set.Total, set.Met})
	s.Refuses(422, "no run has recorded", "GET", servertest.Path(id, "tests", "by", "all-du-paths"), nil)
}
