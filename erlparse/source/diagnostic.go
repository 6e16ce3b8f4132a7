package source

import (
	"fmt"
	"slices"
)

// Severity tells errors, which cost a form, from warnings.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is a fault in the source, in the words that erlc would use.
type Diagnostic struct { //nolint:errname // a warning is one too
	Position
	End      Position // just past the offending text
	Severity Severity
	Message  string
}

// String formats the diagnostic as erlc does.
func (d Diagnostic) String() string {
	prefix := ""
	if d.Severity == Warning {
		prefix = "Warning: "
	}
	return fmt.Sprintf("%s:%d:%d: %s%s", d.File, d.Line, d.Column, prefix, d.Message)
}

// Diagnose returns a diagnostic for a span of the set.
func (s *FileSet) Diagnose(span Span, severity Severity, message string) Diagnostic {
	return Diagnostic{s.Position(span.Start), s.Position(span.End), severity, message}
}

// Error makes a diagnostic usable as an error.
func (d Diagnostic) Error() string { return d.String() }

// HasErrors reports whether some of the diagnostics are more than warnings.
func HasErrors(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Severity == Error })
}
