package replay_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/flowgraph"
)

func TestTheDocumentedExample(t *testing.T) {
	doc, err := os.ReadFile("doc.go")
	require.NoError(t, err)
	s := load(t, "testdata/example.erl")
	m, sources := s.graph, map[string][]string{}
	for route := range s.embedded(t, "example:run()").Flows {
		def, used := route.Def.ID, m.Uses[route.Use.ID].Var
		if m.Vars[def].Kind == flowgraph.Named && m.Vars[used].Kind == flowgraph.Named {
			sources[m.VarName(used)] = append(sources[m.VarName(used)], fmt.Sprintf("%s needs %v", m.VarName(def), route.Needs))
		}
	}
	require.Len(t, sources, 3)
	for name, found := range sources {
		slices.Sort(found)
		assert.Contains(t, string(doc), fmt.Sprintf("use of %s: %s\n", name, strings.Join(found, ", ")))
	}
}
