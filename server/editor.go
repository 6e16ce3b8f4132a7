package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"erlflow/analysis/entity"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/erlparse/source"
	"erlflow/server/workspace"
)

func (s *Server) editorRoutes(a api) {
	const sessions, editor = " /projects/{project}/sessions", "GET /projects/{project}/editor"
	handle(a, operation{id: "start-session", route: "POST" + sessions, summary: "Start a session, which holds an editor's unsaved buffers", status: http.StatusCreated, light: true}, s.startSession)
	register(a, operation{id: "end-session", route: "DELETE" + sessions + "/{session}", summary: "End a session", light: true}, s.endSession)
	register(a, operation{id: "put-buffer", route: "PUT" + sessions + "/{session}/buffer", summary: "Lay unsaved text over a file, and cancel the session's queries", light: true}, s.putBuffer)
	register(a, operation{id: "drop-buffer", route: "DELETE" + sessions + "/{session}/buffer", summary: "Go back to the saved file", light: true}, s.dropBuffer)
	a.OpenAPI().Paths[apiPrefix+"/projects/{project}/sessions/{session}/buffer"].Put.RequestBody.Required = false // a buffer may be empty

	ask(a, operation{id: "editor-diagnostics", route: editor + "/diagnostics", summary: "List the faults in a file"}, editorDiagnostics)
	ask(a, operation{id: "editor-origins", route: editor + "/origins", summary: "List where the value at a position comes from"}, origins)
	ask(a, operation{id: "editor-destinations", route: editor + "/destinations", summary: "List where the value at a position goes"}, destinations)
	ask(a, operation{id: "editor-edges", route: editor + "/edges", summary: "List the other ends of the call, send or throw at a position, or the reverse"}, editorEdges)
	ask(a, operation{id: "editor-marks", route: editor + "/marks", summary: "List the coverage marks and the gaps of a file"}, editorMarks)
	ask(a, operation{id: "editor-graph", route: editor + "/graph", summary: "Give the address of the graph of the function at a position"}, editorGraph)
}

func (s *Server) startSession(ctx context.Context, in *InProject) (wire.Session, error) {
	if _, err := s.workspace.Project(ctx, in.Project); err != nil {
		return wire.Session{}, err
	}
	id := newID()
	s.sessions.Start(in.Project, id)
	return wire.Session{ID: id}, nil
}

// InSession is the part of an input that names a session in its path.
type InSession struct {
	InProject
	Session string `path:"session" minLength:"1"`
}

func (s *Server) endSession(_ context.Context, in *InSession) (*nothing, error) {
	s.sessions.End(in.Project, in.Session)
	return nil, nil
}

// OneBuffer is the part of an input that names a buffer.
type OneBuffer struct {
	InSession
	File string `query:"file" required:"true" doc:"An absolute path, or one as the answers have it"`
}

// editBuffer applies an edit to the session of a buffer, with the path by which the project knows its file.
func (s *Server) editBuffer(ctx context.Context, in OneBuffer, edit func(*workspace.Session, string) error) (*nothing, error) {
	session, err := s.sessions.Find(in.Project, in.Session)
	if err != nil {
		return nil, err
	}
	state, err := s.current(ctx, in.Project)
	if err != nil {
		return nil, err
	}
	path := projectPath(state, in.File)
	if ext := filepath.Ext(path); ext != ".erl" && ext != ".hrl" && state.Reader(path) == nil {
		return nil, invalid(fmt.Errorf("%s is neither a module nor a header", in.File))
	}
	return nil, edit(session, path)
}

func (s *Server) putBuffer(ctx context.Context, in *struct {
	OneBuffer
	RawBody []byte `contentType:"text/plain" doc:"The whole text"`
}) (*nothing, error) {
	return s.editBuffer(ctx, in.OneBuffer, func(session *workspace.Session, path string) error {
		return session.Put(path, source.Encode(string(in.RawBody)))
	})
}

func (s *Server) dropBuffer(ctx context.Context, in *OneBuffer) (*nothing, error) {
	return s.editBuffer(ctx, *in, (*workspace.Session).Drop)
}

// projectPath returns the path by which a project knows a file, or would know it.
func projectPath(state *workspace.State, path string) string {
	path = filepath.Clean(path)
	if state.Reader(path) != nil || state.Project.Disk == nil {
		return path
	}
	dir, _ := os.Getwd() // without it there is one spelling less to try
	if rel, err := filepath.Rel(dir, path); err == nil && state.Reader(rel) != nil {
		return rel
	}
	return state.Source.Project.Local(path)
}

// InFile is the part of an input that names a file as an editor has it.
type InFile struct {
	InProject
	Session string            `query:"session" doc:"Whose buffers lie over the files; by default none do"`
	File    string            `query:"file" required:"true" doc:"An absolute path, or one as the answers have it"`
	Columns source.ColumnUnit `query:"columns" enum:"utf-8,utf-16,utf-32" default:"utf-32" doc:"What columns count, here and in the answer: bytes, UTF-16 units or code points"`
}

func (in InFile) inFile() InFile { return in }

// A document is the file that a query is about.
type document struct {
	*workspace.Overlay
	module *snapshot.Module // the one in the file or, for a header, the first that includes it
	file   *source.File
	unit   source.ColumnUnit
}

// ask adds a route that asks about a file as a session has it.
func ask[In interface {
	projectID() string
	inFile() InFile
}, Out any](a api, op operation, handler func(context.Context, document, In) (Out, error)) {
	query(a, op, func(ctx context.Context, state *workspace.State, in In) (out Out, err error) {
		named := in.inFile()
		session, err := a.server.sessions.Find(named.Project, named.Session)
		if err != nil {
			return out, err
		}
		err = session.Ask(ctx, state, func(ctx context.Context, view *workspace.Overlay) (err error) {
			doc := document{Overlay: view, unit: named.Columns}
			doc.module, doc.file = view.Reader(projectPath(state, named.File))
			if doc.module == nil {
				return invalid(fmt.Errorf("no module of the project reads %s", named.File))
			}
			out, err = handler(ctx, doc, in)
			return err
		})
		if errors.Is(err, workspace.ErrSuperseded) {
			err = huma.Error412PreconditionFailed(err.Error())
		}
		return out, err
	})
}

// refOf is like the function of that name, with the client's columns.
func (doc document) refOf(m *snapshot.Module, r entity.Ref) wire.PlaceRef {
	ref := refOf(m, r)
	if file := m.Source(ref.File); file != nil {
		ref.Column = file.Column(ref.Line, ref.Column, doc.unit)
		ref.EndColumn = file.Column(ref.EndLine, ref.EndColumn, doc.unit)
	}
	return ref
}

func (doc document) unitRef(u *snapshot.Unit, r entity.Ref) wire.PlaceRef {
	return doc.refOf(u.Modules[r.Module], r)
}

func editorDiagnostics(_ context.Context, doc document, in struct {
	InFile
	Paging
}) (wire.Page[wire.Diagnostic], error) {
	own := where(slices.Values(diagnosticsOf(doc.Snapshot)), func(d wire.Diagnostic) bool { return d.File == doc.file.Path })
	return page(in.Paging, own, func(d wire.Diagnostic) wire.Diagnostic {
		d.Column, d.EndColumn = doc.file.Column(d.Line, d.Column, doc.unit), doc.file.Column(d.EndLine, d.EndColumn, doc.unit)
		return d
	}), nil
}
