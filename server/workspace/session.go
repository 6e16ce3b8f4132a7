package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"erlflow/analysis/ide"
	"erlflow/server/db"
	"erlflow/server/upload"
)

// The limits on sessions. To start one more ends the one that has rested longest.
const (
	MaxSessions     = 16
	maxBuffers      = 1000
	MaxSessionBytes = 64 << 20
)

// ErrSuperseded is why work is cancelled when an edit makes it stale.
var ErrSuperseded = errors.New("a later edit has superseded this request")

// A Session is one editor's unsaved buffers of one project. Edits only store
// text, and the first query after them analyzes it.
type Session struct {
	id, project string

	mu      sync.Mutex
	buffers map[string]string // replaced, and never changed
	version context.Context   // ends with the next edit
	expire  context.CancelCauseFunc

	lock    *semaphore.Weighted // a request can give up on it; it guards overlay
	overlay *Overlay
}

// An Overlay is a project as one editor has it at one moment. It is immutable, and safe for concurrent use.
type Overlay struct {
	*ide.Draft
	State   *State
	Mapping *ide.Mapping

	version context.Context
}

func newSession(id, project string) *Session {
	s := &Session{id: id, project: project, buffers: map[string]string{}, lock: semaphore.NewWeighted(1)}
	s.version, s.expire = context.WithCancelCause(context.Background())
	return s
}

// Put lays a buffer over a file.
func (s *Session) Put(path, text string) error {
	return s.edit(func(buffers map[string]string) { buffers[path] = text })
}

// Drop takes the buffer off a file.
func (s *Session) Drop(path string) error {
	return s.edit(func(buffers map[string]string) { delete(buffers, path) })
}

func (s *Session) edit(change func(map[string]string)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	buffers := maps.Clone(s.buffers)
	size := 0
	change(buffers)
	for _, text := range buffers {
		size += len(text)
	}
	if len(buffers) > maxBuffers || size > MaxSessionBytes {
		return fmt.Errorf("%w: a session may have %d buffers, with %d MiB in all", upload.ErrTooLarge, maxBuffers, MaxSessionBytes>>20)
	}
	if !maps.Equal(buffers, s.buffers) {
		s.expire(ErrSuperseded)
		s.buffers = buffers
		s.version, s.expire = context.WithCancelCause(context.Background())
	}
	return nil
}

// Ask runs a query on the session's overlay of a state. An edit cancels it, and it then fails with ErrSuperseded.
func (s *Session) Ask(ctx context.Context, state *State, query func(context.Context, *Overlay) error) error {
	s.mu.Lock()
	buffers, version := s.buffers, s.version
	s.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(version, cancel)()
	overlay, err := s.overlayOf(ctx, version, state, buffers)
	if err == nil {
		err = query(ctx, overlay)
	}
	if version.Err() != nil {
		return context.Cause(version)
	}
	return err
}

func (s *Session) overlayOf(ctx, version context.Context, state *State, buffers map[string]string) (*Overlay, error) {
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.lock.Release(1)
	var earlier *ide.Draft
	if s.overlay != nil {
		if s.overlay.State == state && s.overlay.version == version {
			return s.overlay, nil
		}
		earlier = s.overlay.Draft
	}
	draft, err := ide.NewDraft(ctx, state.Source, buffers, earlier)
	if err != nil {
		return nil, err
	}
	s.overlay = &Overlay{draft, state, draft.MapCoverage(state.Coverage), version}
	return s.overlay, nil
}

// Sessions is the sessions of a server. The zero value has none.
type Sessions struct {
	mu     sync.Mutex
	recent []*Session // the latest used first
}

// Start adds a session.
func (all *Sessions) Start(project, id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.front(newSession(id, project))
}

func (all *Sessions) front(s *Session) {
	all.recent = append([]*Session{s}, all.recent[:min(len(all.recent), MaxSessions-1)]...)
}

// Find returns a session, or db.ErrNotFound. The one whose ID is "" always exists: it is for queries with no buffers.
func (all *Sessions) Find(project, id string) (*Session, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.take(project, id)
	if s == nil && id != "" {
		return nil, fmt.Errorf("session %q: %w", id, db.ErrNotFound)
	} else if s == nil {
		s = newSession("", project)
	}
	all.front(s)
	return s, nil
}

// End removes a session, if it exists.
func (all *Sessions) End(project, id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.take(project, id)
}

func (all *Sessions) take(project, id string) *Session {
	i := slices.IndexFunc(all.recent, func(s *Session) bool { return s.project == project && s.id == id })
	if i < 0 {
		return nil
	}
	s := all.recent[i]
	all.recent = slices.Delete(all.recent, i, i+1)
	return s
}

// Forget frees the overlays that no query is making. The buffers stay.
func (all *Sessions) Forget() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, s := range all.recent {
		if s.lock.TryAcquire(1) {
			s.overlay = nil
			s.lock.Release(1)
		}
	}
}
