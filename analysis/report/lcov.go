package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"erlflow/analysis/coverage"
)

// lcovText keeps a name from ending its field or its record, since the format has no escapes.
var lcovText = strings.NewReplacer("\n", " ", "\r", " ")

// writeLCOV writes a tracefile, as geninfo(1) describes it.
func writeLCOV(w io.Writer, s *coverage.Summary) {
	for _, m := range s.Modules {
		if m.Figures[coverage.Lines].Required == 0 { // genhtml refuses a file with nothing in it
			continue
		}
		totals := func(found, hit, name string) {
			fmt.Fprintf(w, "%s:%d\n%s:%d\n", found, m.Figures[name].Required, hit, m.Figures[name].Covered)
		}
		fmt.Fprintf(w, "TN:\nSF:%s\n", lcovText.Replace(m.Project().Rel(m.Path)))
		for _, f := range m.Functions {
			name := strings.ReplaceAll(lcovText.Replace(f.Name), ",", ";")
			if f.Counted {
				fmt.Fprintf(w, "FN:%d,%s\nFNDA:%d,%s\n", f.Place.Line, name, f.Hits, name)
			}
		}
		totals("FNF", "FNH", coverage.Functions)
		for _, line := range m.Lines {
			writeBranches(w, line)
		}
		totals("BRF", "BRH", coverage.Branches)
		for _, line := range m.Lines {
			if line.Executable {
				fmt.Fprintf(w, "DA:%d,%d\n", line.Number, line.Hits)
			}
		}
		totals("LF", "LH", coverage.Lines)
		fmt.Fprintln(w, "end_of_record")
	}
}

func writeBranches(w io.Writer, line *coverage.Line) {
	for block, choice := range line.Choices {
		for branch, hits := range choice.Taken {
			taken := "-"
			if choice.Reached {
				taken = strconv.FormatUint(hits, 10)
			}
			fmt.Fprintf(w, "BRDA:%d,%d,%d,%s\n", line.Number, block, branch, taken)
		}
	}
}
