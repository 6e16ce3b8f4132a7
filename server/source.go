package server

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"erlflow/analysis/entity"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/erlparse/scan"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
	"erlflow/server/workspace"
)

func (s *Server) sourceRoutes(a api) {
	query(a, operation{id: "list-files", route: "GET /projects/{project}/files", summary: "List the files", light: true}, listFiles)
	query(a, operation{id: "list-diagnostics", route: "GET /projects/{project}/diagnostics", summary: "List the faults in the source", light: true}, listDiagnostics)
	query(a, operation{id: "check-edit", route: "POST /projects/{project}/check", summary: "List the faults that an uploaded project would have with other files, storing nothing", upload: true}, s.checkEdit)
	query(a, operation{id: "get-source", route: "GET /projects/{project}/source", summary: "Read a file, with the kinds of its words"}, getSource)
	query(a, operation{id: "get-form", route: "GET /projects/{project}/form", summary: "Read a function in the named-definition form"}, getForm)
	query(a, operation{id: "list-functions", route: "GET /projects/{project}/functions", summary: "List or search the functions", light: true}, listFunctions)
}

func listFiles(_ context.Context, state *workspace.State, in struct {
	InProject
	Paging
}) (wire.Page[wire.File], error) {
	files := map[string]wire.File{}
	for path := range state.Uploaded {
		files[path] = wire.File{Path: path}
	}
	for _, m := range state.Coverage.Snapshot.Modules {
		files[m.Path] = wire.File{Path: m.Path, Module: m.Name, Omitted: string(m.Omissions.Module)}
	}
	for _, u := range state.Coverage.Units {
		for _, m := range u.Modules {
			files[m.Path] = wire.File{Path: m.Path, Module: m.Name, Unit: u.Name}
		}
	}
	return page(in.Paging, slices.Values(slices.Sorted(maps.Keys(files))), func(path string) wire.File { return files[path] }), nil
}

func diagnosticsOf(s *snapshot.Snapshot) []wire.Diagnostic {
	return wire.Each(slices.Concat(s.Project.Warnings, s.Diagnostics), wire.DiagnosticOf)
}

func listDiagnostics(_ context.Context, state *workspace.State, in struct {
	InProject
	Paging
	File string `query:"file" doc:"Only those in this file"`
}) (wire.Page[wire.Diagnostic], error) {
	wanted := slices.DeleteFunc(diagnosticsOf(state.Source), func(d wire.Diagnostic) bool { return in.File != "" && d.File != in.File })
	return page(in.Paging, slices.Values(wanted), itself), nil
}

func getSource(_ context.Context, state *workspace.State, in struct {
	InProject
	File string `query:"file" required:"true"`
}) (*wire.Source, error) {
	file := state.File(in.File)
	if file == nil {
		return nil, notFound("the project has no source file %q", in.File)
	}
	_, uploaded := state.Uploaded[in.File]
	return &wire.Source{Path: in.File, Editable: uploaded, CRLF: strings.Contains(file.Text, "\r\n"), Lines: colour(file.Text, state.Source.Project.Release)}, nil
}

// colour splits a text into lines, and marks the kinds of its words.
func colour(text string, release int) []wire.CodeLine {
	kinds := bytes.Repeat([]byte{' '}, len(text))
	for token := range scan.All(text, scan.Dialect{Release: release, Maybe: release >= 27}) {
		if class := draw.TokenClass(token.Kind); class != "" {
			for i := token.Start; i < token.End; i++ {
				kinds[i] = class[0]
			}
		}
	}
	var lines []wire.CodeLine
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.TrimSuffix(line, "\r")
		letters := kinds[:0]
		for i := range len(content) {
			if utf8.RuneStart(content[i]) {
				letters = append(letters, kinds[i])
			}
		}
		lines = append(lines, wire.CodeLine{Text: content, Kinds: string(bytes.TrimRight(letters, " "))})
		kinds = kinds[min(len(line)+1, len(kinds)):]
	}
	return lines
}

func getForm(_ context.Context, state *workspace.State, in struct {
	InProject
	Function string `query:"function" required:"true" example:"cart:total/2"`
}) (*wire.Source, error) {
	m, id, err := findFunction(state, in.Function)
	if err != nil {
		return nil, err
	}
	lines := colour(m.Graph.FormatFunc(id), state.Source.Project.Release)
	for i, line := range m.Graph.Lines(id) {
		if line.Row != 0 {
			lines[i].Entity = draw.RowID(m.Graph, line.Row)
		} else if line.Node != 0 {
			lines[i].Entity = draw.NodeID(m.Graph, line.Node)
		}
	}
	return &wire.Source{Path: m.Path, Lines: lines}, nil
}

func listFunctions(_ context.Context, state *workspace.State, in struct {
	InProject
	Paging
	Module string `query:"module" doc:"Only those of this module, in the order of its source"`
	Search string `query:"search" doc:"Only those whose module:name/arity has all these words, the shortest first"`
}) (wire.Page[wire.Function], error) {
	modules := state.Coverage.Snapshot.Modules
	if in.Module != "" {
		m, err := findModule(state, in.Module)
		if err != nil {
			return wire.Page[wire.Function]{}, err
		}
		modules = []*snapshot.Module{m}
	}
	type match struct {
		function
		name string
	}
	var matches []match
	words := strings.Fields(strings.ToLower(in.Search))
	for _, m := range modules {
		for id, f := range m.Graph.Functions() {
			name := strings.ToLower(m.Graph.Name + ":" + f.Name + "/" + strconv.Itoa(f.Arity))
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) }) {
				matches = append(matches, match{function{m, id}, name})
			}
		}
	}
	if len(words) > 0 {
		slices.SortStableFunc(matches, func(a, b match) int { return len(a.name) - len(b.name) })
	}
	return page(in.Paging, slices.Values(matches), func(found match) wire.Function { return found.describe() }), nil
}

// A function is a named function of a module.
type function struct {
	module *snapshot.Module
	id     flowgraph.FuncID
}

func (f function) describe() wire.Function {
	g := f.module.Graph
	decl := &g.Funcs[f.id]
	id := g.MFA(f.id).String()
	return wire.Function{
		ID: id, Module: f.module.Name, Name: id[len(entity.Prefix(g.Name))+1:], Exported: decl.Exported,
		Measured: !decl.Outside, Broken: decl.Import == 0, Extent: draw.ExtentOf(g, decl.Span),
	}
}

func (s *Server) checkEdit(ctx context.Context, state *workspace.State, in struct {
	InProject
	Paging
	Body wire.Upload
}) (none wire.Page[wire.Diagnostic], err error) {
	if state.Uploaded == nil {
		return none, errOnDisk
	}
	files := maps.Clone(state.Uploaded)
	if err := addUpload(in.Body, files); err != nil {
		return none, err
	}
	p, err := project.FromFiles(files, project.Config{})
	if err != nil {
		return none, invalid(err)
	}
	edited, err := s.workspace.Load(ctx, p, state.Source)
	if err != nil {
		return none, err
	}
	return page(in.Paging, slices.Values(diagnosticsOf(edited)), itself), nil
}
