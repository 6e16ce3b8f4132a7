package batch

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"erlflow/analysis/report"
	"erlflow/analysis/wire"
	"erlflow/cfa"
)

const (
	shownSends = 10 // how many unmatched sends the summary lists
	shownAlike = 3  // how many modules it lists that are left out for the same cause
)

func count(n int) string { return humanize.Comma(int64(n)) }

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	percent := 100 * float64(part) / float64(whole)
	if part > 0 && percent < 0.1 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", percent)
}

// about says what was analyzed.
func about(r *wire.Release) string {
	return fmt.Sprintf("%s in %s, read as OTP %d", report.Plural(r.Totals.Modules, "module"), report.Plural(len(r.Applications), "application"), r.OTP)
}

// edgeCount returns the number of firm edges of a kind.
func edgeCount(r *wire.Release, kind string) (n int) {
	for _, count := range r.Edges[kind] {
		n += count
	}
	return n
}

// directCalls returns the number of call edges that need no data flow.
func directCalls(r *wire.Release) int {
	calls := r.Edges[cfa.Call.String()]
	return calls[cfa.Direct.String()] + calls[cfa.Modelled.String()]
}

// WriteText writes the summary for a terminal, with a row for each application, or for each module if asked.
func WriteText(w io.Writer, r *wire.Release, byModule bool) {
	fmt.Fprintf(w, "%s: %s\n\n", r.Name, about(r))
	writeFigures(w, r, byModule)

	calls := edgeCount(r, cfa.Call.String())
	fmt.Fprintf(w, "\ncall edges:     %s, of which %s by data flow\n", count(calls), count(calls-directCalls(r)))
	fmt.Fprintf(w, "throw edges:    %s\n", count(edgeCount(r, cfa.Throw.String())))
	fmt.Fprintf(w, "message edges:  %s\n", count(edgeCount(r, cfa.Message.String())))
	fmt.Fprintf(w, "dynamic calls:  %s\n", describeSites(r.DynamicCalls))
	fmt.Fprintf(w, "sends:          %s\n", describeSites(r.Messages))
	fmt.Fprintf(w, "processes:      %s\n", count(len(r.Processes)))

	if n := len(r.Unmatched); n > 0 {
		fmt.Fprintf(w, "\n%s that nothing here can match:\n", report.Plural(n, "send"))
		for _, send := range r.Unmatched[:min(n, shownSends)] {
			fmt.Fprintf(w, "  %s\n", send)
		}
		if n > shownSends {
			fmt.Fprintf(w, "  and %s more, which --unmatched lists\n", count(n-shownSends))
		}
	}
	writeCaveats(w, r)
}

func writeFigures(w io.Writer, r *wire.Release, byModule bool) {
	rows := [][]string{{"application", "lines", "functions", "du-pairs", "non-trivial", "flows at " + r.Level, "widened"}}
	add := func(name string, f wire.Size) {
		rows = append(rows, []string{
			name, count(f.Lines), count(f.Functions), count(f.Pairs),
			share(f.NonTrivial, f.Pairs), count(f.Flows), count(f.Widened),
		})
	}
	if byModule {
		rows[0][0] = "module"
		for _, m := range r.Modules {
			add(m.Name, m.Size)
		}
	} else {
		for _, app := range r.Applications {
			add(app.Name, app.Size)
		}
	}
	add("total", r.Totals)
	report.WriteTable(w, "lrrrrrrr", rows)
}

func writeCaveats(w io.Writer, r *wire.Release) {
	if n := len(r.Widened); n > 0 {
		fmt.Fprintf(w, "\nWidened, and so perhaps with more edges than were found: %s. --json and --html list them.\n", report.Plural(n, "site"))
	}
	if r.TestModules > 0 {
		fmt.Fprintf(w, "\nLeft out as test code: %s.\n", report.Plural(r.TestModules, "module"))
	}
	if n := len(r.Problems); n > 0 {
		fmt.Fprintf(w, "\n%s not analyzed in full:\n", report.Plural(n, "module"))
		writeProblems(w, r)
	}
}

// writeProblems gives each problem a line, except where a whole folder's modules are left out for one cause.
func writeProblems(w io.Writer, r *wire.Release) {
	alike := func(p, q wire.Problem) bool {
		return p.Effect == wire.LeftOut && q.Effect == wire.LeftOut && p.Cause.Message == q.Cause.Message && filepath.Dir(p.File) == filepath.Dir(q.File)
	}
	for rest := r.Problems; len(rest) > 0; {
		n := 1
		for n < len(rest) && alike(rest[0], rest[n]) {
			n++
		}
		first := rest[0]
		if n > shownAlike {
			fmt.Fprintf(w, "  %s: %s in %s, each: %s\n", first.Effect, report.Plural(n, "module"), filepath.Dir(first.File), first.Cause.Message)
		} else {
			n = 1
			fmt.Fprintf(w, "  %s\n", describeProblem(first))
		}
		rest = rest[n:]
	}
}

func describeProblem(p wire.Problem) string {
	text := fmt.Sprintf("%s: %s", p.Effect, p.Cause)
	if p.Cause.File != p.File {
		text += ", in " + p.File
	}
	if p.Faults > 1 {
		text += fmt.Sprintf(" (and %s more)", count(p.Faults-1))
	}
	return text
}

func describeSites(s wire.Resolution) string {
	if s.Sites == 0 {
		return "none"
	}
	if s.Resolved == 0 {
		return report.Plural(s.Sites, "site") + ", none resolved"
	}
	return fmt.Sprintf("%s, %s resolved, %s closed; targets per site: median %d, 95th percentile %d",
		report.Plural(s.Sites, "site"), share(s.Resolved, s.Sites), share(s.Closed, s.Sites), s.Median, s.P95)
}

// Describe formats an answer of Sources or Targets on one line.
func Describe(e wire.Edge) string {
	if len(e.Open) == 0 {
		return e.String()
	}
	return e.String() + "; open: " + strings.Join(e.Open, ", ")
}
