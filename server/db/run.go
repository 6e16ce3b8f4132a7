package db

import (
	"context"
	"database/sql"
)

// keptRuns is the most runs that a project has. A further one displaces the oldest.
const keptRuns = 200

// A Run is a finished run. The database reads none of its parts.
type Run struct {
	ID       string
	Entry    []byte // the little that a listing needs
	Report   []byte
	Coverage []byte // nil if it has none
}

// AddRun stores a run.
func (d *DB) AddRun(ctx context.Context, project string, run Run) error {
	return d.revise(ctx, project, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "INSERT INTO runs VALUES (?, ?, ?, ?, ?)", project, run.ID, run.Entry, run.Coverage, run.Report); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx,
			"DELETE FROM runs WHERE rowid IN (SELECT rowid FROM runs WHERE project = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)", project, keptRuns)
		return err
	})
}

// DeleteRun deletes a run, and so its coverage.
func (d *DB) DeleteRun(ctx context.Context, project, id string) error {
	return d.revise(ctx, project, func(tx *sql.Tx) error {
		return affected(tx.ExecContext(ctx, "DELETE FROM runs WHERE project = ? AND id = ?", project, id))
	})
}

func blob(b *[]byte) []any { return []any{b} }

// Entries returns the entries of a project's runs, the newest first.
func (d *DB) Entries(ctx context.Context, project string) ([][]byte, error) {
	return list(ctx, d.sql, blob, "SELECT entry FROM runs WHERE project = ? ORDER BY rowid DESC", project)
}

// Report returns the report of one run.
func (d *DB) Report(ctx context.Context, project, id string) ([]byte, error) {
	return first(list(ctx, d.sql, blob, "SELECT report FROM runs WHERE project = ? AND id = ?", project, id))
}

// Coverage returns the coverage of those runs of a project that have any.
func (d *DB) Coverage(ctx context.Context, project string) ([][]byte, error) {
	return list(ctx, d.sql, blob, "SELECT coverage FROM runs WHERE project = ? AND length(coverage) > 0", project)
}
