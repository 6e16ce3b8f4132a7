package wire

import (
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/source"
	"erlflow/flowgraph/draw"
)

// A Place is a range of source text; see snapshot.Place.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
	Function  string `json:"function"`
	Var       string `json:"var,omitempty"`
	Text      string `json:"text,omitempty"`
}

// PlaceOf converts a place.
func PlaceOf(p snapshot.Place) Place {
	return Place{p.File, p.Line, p.Column, p.EndLine, p.EndColumn, p.Function, p.Var, p.Text}
}

// String formats the start of the place as compilers do.
func (p Place) String() string {
	return snapshot.Place{File: p.File, Line: p.Line, Column: p.Column}.String()
}

// A PlaceRef is a place with the IDs by which to ask about it.
type PlaceRef struct {
	Place
	ID       string `json:"id" example:"cart:total/2~d3"`
	NodeID   string `json:"node" doc:"The node or row of the graph that has it"`
	NodeKind string `json:"node_kind" example:"call"`
	Code     string `json:"code" doc:"Its line of source"`
}

// An Entity is a node, a row, a definition or a use.
type Entity struct {
	PlaceRef
	Kind      string     `json:"kind" enum:"node,row,def,use"`
	Module    string     `json:"module"`
	Label     string     `json:"label" doc:"Its text, on one line"`
	Measured  bool       `json:"measured"`
	Hits      uint64     `json:"hits" doc:"How often its node or row ran"`
	Tests     []string   `json:"tests" doc:"The tests that ran it"`
	Variables []PlaceRef `json:"variables" doc:"What a node or a row defines and uses; for a variable, its other places"`
}

// A File is a module's file or, in an uploaded project, any file.
type File struct {
	Path    string `json:"path"`
	Module  string `json:"module,omitempty"`
	Unit    string `json:"unit,omitempty"`
	Omitted string `json:"omitted,omitempty" doc:"Why the module is not measured: test, generated or excluded"`
}

// A Source is the text of a file.
type Source struct {
	Path     string     `json:"path"`
	Editable bool       `json:"editable"`
	CRLF     bool       `json:"crlf" doc:"Its lines end in CR LF"`
	Lines    []CodeLine `json:"lines"`
}

// A CodeLine is a line of Erlang.
type CodeLine struct {
	Text   string `json:"text"`
	Kinds  string `json:"kinds" doc:"A letter for each code point: k keyword, v variable, s string, n number, c comment, or else a space"`
	Entity string `json:"site,omitempty" doc:"In the named-definition form, the ID of the line's node or row"`
}

// A Function is a named function.
type Function struct {
	ID       string      `json:"id" example:"cart:total/2"`
	Module   string      `json:"module"`
	Name     string      `json:"name" example:"total/2"`
	Exported bool        `json:"exported"`
	Measured bool        `json:"measured"`
	Broken   bool        `json:"broken" doc:"It has errors, and so no graph"`
	Extent   draw.Extent `json:"extent"`
}

// A Diagnostic is a fault in the source.
type Diagnostic struct {
	File      string          `json:"file"`
	Line      int             `json:"line"`
	Column    int             `json:"column"`
	EndLine   int             `json:"end_line"`
	EndColumn int             `json:"end_column"`
	Severity  source.Severity `json:"severity"`
	Message   string          `json:"message"`
}

// DiagnosticOf converts a diagnostic.
func DiagnosticOf(d source.Diagnostic) Diagnostic {
	return Diagnostic{d.File, d.Line, d.Column, d.End.Line, d.End.Column, d.Severity, d.Message}
}

// String formats the diagnostic as erlc does.
func (d Diagnostic) String() string {
	start := source.Position{File: d.File, Line: d.Line, Column: d.Column}
	return source.Diagnostic{Position: start, Severity: d.Severity, Message: d.Message}.String()
}
