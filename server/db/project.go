package db

import (
	"context"
	"database/sql"
	"maps"
	"time"
)

// A Project is a set of uploaded files, or stands for a project on disk so that it can have runs.
type Project struct {
	ID, Name string
	OnDisk   bool
	Revision int64
	Created  int64 // in seconds since 1970
}

const selectProjects = "SELECT id, name, on_disk, revision, created FROM projects "

func projectFields(p *Project) []any {
	return []any{&p.ID, &p.Name, &p.OnDisk, &p.Revision, &p.Created}
}

// Projects returns all projects, the newest first.
func (d *DB) Projects(ctx context.Context) ([]Project, error) {
	return list(ctx, d.sql, projectFields, selectProjects+"ORDER BY rowid DESC")
}

// Project returns one project.
func (d *DB) Project(ctx context.Context, id string) (Project, error) {
	return first(list(ctx, d.sql, projectFields, selectProjects+"WHERE id = ?", id))
}

// AddProject stores a project, unless there is one with that ID. One without files is on disk.
func (d *DB) AddProject(ctx context.Context, id, name string, files map[string]string) error {
	return d.change(ctx, func(tx *sql.Tx) error {
		// Revisions start at the time, so that a project that is made again repeats none.
		now := time.Now()
		result, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO projects VALUES (?, ?, ?, ?, ?)", id, name, files == nil, now.UnixMilli(), now.Unix())
		if err != nil {
			return err
		}
		if n, _ := result.RowsAffected(); n == 0 {
			return nil
		}
		return writeFiles(ctx, tx, id, nil, files)
	})
}

// DeleteProject deletes a project with its files and runs.
func (d *DB) DeleteProject(ctx context.Context, id string) error {
	return d.change(ctx, func(tx *sql.Tx) error {
		return affected(tx.ExecContext(ctx, "DELETE FROM projects WHERE id = ?", id))
	})
}

// Files returns a project's files by path.
func (d *DB) Files(ctx context.Context, project string) (map[string]string, error) {
	return readFiles(ctx, d.sql, project)
}

// EditFiles lets edit change a project's files, and stores the result unless it fails.
func (d *DB) EditFiles(ctx context.Context, project string, edit func(files map[string]string) error) error {
	return d.revise(ctx, project, func(tx *sql.Tx) error {
		before, err := readFiles(ctx, tx, project)
		if err != nil {
			return err
		}
		after := maps.Clone(before)
		if err := edit(after); err != nil {
			return err
		}
		return writeFiles(ctx, tx, project, before, after)
	})
}

func readFiles(ctx context.Context, q querier, project string) (map[string]string, error) {
	rows, err := list(ctx, q, func(f *[2]string) []any { return []any{&f[0], &f[1]} }, "SELECT path, content FROM files WHERE project = ?", project)
	files := make(map[string]string, len(rows))
	for _, f := range rows {
		files[f[0]] = f[1]
	}
	return files, err
}

func writeFiles(ctx context.Context, tx *sql.Tx, project string, before, after map[string]string) error {
	for path := range before {
		if _, kept := after[path]; !kept {
			if _, err := tx.ExecContext(ctx, "DELETE FROM files WHERE project = ? AND path = ?", project, path); err != nil {
				return err
			}
		}
	}
	for path, content := range after {
		if old, had := before[path]; !had || old != content {
			if _, err := tx.ExecContext(ctx, "REPLACE INTO files VALUES (?, ?, CAST(? AS BLOB))", project, path, content); err != nil {
				return err
			}
		}
	}
	return nil
}
