package cachefile_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/internal/cachefile"
)

func TestAnyDamageIsAMiss(t *testing.T) {
	path := filepath.Join(t.TempDir(), "entry")
	require.NoError(t, cachefile.Write(path, []byte("contents")))
	require.Equal(t, "contents", string(cachefile.Read(path)))
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			assert.Nil(t, cachefile.Read(path), "at byte %d", i)
		}
	}
	require.NoError(t, os.WriteFile(path+"2", whole, 0o600))
	assert.Nil(t, cachefile.Read(path+"2"), "under another name")
}

func TestObstaclesAreCleared(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "folder", "inner"), 0o700))
	for _, name := range []string{"file/entry", "folder"} {
		path := filepath.Join(dir, name)
		require.NoError(t, cachefile.Write(path, []byte(name)))
		assert.Equal(t, name, string(cachefile.Read(path)))
	}
}
