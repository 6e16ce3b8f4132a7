package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/snapshot"
)

func chainNames(s *coverage.Summary) []string {
	return slices.DeleteFunc(slices.Clone(s.Criteria), func(name string) bool { return !strings.HasPrefix(name, criteria.Chains) })
}

func recommends(s *coverage.Summary) bool {
	return len(s.Modules) > 0 && s.Modules[0].Recommended != ""
}

// chainTable returns each module's recommended level and its recorded chains, under a row of titles, or nothing if no level was recommended.
func chainTable(s *coverage.Summary) [][]string {
	names := chainNames(s)
	if !recommends(s) {
		return nil
	}
	rows := [][]string{{"module", "recommended level"}}
	for _, name := range names {
		rows[0] = append(rows[0], "chains: "+strings.TrimPrefix(name, criteria.Chains+"/"))
	}
	for _, m := range s.Modules {
		row := []string{m.Name, m.Recommended}
		for _, name := range names {
			row = append(row, ratio(m.Figures[name]))
		}
		rows = append(rows, row)
	}
	return rows
}

// processTable is like chainTable, for the counts per process.
func processTable(s *coverage.Summary) [][]string {
	if len(s.Processes) == 0 {
		return nil
	}
	rows := [][]string{append([]string{"processes started in", "registered as", "count", "blocks run"}, coverage.ProcessCriteria...)}
	for _, g := range s.Processes {
		row := []string{cmp.Or(g.Initial, "?"), cmp.Or(g.Name, "-"), strconv.FormatUint(g.Processes, 10), strconv.FormatUint(g.Blocks, 10)}
		for _, name := range coverage.ProcessCriteria {
			row = append(row, ratio(g.Figures[name]))
		}
		rows = append(rows, row)
	}
	return rows
}

// writeExtra writes one of those tables, whose first two columns are words.
func writeExtra(w io.Writer, rows [][]string) {
	if len(rows) > 0 {
		fmt.Fprintln(w)
		WriteTable(w, "ll"+strings.Repeat("r", len(rows[0])-2), rows)
	}
}

// Extras returns those of the tables that have something in them.
func (r htmlReport) Extras() [][][]string {
	return slices.DeleteFunc([][][]string{chainTable(r.Summary), processTable(r.Summary)}, func(rows [][]string) bool { return rows == nil })
}

// OneLine keeps a user's text on one line, and from steering a terminal.
func OneLine(text string) string { return clip(text, len(text)) }

// Entities returns the places of a requirement on one line, which editors read as a compiler's message.
func Entities(places []snapshot.Place) string {
	var line strings.Builder
	fmt.Fprintf(&line, "%s: %s", places[0], name(places[0]))
	for _, p := range places[1:] {
		fmt.Fprintf(&line, " -> %s (%s:%d)", name(p), strings.TrimPrefix(near(p, places[0]), "on "), p.Column)
	}
	return line.String()
}

// WriteRequirement writes a requirement on one line.
func WriteRequirement(w io.Writer, r coverage.Requirement, hasData bool) {
	fmt.Fprintf(w, "%s #%s%s\n", Entities(r.Places), r.ID, standing(r.Hits, r.Infeasible, hasData))
}

// standing says in brackets whether something is covered.
func standing(hits uint64, infeasible string, hasData bool) string {
	switch {
	case hits > 0:
		return " [covered, " + Plural(int(hits), "time") + "]"
	case infeasible != "":
		return " [infeasible: " + OneLine(infeasible) + "]"
	case hasData:
		return " [not covered]"
	}
	return ""
}
