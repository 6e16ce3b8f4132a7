package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
)

func TestServeLosesNothingToKills(t *testing.T) { killInMidWrite(t, 4) }

// BenchmarkServeKilled100Times is the same test at length.
func BenchmarkServeKilled100Times(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(float64(killInMidWrite(b, 100)), "acknowledged")
	}
}

// killInMidWrite kills a server while clients write to it, starts it again and
// checks what they were told, some number of times. It returns how many writes were acknowledged.
func killInMidWrite(t testing.TB, kills int) (acknowledged int) {
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	s := startServer(t, dir)
	writers := make([]writer, 4)
	for i := range writers {
		var p wire.Project
		require.NoError(t, s.ask(t.Context(), "POST /projects", edition(0), &p))
		writers[i].project = "/projects/" + p.ID
	}
	for range kills {
		var begun, ended sync.WaitGroup
		for i := range writers {
			begun.Add(1)
			ended.Go(func() {
				err := writers[i].write(t.Context(), s)
				for begun.Done(); err == nil; {
					err = writers[i].write(t.Context(), s)
				}
				assert.NotErrorAs(t, err, new(refusal), "only the kill may end a writer")
			})
		}
		begun.Wait()
		time.Sleep(time.Duration(random.Int64N(int64(50 * time.Millisecond))))
		require.NoError(t, s.Process.Kill())
		require.Error(t, s.Wait())
		ended.Wait()
		s = startServer(t, dir)
		for i := range writers {
			writers[i].check(t, s)
		}
	}
	s.interrupt(t)
	for _, w := range writers {
		acknowledged += w.writes
	}
	return acknowledged
}

const filesOfEdition = 4

// edition returns files that each start with a number. They span many pages of the database.
func edition(n int) wire.Upload {
	files := map[string]string{}
	for i := range filesOfEdition {
		files[fmt.Sprintf("m%d.erl", i)] = fmt.Sprintf("%%%d\n-module(m%d).\n-export([f/1]).\nf(X) -> X.\n%%%s\n", n, i, strings.Repeat(fmt.Sprint(n), 20_000))
	}
	return wire.Upload{Files: files}
}

// A writer remembers what a server has acknowledged.
type writer struct {
	project string // its path
	edition int
	writes  int

	// Since the last check:
	made, deleted, runs []string // by their paths
}

// write edits the writer's project, runs a call in it, makes two others and deletes one.
func (w *writer) write(ctx context.Context, s *served) error {
	ask := func(route string, body, answer any) error {
		err := s.ask(ctx, route, body, answer)
		if err == nil {
			w.writes++
		}
		return err
	}
	if err := ask("PATCH "+w.project, edition(w.edition+1), nil); err != nil {
		return err
	}
	w.edition++

	var run wire.Run
	if err := s.ask(ctx, "POST "+w.project+"/runs", wire.RunRequest{Calls: []string{"m0:f(1)"}}, &run); err != nil {
		return err
	}
	if err := ask("GET "+w.project+"/runs/"+run.ID+"?wait=120", nil, nil); err != nil {
		return err
	}
	w.runs = append(w.runs, w.project+"/runs/"+run.ID)

	var kept, dropped wire.Project
	if err := ask("POST /projects", edition(0), &kept); err != nil {
		return err
	}
	w.made = append(w.made, "/projects/"+kept.ID)
	if err := ask("POST /projects", edition(0), &dropped); err != nil {
		return err
	}
	if err := ask("DELETE /projects/"+dropped.ID, nil, nil); err != nil {
		return err
	}
	w.deleted = append(w.deleted, "/projects/"+dropped.ID)
	return nil
}

func (w *writer) check(t testing.TB, s *served) {
	found := readEdition(t, s, w.project)
	require.Contains(t, []int{w.edition, w.edition + 1}, found, "the last edit that was acknowledged, or the one in hand")
	for _, path := range w.made {
		require.Zero(t, readEdition(t, s, path))
	}
	for _, path := range w.runs {
		var run wire.Run
		require.NoError(t, s.ask(t.Context(), "GET "+path, nil, &run))
		require.Equal(t, wire.Passed, run.State)
	}
	for _, path := range w.deleted {
		refused, _ := errors.AsType[refusal](s.ask(t.Context(), "GET "+path, nil, nil))
		require.Equal(t, http.StatusNotFound, refused.status)
	}
	w.edition = found
	w.made = nil
	w.runs = nil
	w.deleted = nil
}

// readEdition returns the edition of a project, all of whose files must be of that one.
func readEdition(t testing.TB, s *served, project string) (n int) {
	files := map[string]string{}
	for name := range edition(0).Files {
		var source wire.Source
		require.NoError(t, s.ask(t.Context(), "GET "+project+"/source?file="+name, nil, &source))
		var lines []string
		for _, line := range source.Lines {
			lines = append(lines, line.Text)
		}
		files[name] = strings.Join(lines, "\n")
	}
	_, err := fmt.Sscanf(files["m0.erl"], "%%%d", &n)
	require.NoError(t, err)
	require.True(t, assert.ObjectsAreEqual(edition(n).Files, files), "%s is not wholly of edition %d", project, n)
	return n
}
