package project

import (
	"regexp"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// directive matches a comment that speaks to us, to the end of its line.
var directive = regexp.MustCompile(`%+[ \t]*erlflow:[ \t]*(ignore[\w-]*).*`)

// readComments notes what these comments exclude:
//
//	% erlflow:ignore          its line; alone on a line, the function, clause or expression that follows
//	% erlflow:ignore-start    all up to the next ignore-end
//	% erlflow:ignore-module   the module
func (c *Omissions) readComments(tree *ast.Module) (warnings []source.Diagnostic) {
	warn := func(span source.Span, message string) {
		warnings = append(warnings, tree.Files.Diagnose(span, source.Warning, message))
	}
	var positions source.FileSet
	for _, file := range tree.Files.Files() {
		base := positions.Add(file)
		if !strings.Contains(file.Text, "erlflow:") {
			continue
		}
		var ignoreStart source.Span // the ignore-start that waits for its end
		for _, match := range directive.FindAllStringSubmatchIndex(file.Text, -1) {
			comment := source.Span{Start: base + source.Pos(match[0]), End: base + source.Pos(match[1])}
			lineStart := strings.LastIndexByte(file.Text[:match[0]], '\n') + 1
			quoted, next := surroundings(tree, comment)
			switch name := file.Text[match[2]:match[3]]; {
			case quoted:
			case name == "ignore-module":
				c.Module = Excluded
			case name == "ignore-start" && ignoreStart.Start == 0:
				ignoreStart = comment
			case name == "ignore-end" && ignoreStart.Start != 0:
				c.Spans = append(c.Spans, source.Span{Start: ignoreStart.Start, End: comment.End})
				ignoreStart = source.Span{}
			case name != "ignore":
				warn(comment, "erlflow:"+name+" means nothing here")
			case strings.TrimSpace(file.Text[lineStart:match[0]]) != "":
				c.Spans = append(c.Spans, source.Span{Start: base + source.Pos(lineStart), End: comment.End})
			case next != nil:
				c.Spans = append(c.Spans, next.Where().Span)
			}
		}
		if ignoreStart.Start != 0 {
			warn(ignoreStart, "erlflow:ignore-start has no erlflow:ignore-end, and excludes nothing")
		}
	}
	return warnings
}

// surroundings reports whether what looks like a comment is part of a literal,
// and returns the outermost piece of a function that starts after it.
func surroundings(tree *ast.Module, comment source.Span) (quoted bool, next ast.Node) {
	for _, form := range tree.Forms {
		_, isFunction := form.(*ast.Function)
		ast.Walk(form, func(n ast.Node) bool {
			span := n.Where().Span
			if isFunction && span.Start >= comment.End && (next == nil || span.Start < next.Where().Start) {
				next = n
			}
			switch n.(type) {
			case *ast.String, *ast.Atom:
				// A macro's expansion has the span of its call, which may hold real comments.
				quoted = quoted || span.Contains(comment.Start) && !strings.HasPrefix(tree.Files.Text(span), "?")
			}
			return span.Synthetic() || span.Contains(comment.Start)
		})
	}
	return quoted, next
}
