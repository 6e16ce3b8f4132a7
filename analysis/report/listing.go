package report

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	"erlflow/analysis/coverage"
	"erlflow/erlparse/scan"
	"erlflow/flowgraph/draw"
)

// listing returns a module's annotated source. It is most of a report, so it is written without a template.
func listing(s *coverage.Summary, m *coverage.ModuleSummary, groups []coverage.GapGroup) template.HTML {
	lines := map[int]*coverage.Line{}
	for _, line := range m.Lines {
		lines[line.Number] = line
	}
	gaps := map[int][]*coverage.Flow{}
	for _, group := range groups {
		for i := range group.Gaps {
			if gap := &group.Gaps[i]; gap.To.File == m.Path {
				gaps[gap.To.Line] = append(gaps[gap.To.Line], gap)
			}
		}
	}
	var out strings.Builder
	id := moduleID(m.Name)
	for i, code := range highlight(m.File().Text, m.Tree.Release) {
		number := i + 1
		line := lines[number]
		if line == nil {
			line = new(coverage.Line)
		}
		fmt.Fprintf(&out, `<div class="line%s" id="%s.%d"><span class="gutter">%d</span>`, state(line, len(gaps[number]) > 0), id, number, number)
		if line.Executable {
			fmt.Fprintf(&out, `<span class="hits" title="%s">%s</span>`, html.EscapeString(testsOf(s, line)), abbreviate(line.Hits))
		}
		fmt.Fprintf(&out, `<span class="text">%s</span>`, code)
		writeBadges(&out, line, gaps[number])
		out.WriteString("</div>\n")
	}
	return template.HTML(out.String())
}

// state returns the class of a line: partial if it ran, but has a branch that none took or is the end of a gap.
func state(line *coverage.Line, hasGaps bool) string {
	branches := line.Branches()
	switch {
	case line.Executable && line.Hits == 0:
		return " missed"
	case hasGaps || branches.Covered < branches.Required:
		return " partial"
	case line.Executable:
		return " covered"
	}
	return ""
}

func writeBadges(w *strings.Builder, line *coverage.Line, gaps []*coverage.Flow) {
	if branches := line.Branches(); line.Hits > 0 && branches.Covered < branches.Required {
		fmt.Fprintf(w, `<span class="badge">%s branches</span>`, ratio(branches))
	}
	if len(gaps) == 0 {
		return
	}
	var titles []string
	for _, gap := range gaps[:min(len(gaps), groupGaps)] {
		titles = append(titles, fmt.Sprintf("%s %s never reached %s", name(gap.From), near(gap.From, gap.To), name(gap.To)))
	}
	fmt.Fprintf(w, `<a class="badge warn" href="%s" title="%s">%s</a>`, anchor(gaps[0].From), html.EscapeString(strings.Join(titles, "\n")), Plural(len(gaps), "gap"))
}

func testsOf(s *coverage.Summary, line *coverage.Line) string {
	text := "Ran " + Plural(int(line.Hits), "time")
	for i, test := range line.Tests {
		if i == lineTests {
			return fmt.Sprintf("%s\nand %d more", text, len(line.Tests)-i)
		}
		text += "\n" + clip(s.Tests[test].String(), 80)
	}
	return text
}

// abbreviate fits a count into four characters.
func abbreviate(n uint64) string {
	unit := ""
	for _, next := range []string{"k", "M", "G", "T"} {
		if n >= 1000 {
			n /= 1000
			unit = next
		}
	}
	return fmt.Sprint(n, unit)
}

// highlight returns the lines of some Erlang as HTML, with its words in colour.
func highlight(text string, release int) []string {
	var out strings.Builder
	done := 0
	for token := range scan.All(text, scan.Dialect{Release: release}) {
		if class := draw.TokenClass(token.Kind); class != "" {
			open := `<span class="` + class + `">`
			word := strings.ReplaceAll(html.EscapeString(text[token.Start:token.End]), "\n", "</span>\n"+open)
			out.WriteString(html.EscapeString(text[done:token.Start]) + open + word + "</span>")
			done = int(token.End)
		}
	}
	out.WriteString(html.EscapeString(text[done:]))
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(out.String(), "\r", ""), "\n"), "\n")
}
