package draw

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"erlflow/erlparse"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// longestExcerpt is the most source that a label quotes, in bytes.
const longestExcerpt = 240

var dialect = scan.Dialect{Release: erlparse.NewestRelease, Maybe: true}

var kindNames = [...]string{
	flowgraph.Import: "import", flowgraph.Context: "context", flowgraph.Return: "return",
	flowgraph.Eval: "value", flowgraph.Match: "match", flowgraph.Builtin: "builtin",
	flowgraph.Closure: "closure", flowgraph.FunRef: "closure",
	flowgraph.Call: "call", flowgraph.CallFun: "call", flowgraph.CallDynamic: "call",
	flowgraph.Send: "send", flowgraph.Raise: "throw", flowgraph.Branch: "branch", flowgraph.Receive: "receive",
	flowgraph.Try: "try", flowgraph.Handler: "catch", flowgraph.Catch: "catch",
	flowgraph.Finally: "after", flowgraph.EndFinally: "after",
	flowgraph.Comprehend: "comprehension", flowgraph.Iterate: "comprehension", flowgraph.Generate: "generator",
	flowgraph.Yield: "comprehension", flowgraph.Collect: "comprehension",
}

// KindOf returns the Kind that a node has in a view.
func KindOf(m *flowgraph.Module, id flowgraph.NodeID) string { return kindNames[m.Nodes[id].Kind] }

// branchLabels frame the subject of each form of branch.
var branchLabels = map[flowgraph.Form]string{
	flowgraph.Case: "case … of", flowgraph.If: "if", flowgraph.Head: "clauses", flowgraph.TryOf: "try … of",
	flowgraph.AndAlso: "… andalso", flowgraph.OrElse: "… orelse", flowgraph.Filter: "filter …",
	flowgraph.Maybe: "?= …", flowgraph.Else: "else",
}

// Label returns a node in the words of its source: a made-up variable is shown as the expression that it names.
func Label(m *flowgraph.Module, id flowgraph.NodeID) string {
	n := &m.Nodes[id]
	text := Excerpt(m, n.Span)
	if text == "" { // a module from a beam has no source
		return m.FormatNode(id)
	}
	switch n.Kind {
	case flowgraph.Import:
		var params []string
		for v := range m.Funcs[n.Func].Params.All() {
			params = append(params, VarLabel(m, v))
		}
		return "import(" + strings.Join(params, ", ") + ")"
	case flowgraph.Return:
		return "return"
	case flowgraph.Branch:
		return strings.TrimSpace(strings.Replace(branchLabels[n.Form], "…", operands(m, n, ", "), 1))
	case flowgraph.Iterate:
		return "iterate " + operands(m, n, ", ")
	case flowgraph.Yield:
		return "yield " + operands(m, n, " => ")
	case flowgraph.Catch:
		text = "caught"
	case flowgraph.Context, flowgraph.Receive, flowgraph.Try, flowgraph.Handler, flowgraph.Finally, flowgraph.EndFinally, flowgraph.Comprehend:
		return m.FormatNode(id)
	}
	if v := &m.Vars[n.Result]; n.Result != 0 && v.Kind == flowgraph.Named && !n.Span.Contains(v.Span.Start) {
		return m.VarName(n.Result) + " = " + text
	}
	return text
}

// RowLabel returns a row's patterns and guard as its source has them, if it has.
func RowLabel(m *flowgraph.Module, id flowgraph.ClauseID) string {
	row := &m.Clauses[id]
	n := &m.Nodes[row.Node]
	written := slices.Contains([]flowgraph.Form{flowgraph.Head, flowgraph.Case, flowgraph.If, flowgraph.TryOf, flowgraph.Else}, n.Form) ||
		n.Kind == flowgraph.Handler || n.Kind == flowgraph.Receive && row.Patterns.Len() > 0
	if !written || row.Span == n.Span { // all that a macro expands to has one span
		return m.FormatRow(id)
	}
	text := m.Files.Text(row.Span)
	var words []string
	end := 0
	depth := 0
	inName := n.Form == flowgraph.Head
	for token := range scan.All(text, dialect) {
		if token.Kind == scan.RParen {
			depth--
		}
		// A head's name and parentheses are left out.
		framing := inName || n.Form == flowgraph.Head && depth < 0 && token.Kind == scan.RParen
		switch {
		case token.Kind == scan.Arrow && len(words) > 0:
			return strings.TrimSpace(strings.Join(words, ""))
		case framing:
			inName = inName && token.Kind != scan.LParen
			depth = 0
		case token.Kind != scan.Comment:
			if int(token.Start) > end {
				words = append(words, " ")
			}
			words = append(words, text[token.Start:token.End])
			if token.Kind == scan.LParen {
				depth++
			}
		}
		end = int(token.End)
	}
	return m.FormatRow(id)
}

// VarLabel returns a variable as people know it: by its name or, if it is made up, by what it names.
func VarLabel(m *flowgraph.Module, id flowgraph.VarID) string {
	v := &m.Vars[id]
	if v.Kind == flowgraph.Arg {
		return fmt.Sprintf("arg %d", v.Ref)
	}
	if text := Excerpt(m, v.Span); v.Kind != flowgraph.Named && text != "" {
		return text
	}
	return m.VarName(id)
}

func operands(m *flowgraph.Module, n *flowgraph.Node, separator string) string {
	var texts []string
	for _, id := range m.List(n.Args) {
		text := m.FormatTerm(id)
		if t := &m.Terms[id]; t.Kind == flowgraph.UseOf {
			text = Excerpt(m, m.Uses[t.Ref].Span)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, separator)
}

// Excerpt returns the start of a span's source on one line.
func Excerpt(m *flowgraph.Module, span source.Span) string {
	text := m.Files.Text(span)
	if len(text) > longestExcerpt {
		text = strings.ToValidUTF8(text[:longestExcerpt], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

// shorten cuts a label to a number of columns.
func shorten(text string, columns int) string {
	if uniseg.StringWidth(text) <= columns {
		return text
	}
	width := 0
	graphemes := uniseg.NewGraphemes(text)
	for graphemes.Next() {
		width += graphemes.Width()
		if width >= columns {
			break
		}
	}
	end, _ := graphemes.Positions()
	return text[:end] + "…"
}

// escape makes text safe in XML, and so in SVG and in DOT's HTML labels. All text that is drawn passes here.
func escape(text string) string {
	legal := strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || c == 0xFFFE || c == 0xFFFF {
			return unicode.ReplacementChar
		}
		return c
	}, text)
	// Graphviz expands \N and its like, even in HTML labels.
	return strings.ReplaceAll(html.EscapeString(legal), `\`, "&#92;")
}
