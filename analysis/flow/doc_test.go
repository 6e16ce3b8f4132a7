package flow_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/analysis/flow"
	"erlflow/internal/doctest"
)

// The table in the documentation leaves out the carriers of a route, and its lines.
var carriersAndLines = regexp.MustCompile(` \[.*?\]|@\d+`)

func TestTheExampleInTheDocumentation(t *testing.T) {
	program, table := doctest.Example(t, "doc.go")
	s := load(t, map[string]string{"m.erl": program})
	var got []string
	for f := range s.at(flow.Full).All() {
		if ends := s.describe(f); !strings.Contains(ends, "~") {
			witness := carriersAndLines.ReplaceAllString(s.route(s.Witness(f, flow.Full)), "")
			got = append(got, fmt.Sprintf("%s %v %s", ends, s.Levels(f), witness))
		}
	}
	assert.Equal(t, table, got)
}
