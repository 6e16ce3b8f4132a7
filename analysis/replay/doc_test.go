package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/flowgraph"
	"erlflow/internal/doctest"
)

func TestTheDocumentedExample(t *testing.T) {
	program, table := doctest.Example(t, "doc.go")
	path := filepath.Join(t.TempDir(), "m.erl")
	require.NoError(t, os.WriteFile(path, []byte(program), 0o600))
	s := load(t, path)
	m := s.graph
	var found []string
	for route := range s.embedded(t, "m:run()").Flows {
		def, used := route.Def.ID, m.Uses[route.Use.ID].Var
		if m.Vars[def].Kind == flowgraph.Named && m.Vars[used].Kind == flowgraph.Named {
			found = append(found, fmt.Sprintf("%s %s %v", m.VarName(used), m.VarName(def), route.Needs))
		}
	}
	assert.ElementsMatch(t, table, found)
}
