package db

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fresh(t *testing.T) (d *DB, path string) {
	path = filepath.Join(t.TempDir(), "server.db")
	d, err := Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { d.Close() })
	return d, path
}

func TestOtherFilesAreRefusedAndKept(t *testing.T) {
	d, path := fresh(t)
	_, err := d.sql.ExecContext(t.Context(), "PRAGMA user_version = 99")
	require.NoError(t, err)
	_, err = Open(t.Context(), path)
	require.ErrorContains(t, err, "version 99")

	notes := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.WriteFile(notes, []byte("these are somebody's notes"), 0o600))
	_, err = Open(t.Context(), notes)
	require.ErrorContains(t, err, "not a database")
	text, err := os.ReadFile(notes)
	require.NoError(t, err)
	assert.Equal(t, "these are somebody's notes", string(text))
}

func TestFilesKeepTheirBytesThroughAFailedEdit(t *testing.T) {
	d, _ := fresh(t)
	files := map[string]string{"'; --.erl": "\xe9\x00\r\n", "empty.erl": ""}
	require.NoError(t, d.AddProject(t.Context(), "p", "name", files))
	require.Error(t, d.EditFiles(t.Context(), "p", func(files map[string]string) error {
		clear(files)
		return errors.New("no")
	}))
	stored, err := d.Files(t.Context(), "p")
	require.NoError(t, err)
	assert.Equal(t, files, stored)
}

func TestOldRunsGoAndAllGoWithTheirProject(t *testing.T) {
	d, _ := fresh(t)
	require.NoError(t, d.AddProject(t.Context(), "p", "name", nil))
	for i := range keptRuns + 1 {
		require.NoError(t, d.AddRun(t.Context(), "p", Run{ID: fmt.Sprint(i), Entry: []byte("{}"), Report: []byte("{}")}))
	}
	_, err := d.Report(t.Context(), "p", "0")
	require.ErrorIs(t, err, ErrNotFound)
	_, err = d.Report(t.Context(), "p", "1")
	require.NoError(t, err)

	require.NoError(t, d.DeleteProject(t.Context(), "p"))
	reports, err := d.Entries(t.Context(), "p")
	require.NoError(t, err)
	assert.Empty(t, reports)
}
