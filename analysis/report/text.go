package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"erlflow/analysis/coverage"
)

// WriteTotals writes a project's figures, one to a line, and what qualifies them.
func WriteTotals(w io.Writer, s *coverage.Summary) {
	fmt.Fprintf(w, "%s\n\n", about(s))
	var rows [][]string
	add := func(name, title, meaning string) {
		c := s.Figures[name]
		if second := feasibility(c); second != "" {
			meaning = second
		}
		rows = append(rows, []string{"  " + title, percent(c), ratio(c), meaning})
	}
	for _, name := range s.Criteria {
		add(name, name, "")
	}
	rows = append(rows, nil)
	for _, name := range levelNames(s) {
		add(name, "flows: "+name, levelMeanings[name])
	}
	WriteTable(w, "lrrl", rows)
	writeExtra(w, processTable(s))
	for i, remark := range append(omissions(s), caveats(s)...) {
		if i == 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, remark)
	}
}

func writeText(w io.Writer, s *coverage.Summary, functions bool) {
	names := columns(s)
	row := func(title string, figures coverage.Figures) []string {
		cells := []string{title}
		for _, name := range names {
			cells = append(cells, percent(figures[name]))
		}
		return cells
	}
	rows := [][]string{append([]string{"module"}, names...)}
	if recommends(s) {
		rows[0] = append(rows[0], "recommended")
	}
	for _, m := range s.Modules {
		rows = append(rows, append(row(m.Name, m.Figures), m.Recommended))
		for _, f := range m.Functions {
			if functions {
				rows = append(rows, row("  "+f.Name, f.Figures))
			}
		}
	}
	WriteTable(w, "l"+strings.Repeat("r", len(names))+"l", append(rows, row("total", s.Figures)))
	if len(chainNames(s)) > 0 {
		writeExtra(w, chainTable(s))
	}
	fmt.Fprintln(w)
	WriteTotals(w, s)
	if pairs := s.Figures["pairs"].Required; pairs > 0 && len(s.Filter.Code) == 0 && s.Filter.Changes == nil {
		fmt.Fprintf(w, "\nnon-trivial du-pairs, which neither end determines: %d of %d (%.1f%%)\n",
			s.NonTrivialPairs, pairs, 100*float64(s.NonTrivialPairs)/float64(pairs))
	}
}

// WriteTable aligns each column to the left or the right, as its letter in align says. Unlike text/tabwriter it can mix the two.
func WriteTable(w io.Writer, align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if align[i] == 'r' {
				line.WriteString(padding + cell + "  ")
			} else {
				line.WriteString(cell + padding + "  ")
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}
