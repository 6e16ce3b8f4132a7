// Package db keeps the server's projects and finished runs in SQLite.
//
// Every change is one transaction, so a kill loses at most the change in hand,
// and several servers can share a file. A change to a project's files or runs
// raises its revision, which is how a server learns that its copy is old.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"
	_ "modernc.org/sqlite" // the driver
)

// ErrNotFound reports that there is no such project or run.
var ErrNotFound = errors.New("not found")

// migrations[i] takes the schema from version i to the next.
var migrations = []string{`
	CREATE TABLE projects (
		id       TEXT PRIMARY KEY,
		name     TEXT NOT NULL,
		on_disk  INTEGER NOT NULL,
		revision INTEGER NOT NULL,
		created  INTEGER NOT NULL
	) STRICT;
	CREATE TABLE files (
		project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
		path    TEXT NOT NULL,
		content BLOB NOT NULL,
		PRIMARY KEY (project, path)
	) STRICT;
	CREATE TABLE runs (
		project  TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
		id       TEXT NOT NULL,
		entry    BLOB NOT NULL,
		coverage BLOB,
		report   BLOB NOT NULL,
		PRIMARY KEY (project, id)
	) STRICT;`,
}

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	sql *sql.DB
	// lock queues this process's changes. SQLite's own waiting is unfair, and gives up.
	lock *semaphore.Weighted
}

// connections bounds the pool, as each has a cache of its own.
const connections = 8

// Open opens the database in a file, which it makes, for its owner alone, if there is none.
func Open(ctx context.Context, path string) (*DB, error) {
	d, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot use the database %s: %w", path, err)
	}
	return d, nil
}

func open(ctx context.Context, path string) (*DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	const settings = "?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=foreign_keys(1)"
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+settings)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	d := &DB{pool, semaphore.NewWeighted(1)}
	if err := d.change(ctx, func(tx *sql.Tx) error { return migrate(ctx, tx) }); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return d, nil
}

func migrate(ctx context.Context, tx *sql.Tx) error {
	var version int
	if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version < 0 || version > len(migrations) {
		return fmt.Errorf("its schema has version %d, and this erlflow knows versions up to %d", version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", migrations[version], version+1)); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the database.
func (d *DB) Close() error { return d.sql.Close() }

func (d *DB) change(ctx context.Context, do func(*sql.Tx) error) error {
	if err := d.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer d.lock.Release(1)
	tx, err := d.sql.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a panic too; after the commit it does nothing
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// revise makes a change to a project, and raises its revision.
func (d *DB) revise(ctx context.Context, project string, do func(*sql.Tx) error) error {
	return d.change(ctx, func(tx *sql.Tx) error {
		if err := affected(tx.ExecContext(ctx, "UPDATE projects SET revision = revision + 1 WHERE id = ?", project)); err != nil {
			return err
		}
		return do(tx)
	})
}

// affected returns ErrNotFound for a statement that changed no row.
func affected(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return ErrNotFound
	}
	return nil
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// list runs a query, and scans each row into the fields that into picks from a T.
func list[T any](ctx context.Context, q querier, into func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(into(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func first[T any](all []T, err error) (one T, _ error) {
	switch {
	case err != nil:
		return one, err
	case len(all) == 0:
		return one, ErrNotFound
	}
	return all[0], nil
}
