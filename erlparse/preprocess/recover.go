package preprocess

import (
	"regexp"
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
)

// maxRecoveries bounds how often a module's text is read again.
const maxRecoveries = 16

// formStart matches the start of a line that looks like that of an attribute or a function.
var formStart = regexp.MustCompile(`\n(?:-[a-z]|[a-z'][^\s(]* ?\()`)

// readForm reads a form. If the form is broken and Recover finds another within
// it, readForm moves the input back to there, and reports true.
func (r *reader) readForm(tokens []scan.Token) (recovered bool) {
	in := r.in
	before := len(r.diagnostics)
	start := int(tokens[0].Start - in.base)
	r.form(tokens)
	isError := func(d source.Diagnostic) bool { return d.Severity == source.Error }
	if !r.Recover || r.recoveries == maxRecoveries || !slices.ContainsFunc(r.diagnostics[before:], isError) {
		return false
	}
	// The tokens are of no use, since one open quote turns code into strings and strings into code.
	own, hasHead := r.head(start)
	for _, match := range formStart.FindAllStringIndex(in.Text[start:in.offset], -1) {
		next := start + match[0] + 1
		if name, ok := r.head(next); ok && (!hasHead || name != own) || in.Text[next] == '-' {
			in.offset = next
			r.recoveries++
			return true
		}
	}
	return false
}

// maxHeadTokens is how far head looks for the end of the parameters.
const maxHeadTokens = 500

// head returns the name of the function that has a clause starting at an offset, if one has.
func (r *reader) head(offset int) (name ast.FuncName, ok bool) {
	seen := 0
	depth := 0
	for t := range scan.All(r.in.Text[offset:], r.parser.Dialect) {
		seen++
		switch {
		case seen == 1:
			name.Name = t.Text
		case seen > maxHeadTokens:
			return name, false
		case seen > 2 && depth == 0:
			return name, t.Kind == scan.Arrow || t.Kind == scan.When
		default:
			if depth == 1 && (t.Kind == scan.Comma || name.Arity == 0 && t.Kind != scan.RParen) {
				name.Arity++
			}
			depth += nesting[t.Kind]
		}
	}
	return name, false
}

var nesting = map[scan.Kind]int{
	scan.LParen: 1, scan.LBrace: 1, scan.LBracket: 1, scan.LBinary: 1,
	scan.RParen: -1, scan.RBrace: -1, scan.RBracket: -1, scan.RBinary: -1,
}
