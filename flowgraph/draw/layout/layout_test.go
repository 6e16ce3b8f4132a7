package layout

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/flowgraph/draw/layout/dormant"
)

func pair(width int) *Graph {
	return &Graph{
		Boxes:      []Box{{Width: width, Margin: 50, Cells: []int{20, 30}, Group: 1}, {Width: 60, Cells: []int{20}}},
		Connectors: []Connector{{From: Port{0, 1, Right}, To: Port{1, 0, Top}, Weight: 1}},
		Groups:     1,
	}
}

func TestPlace(t *testing.T) {
	dir := t.TempDir()
	engine := NewEngine(dir)
	p, err := engine.LayOut(t.Context(), pair(100))
	require.NoError(t, err)
	first := p.Boxes[0]
	second := p.Boxes[1]
	connector := p.Connectors[0]
	group := p.Groups[0]
	assert.Greater(t, second.Y, first.Y+50)
	assert.Equal(t, Point{first.X + 100, first.Y + 35}, connector[0])
	assert.Equal(t, Point{second.X + 30, second.Y}, connector[len(connector)-1])
	assert.True(t, group.Min.X < first.X && first.X+150 < group.Max.X && group.Min.Y < first.Y && first.Y+50 < group.Max.Y)

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	again, err := engine.LayOut(gone, pair(100))
	require.NoError(t, err)
	assert.Same(t, p, again)
	_, err = engine.LayOut(gone, pair(101))
	require.ErrorIs(t, err, context.Canceled)

	damaged := 0
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		damaged++
		return os.Truncate(path, 1000)
	}))
	require.Positive(t, damaged)
	_, err = engine.LayOut(t.Context(), pair(102))
	require.NoError(t, err, "a damaged cache is made again")
}

func TestGraphvizStartsOnlyInALayoutProcess(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	program := exec.CommandContext(t.Context(), self, "-test.run=^$")
	temp := t.TempDir()
	program.Env = append(os.Environ(), "GODEBUG=inittrace=1", "TMPDIR="+temp, dormant.Wake+"=")
	trace, err := program.CombinedOutput()
	require.NoError(t, err, "%s", trace)
	assert.Contains(t, string(trace), "init erlflow/flowgraph/draw/layout/dormant ")
	assert.NotContains(t, string(trace), "init github.com/goccy/go-graphviz/internal/wasm ")
	assert.NoDirExists(t, filepath.Join(temp, "go-graphviz"))
}
