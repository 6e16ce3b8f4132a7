package snapshot

import "erlflow/erlparse/source"

// A Diagnostic is a fault in the source, as the front ends list it.
type Diagnostic struct {
	File      string          `json:"file"`
	Line      int             `json:"line"`
	Column    int             `json:"column"`
	EndLine   int             `json:"end_line"`
	EndColumn int             `json:"end_column"`
	Severity  source.Severity `json:"severity"`
	Message   string          `json:"message"`
}

// Diagnostics returns the rows for a list of faults. It is never nil.
func Diagnostics(faults []source.Diagnostic) []Diagnostic {
	rows := make([]Diagnostic, len(faults))
	for i, d := range faults {
		rows[i] = Diagnostic{d.File, d.Line, d.Column, d.End.Line, d.End.Column, d.Severity, d.Message}
	}
	return rows
}

// String formats the diagnostic as erlc does.
func (d Diagnostic) String() string {
	start := source.Position{File: d.File, Line: d.Line, Column: d.Column}
	return source.Diagnostic{Position: start, Severity: d.Severity, Message: d.Message}.String()
}
