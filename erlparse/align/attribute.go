package align

import (
	"slices"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
)

// attribute gives each built node the span of its partner, or of the macro call that it comes from, or none.
func attribute(written, compiled *forest, transformed bool) {
	var expanded map[*node]source.Span
	if !transformed {
		expanded = expansions(written, compiled)
	}
	for _, b := range compiled.nodes {
		loc := b.Where()
		if b.partner == nil {
			loc.Span = expanded[b]
			if above := pairedAncestor(b); above != nil && above.partner.isUnknownMacro() {
				loc.Span = above.Where().Span
			}
			continue
		}
		loc.Span = b.partner.Where().Span
		if b.line == b.partner.line {
			loc.At = b.partner.Where().At
		}
		if f, ok := b.Node.(*ast.Function); ok {
			f.TestOnly = b.partner.Node.(*ast.Function).TestOnly
		}
	}
}

func pairedAncestor(n *node) *node {
	n = n.parent
	for n != nil && n.partner == nil {
		n = n.parent
	}
	return n
}

// expansions returns the macro call behind each built node that has no partner. It
// returns nil if other definitions of the macros cannot explain all the differences.
func expansions(written, compiled *forest) map[*node]source.Span {
	expanded := map[*node]source.Span{}
	for _, root := range compiled.roots {
		if root.partner == nil {
			continue
		}
		calls := macroCalls(written.files, root.partner.Where().Span)
		for _, p := range written.subtree(root.partner) {
			inCall := func(call source.Span) bool { return call.Contains(p.Where().Start) }
			if p.partner == nil && !p.isConstant() && !slices.ContainsFunc(calls, inCall) {
				return nil
			}
		}
		for _, b := range compiled.subtree(root) {
			if b.partner != nil {
				continue
			}
			expanded[b] = callAt(written.files, calls, b)
			if expanded[b].Synthetic() || isMadeUp(written.files, b) {
				return nil
			}
		}
	}
	return expanded
}

// isMadeUp reports whether a built node is a variable that no file names, which no macro can give.
func isMadeUp(files *source.FileSet, b *node) bool {
	v, isVar := b.Node.(*ast.Var)
	return isVar && !slices.ContainsFunc(files.Files(), func(f *source.File) bool { return strings.Contains(f.Text, v.Name) })
}

// callAt returns the innermost call that holds a built node. Where that has no column, the first on its line must do.
func callAt(files *source.FileSet, calls []source.Span, b *node) (found source.Span) {
	for _, call := range calls {
		onLine := lineOf(files, call.Start).number <= b.line.number && b.line.number <= lineOf(files, call.End).number
		if call.Contains(b.Where().At) || onLine && found.Synthetic() {
			found = call
		}
	}
	return found
}

// macroCalls returns those in some text, with their arguments. The trees have no trace of a macro that only gives its argument.
func macroCalls(files *source.FileSet, span source.Span) (calls []source.Span) {
	scanner := scan.Scanner{Dialect: scan.Dialect{Release: ast.NewestRelease}, Text: files.Text(span), Base: span.Start}
	tokens := scanner.Form(nil)
	for i := 0; i+1 < len(tokens); i++ {
		if tokens[i].Kind == scan.Question {
			last := i + 1 + parenthesized(tokens[i+2:])
			calls = append(calls, source.Span{Start: tokens[i].Start, End: tokens[last].End})
		}
	}
	return calls
}

// parenthesized returns how many of the first tokens make up a pair of parentheses.
func parenthesized(tokens []scan.Token) int {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.Kind == scan.LParen:
			depth++
		case depth == 0:
			return 0
		case t.Kind == scan.RParen && depth == 1:
			return i + 1
		case t.Kind == scan.RParen:
			depth--
		}
	}
	return 0
}
