package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"erlflow/analysis/coverage"
)

// A comment on a pull request may have 65,536 characters. These keep a report well under that.
const (
	markdownRows = 100
	markdownGaps = 10
)

func writeMarkdown(ctx context.Context, w io.Writer, s *coverage.Summary, functions bool) error {
	groups, err := s.Gaps(ctx, s.Level, s.Filter)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "## Coverage: %s\n\n", headline(s))
	fmt.Fprintf(w, "%s.\n\n", markdownText(about(s)))
	for _, caveat := range caveats(s) {
		fmt.Fprintf(w, "> **Warning**, %s.\n\n", markdownText(caveat))
	}
	if len(s.Modules) > 0 {
		markdownTable(w, s, functions)
		markdownCriteria(w, s)
	}
	for _, omission := range omissions(s) {
		fmt.Fprintf(w, "Modules %s.\n\n", markdownText(omission))
	}
	if len(groups) == 0 {
		return nil
	}
	fmt.Fprintf(w, "### What to test next\n\nBoth ends of each of these flows ran, but no test took a value from one to the other. In all: %s in %s.\n\n",
		Plural(CountGaps(groups), "gap"), Plural(len(groups), "group"))
	for _, group := range groups[:min(len(groups), markdownGaps)] {
		gap := group.Gaps[0]
		var route strings.Builder
		if err := WriteRoute(ctx, &route, gap); err != nil {
			return err
		}
		fmt.Fprintf(w, "**%s** never reached **%s** (%s, line %d)\n\n", markdownText(name(gap.From)), markdownText(name(gap.To)), markdownText(s.Snapshot.Project.Rel(gap.From.File)), gap.From.Line)
		// Each line of a route is indented by four, so no source can close the fence.
		fmt.Fprintf(w, "```text\n%s```\n\n", route.String())
	}
	return nil
}

// headline gives the figures that have something to count. A change may touch lines and no flow, or the reverse.
func headline(s *coverage.Summary) string {
	var parts []string
	add := func(name, noun string) {
		if c := s.Figures[name]; c.Required > 0 {
			parts = append(parts, percent(c)+" of "+noun)
		}
	}
	add(s.Level.String(), "flows")
	add(coverage.Lines, "lines")
	return cmp.Or(strings.Join(parts, ", "), "nothing to cover")
}

func markdownTable(w io.Writer, s *coverage.Summary, functions bool) {
	type row struct {
		title   string
		figures coverage.Figures
	}
	var rows []row
	for _, m := range s.Modules {
		if !functions {
			rows = append(rows, row{m.Name, m.Figures})
			continue
		}
		for _, f := range m.Functions {
			rows = append(rows, row{f.Place.Function, f.Figures})
		}
	}
	level := s.Level.String()
	hidden := len(rows) - markdownRows
	if hidden > 0 {
		missing := func(r row) int { return r.figures[level].Required - r.figures[level].Covered }
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(missing(b), missing(a)) })
		rows = rows[:markdownRows]
	}
	names := slices.Compact([]string{coverage.Lines, coverage.Branches, "pairs", level})
	fmt.Fprintf(w, "| | %s |\n| --- |%s\n", strings.Join(names, " | "), strings.Repeat(" ---: |", len(names)))
	write := func(title string, figures coverage.Figures) {
		fmt.Fprintf(w, "| %s |", title)
		for _, name := range names {
			c := figures[name]
			if c.Required == 0 {
				fmt.Fprint(w, " - |")
				continue
			}
			fmt.Fprintf(w, " %s |", strings.TrimSuffix(fmt.Sprintf("%s (%d/%d), %s", percent(c), c.Covered, c.Required, feasibility(c)), ", "))
		}
		fmt.Fprintln(w)
	}
	write("**Total**", s.Figures)
	for _, r := range rows {
		write(markdownText(r.title), r.figures)
	}
	fmt.Fprintln(w)
	if hidden > 0 {
		fmt.Fprintf(w, "These have the most uncovered flows; %d more are not shown.\n\n", hidden)
	}
}

// markdownCriteria gives the totals of the criteria that were counted beside the conventional ones.
func markdownCriteria(w io.Writer, s *coverage.Summary) {
	names := s.Criteria[len(coverage.Conventional):]
	if len(names) == 0 {
		return
	}
	fmt.Fprint(w, "| Criterion | Covered | |\n| --- | ---: | --- |\n")
	for _, name := range names {
		c := s.Figures[name]
		fmt.Fprintf(w, "| %s | %s | %s |\n", name, percent(c), strings.TrimSuffix(ratio(c)+", "+feasibility(c), ", "))
	}
	fmt.Fprintln(w)
}

// markdownText keeps text from being read as markup, HTML or a mention.
func markdownText(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r':
			r = ' '
		case r == '@' || r == '#':
			out.WriteString(`\` + string(r) + "&#8203;") // forges link these even when they are escaped
			continue
		case strings.ContainsRune("\\`*_[]<>|~&$!", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
