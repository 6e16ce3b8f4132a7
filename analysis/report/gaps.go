package report

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"erlflow/analysis"
	"erlflow/analysis/flow"
)

// A stop is a line of source that a route passes.
type stop struct {
	analysis.Place
	Source string
	Note   string // what happens to the value there
}

// joinNotes say how a value comes to a definition, which %s stands for.
var joinNotes = map[string]string{
	flow.Start.String():    "starts as %s",
	flow.Copy.String():     "becomes %s",
	flow.Argument.String(): "is passed to %s",
	flow.Element.String():  "is taken out as %s",
	flow.Return.String():   "is returned as %s",
	flow.Throw.String():    "is caught as %s",
	flow.Capture.String():  "is captured as %s",
	flow.Send.String():     "is received as %s",
	flow.State.String():    "comes back as %s",
}

// stops returns a flow's route, with the steps on one line as one stop. A step that names a variable of the source gives the note.
func stops(ctx context.Context, f analysis.Flow) ([]stop, error) {
	route, err := f.Route(ctx)
	if len(route) == 0 {
		route = []analysis.Step{{How: flow.Start.String(), At: f.From}, {How: analysis.UseStep, At: f.To}}
	}
	var all []stop
	for i, step := range route {
		source := strings.TrimSpace(step.At.SourceLine())
		if last := len(all) - 1; last < 0 || all[last].File != step.At.File || all[last].Line != step.At.Line {
			all = append(all, stop{Place: step.At, Source: source})
		}
		here, note := &all[len(all)-1], ""
		switch {
		case i == len(route)-1:
			note = "is used as " + name(step.At)
		case i == 0 || joinNotes[step.How] != "" && !isMadeUp(step.At):
			note = fmt.Sprintf(joinNotes[step.How], name(step.At))
		}
		if here.Note != "" && note != "" {
			here.Note += ", "
		}
		here.Note += note
	}
	return all, err
}

func isMadeUp(p analysis.Place) bool { return strings.HasPrefix(p.Var, "~") }

// name returns what a reader knows a definition or a use as.
func name(p analysis.Place) string { return clip(p.Text, 40) }

// clip cuts text to a number of characters, and keeps it from steering a terminal.
func clip(text string, most int) string {
	runes := []rune(text)
	if len(runes) > most {
		runes = append(runes[:most-1], '…')
	}
	for i, r := range runes {
		if unicode.IsControl(r) {
			runes[i] = ' '
		}
	}
	return string(runes)
}

// near names a place for a reader who is at another.
func near(p, from analysis.Place) string {
	if p.File == from.File {
		return fmt.Sprintf("on line %d", p.Line)
	}
	return fmt.Sprintf("at %s:%d", p.File, p.Line)
}

// WriteFlow writes a flow on one line, which editors read as a compiler's message.
func WriteFlow(w io.Writer, f analysis.Flow, hasData bool) {
	state := ""
	switch {
	case f.Covered && f.Loose:
		state = " [covered, " + Plural(int(f.Hits), "time") + ", not required]"
	case f.Covered:
		state = " [covered, " + Plural(int(f.Hits), "time") + "]"
	case hasData:
		state = " [not covered]"
	}
	fmt.Fprintf(w, "%s: %s -> %s at %s%s\n", f.From, name(f.From), name(f.To), f.To, state)
}

// WriteRoute writes the lines of source that a flow's shortest chain passes.
func WriteRoute(ctx context.Context, w io.Writer, f analysis.Flow) error {
	route, err := stops(ctx, f)
	var rows [][]string
	for i, s := range route {
		if i == 0 || s.Function != route[i-1].Function {
			rows = append(rows, []string{"", "", s.Function})
		}
		rows = append(rows, []string{"    " + strconv.Itoa(s.Line), "|", clip(s.Source, 76), s.Note})
	}
	writeTable(w, "rlll", rows)
	return err
}

// WriteGaps writes groups of gaps. Of each group the first few gaps have their routes, or else all.
func WriteGaps(ctx context.Context, w io.Writer, groups []analysis.GapGroup, allRoutes bool) error {
	const routes = 2
	for i, group := range groups {
		where := group.Where
		fmt.Fprintf(w, "%d. %s through %s in %s (%s)\n\n", i+1, Plural(len(group.Gaps), "gap"), name(where), where.Function, where)
		for j, gap := range group.Gaps {
			fmt.Fprintf(w, "%s: %s never reached %s %s\n", gap.From, name(gap.From), name(gap.To), near(gap.To, gap.From))
			if j < routes || allRoutes {
				if err := WriteRoute(ctx, w, gap); err != nil {
					return err
				}
			}
			if j < routes || allRoutes || j == len(group.Gaps)-1 {
				fmt.Fprintln(w)
			}
		}
	}
	return nil
}

// CountGaps returns the number of gaps in some groups.
func CountGaps(groups []analysis.GapGroup) (n int) {
	for _, group := range groups {
		n += len(group.Gaps)
	}
	return n
}
