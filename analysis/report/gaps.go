package report

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/flowgraph"
)

// A stop is a line of source that a route passes.
type stop struct {
	snapshot.Place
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
func stops(ctx context.Context, f coverage.Flow) ([]stop, error) {
	route, err := f.Route(ctx)
	if len(route) == 0 {
		route = []coverage.Step{{How: flow.Start.String(), At: f.From}, {How: coverage.UseStep, At: f.To}}
	}
	var all []stop
	for i, step := range route {
		if 0 < i && i < len(route)-1 && isNominal(step.At) {
			continue
		}
		if last := len(all) - 1; last < 0 || all[last].File != step.At.File || all[last].Line != step.At.Line {
			all = append(all, stop{Place: step.At, Source: excerpt(step.At)})
		}
		here := &all[len(all)-1]
		note := ""
		switch {
		case i == len(route)-1 && isSharedHead(step.At):
			note = "is used as " + name(step.At) + ", of any clause"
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

// longestLine is the most characters of a line that a stop keeps.
const longestLine = 200

func excerpt(p snapshot.Place) string { return clip(strings.TrimSpace(p.SourceLine()), longestLine) }

// isNominal reports whether a place stands for its whole function. A return lies on
// the last line and an argument in the first clause, which the value need not pass.
func isNominal(p snapshot.Place) bool {
	n := &p.Module.Graph.Nodes[p.Node]
	return n.Kind == flowgraph.Return || isMadeUp(p) && (n.Kind == flowgraph.Import || n.Form == flowgraph.Head)
}

// isSharedHead reports whether a place is an argument that several clauses are tried on.
func isSharedHead(p snapshot.Place) bool {
	n := &p.Module.Graph.Nodes[p.Node]
	return isMadeUp(p) && n.Form == flowgraph.Head && n.Rows.End-n.Rows.Start > 1
}

func isMadeUp(p snapshot.Place) bool { return strings.HasPrefix(p.Var, "~") }

// name returns what a reader knows a definition or a use as.
func name(p snapshot.Place) string { return clip(p.Text, 40) }

// clip cuts text to a number of characters, and keeps it from steering a terminal.
func clip(text string, most int) string {
	runes := []rune(text[:min(len(text), utf8.UTFMax*(most+1))]) // a generated line may be very long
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
func near(p, from snapshot.Place) string {
	if p.File == from.File {
		return fmt.Sprintf("on line %d", p.Line)
	}
	return fmt.Sprintf("at %s:%d", p.File, p.Line)
}

// WriteFlow writes a flow on one line, which editors read as a compiler's message.
func WriteFlow(w io.Writer, f coverage.Flow, hasData bool) {
	state := standing(f.Hits, f.Infeasible, hasData)
	if f.Loose {
		state = strings.TrimSuffix(state, "]") + ", not required]"
	}
	fmt.Fprintf(w, "%s: %s -> %s at %s%s\n", f.From, name(f.From), name(f.To), f.To, state)
}

// WriteRoute writes the lines of source that a flow's shortest chain passes.
func WriteRoute(ctx context.Context, w io.Writer, f coverage.Flow) error {
	route, err := stops(ctx, f)
	writeStops(w, route)
	return err
}

func writeStops(w io.Writer, route []stop) {
	var rows [][]string
	for i, s := range route {
		if i == 0 || s.Function != route[i-1].Function {
			rows = append(rows, []string{"", "", s.Function})
		}
		rows = append(rows, []string{"    " + strconv.Itoa(s.Line), "|", clip(s.Source, 76), s.Note})
	}
	WriteTable(w, "rlll", rows)
}

// WriteGaps writes groups of gaps with their routes. Unless allRoutes is set, of
// the gaps that share a definition only the first has its route, and the rest their uses.
func WriteGaps(ctx context.Context, w io.Writer, groups []coverage.GapGroup, allRoutes bool) error {
	for i, group := range groups {
		where := group.Where
		fmt.Fprintf(w, "%d. %s through %s in %s (%s)\n\n", i+1, Plural(len(group.Gaps), "gap"), name(where), where.Function, where)
		var leading []coverage.Flow
		further := map[flow.Def][]stop{}
		for _, gap := range group.Gaps {
			if uses, seen := further[gap.ID.Def]; seen && !allRoutes {
				further[gap.ID.Def] = append(uses, stop{gap.To, excerpt(gap.To), "as " + name(gap.To)})
			} else {
				leading = append(leading, gap)
				further[gap.ID.Def] = nil
			}
		}
		for _, gap := range leading {
			fmt.Fprintf(w, "%s: %s never reached %s %s\n", gap.From, name(gap.From), name(gap.To), near(gap.To, gap.From))
			if err := WriteRoute(ctx, w, gap); err != nil {
				return err
			}
			if uses := further[gap.ID.Def]; len(uses) > 0 {
				fmt.Fprintln(w, "    Nor did it reach:")
				writeStops(w, uses)
			}
			fmt.Fprintln(w)
		}
	}
	return nil
}

// CountGaps returns the number of gaps in some groups.
func CountGaps(groups []coverage.GapGroup) (n int) {
	for _, group := range groups {
		n += len(group.Gaps)
	}
	return n
}
