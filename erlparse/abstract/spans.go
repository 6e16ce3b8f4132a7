package abstract

import (
	"regexp"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// token matches a literal or a name, with adjacent strings as one.
var token = regexp.MustCompile(`^(?s:` + strings.Join([]string{
	`(?:~\w*)?""".*?\n\s*"""`,
	`(?:~\w*)?` + quoted + `(?:\s*` + quoted + `)*`,
	`'(?:[^'\\]|\\.)*'`,
	`\$(?:\\(?:[0-7]{1,3}|x\{\w+\}|x\w\w|\^?.)|.)`,
	`[\d_]+#\w+(?:\.\w+(?:#[eE][-+]?\d+)?)?`,
	`\d[\d_]*(?:\.\d[\d_]*(?:[eE][-+]?[\d_]+)?)?`,
	`[\pL\w@]+`,
}, "|") + `)`)

const quoted = `"(?:[^"\\]|\\.)*"`

// recoverSpans gives n and the nodes below it the spans that their positions
// imply: from the first of their tokens to the last, and on over a closing bracket.
func recoverSpans(files *source.FileSet, n ast.Node) {
	loc := n.Where()
	file, offset := files.Locate(loc.At)
	if file == nil {
		ast.Children(n, func(child ast.Node) { recoverSpans(files, child) })
		return
	}
	base := loc.At - source.Pos(offset)
	whole := source.Span{Start: base, End: base + source.Pos(len(file.Text))}
	loc.Start, loc.End = loc.At, loc.At+source.Pos(tokenLength(n, file.Text[offset:]))
	if strings.HasSuffix(file.Text[:offset], "?") { // the node comes from a macro
		loc.Start--
	}
	ast.Children(n, func(child ast.Node) {
		recoverSpans(files, child)
		if span := child.Where().Span; whole.Start <= span.Start && span.End <= whole.End {
			loc.Start, loc.End = min(loc.Start, span.Start), max(loc.End, span.End)
		}
	})
	loc.End += source.Pos(closerLength(n, file.Text[loc.End-base:]))
}

// tokenLength returns the length of the token that text starts with, if n is a variable or a literal.
func tokenLength(n ast.Node, text string) int {
	name := ""
	switch n := n.(type) {
	case *ast.Var:
		name = n.Name
	case *ast.Atom:
		name = n.Name
	case *ast.Integer, *ast.Float, *ast.String:
	default:
		return 0
	}
	if name != "" && strings.HasPrefix(text, name) {
		return len(name)
	}
	return len(token.FindString(text))
}

// closerLength returns how much of the text after n's last child still belongs to n.
func closerLength(n ast.Node, text string) int {
	const reach = 200 // a closer that is further off is not worth the search
	var closer string
	switch n.(type) {
	case *ast.Tuple, *ast.Map, *ast.Record:
		closer = "}"
	case *ast.List:
		closer = "]"
	case *ast.Call:
		closer = ")"
	case *ast.Binary:
		closer = ">>"
	case *ast.Case, *ast.If, *ast.Receive, *ast.Try, *ast.Block, *ast.Maybe, *ast.Fun:
		closer = "end"
	default:
		return 0
	}
	text = text[:min(len(text), reach)]
	if rest, ok := strings.CutPrefix(strings.TrimLeft(text, " \t\r\n({[#<"), closer); ok {
		return len(text) - len(rest)
	}
	return 0
}
