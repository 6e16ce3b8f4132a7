package cfa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/internal/doctest"
)

func TestTheExampleInTheDocumentation(t *testing.T) {
	program, table := doctest.Example(t, "doc.go")
	edges := solve(t, build(t, "m.erl", program))
	var got []string
	for edge := range edges.All() {
		from, to := lineOf(edges.Program, edge.From), lineOf(edges.Program, edge.To)
		why := strings.Join(edges.Why(edge.From).Names(), " ")
		got = append(got, strings.TrimSpace(fmt.Sprintln(from.number, to.number, edge.Via, why)))
		if from.number == 5 {
			assert.Equal(t, []bool{false, true}, []bool{edge.Rows.Has(0), edge.Rows.Has(1)}, "only the second row can match")
		}
	}
	assert.Equal(t, table, got)
}
