// Package report writes coverage for people and for other tools.
//
// Every format is written from one coverage.Summary, so what is measured and
// what is left out are the same in all. Output depends on nothing but that
// summary: it has no times, apart from Cobertura's, and its order is that of the source.
//
// The formats for other tools name files from the project's root, and know
// only lines, branches and functions. Their totals are the sums of their lines.
package report

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/store"
	"erlflow/analysis/wire"
)

// A Format is a way to write a report.
type Format string

// The formats.
const (
	Text      Format = "text"
	JSON      Format = "json"
	HTML      Format = "html"
	Markdown  Format = "markdown"
	LCOV      Format = "lcov"
	Cobertura Format = "cobertura"
)

// Formats lists the formats.
var Formats = []Format{Text, JSON, HTML, Markdown, LCOV, Cobertura}

// ShowsFlows reports whether the format has the figures of the levels, which are most of a summary's work.
func (f Format) ShowsFlows() bool { return f != LCOV && f != Cobertura }

// ShowsAll reports whether the format has every criterion, and each module's recommended level.
func (f Format) ShowsAll() bool { return f == Text || f == JSON || f == HTML }

// Shows reports whether the format has a criterion's figures. A summary need not count the others.
func (f Format) Shows(c *criteria.Criterion) bool { return f.ShowsAll() || f == Markdown && c.Recorded }

// Options choose a format and its details.
type Options struct {
	Format    Format
	Functions bool      // in Text and Markdown, give each function a row
	Time      time.Time // Cobertura's timestamp
}

// Write writes a report.
func Write(ctx context.Context, w io.Writer, s *coverage.Summary, options Options) (err error) {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	switch options.Format {
	case Text:
		writeText(out, s, options.Functions)
	case JSON:
		err = wire.Write(out, wire.ReportOf(s))
	case HTML:
		err = writeHTML(ctx, out, s)
	case Markdown:
		err = writeMarkdown(ctx, out, s, options.Functions)
	case LCOV:
		writeLCOV(out, s)
	case Cobertura:
		err = writeCobertura(out, s, options.Time)
	default:
		err = fmt.Errorf("no such format %q", options.Format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Caveats returns, as sentences without their full stops, the reasons for which the coverage says less than it seems to.
func Caveats(c *coverage.Coverage) []string {
	caveats := Staleness(c)
	for _, reason := range c.Incomplete {
		caveats = append(caveats, "incomplete: "+reason)
	}
	return caveats
}

// Staleness returns the caveats about code that has changed.
func Staleness(c *coverage.Coverage) (caveats []string) {
	var dropped, partial []string
	for _, stale := range c.Stale {
		if stale.Partial {
			partial = append(partial, stale.Module)
		} else {
			dropped = append(dropped, stale.Module)
		}
	}
	if len(dropped) > 0 {
		caveats = append(caveats, fmt.Sprintf("stale: the source of %s has changed since it was measured, so it counts as not run", some(dropped)))
	}
	if len(partial) > 0 {
		caveats = append(caveats, fmt.Sprintf("stale: some runs measured another version of %s, and are not credited there", some(partial)))
	}
	return caveats
}

// caveats adds those that only a summary knows.
func caveats(s *coverage.Summary) []string {
	all := Caveats(s.Coverage)
	if len(s.Limited) > 0 {
		all = append(all, "incomplete: there are more flows than the analysis lists in "+some(s.Limited))
	}
	if len(s.Unread) > 0 {
		all = append(all, "incomplete: the figures lack code that cannot be read, in "+some(s.Unread))
	}
	if s.Unpredicted > 0 {
		all = append(all, fmt.Sprintf("unpredicted: %s happened that the analysis did not list; see erlflow flows --unpredicted", Plural(s.Unpredicted, "flow")))
	}
	for _, fault := range s.MarkFaults {
		all = append(all, fmt.Sprintf("infeasible: %s:%d: %s", fault.File, fault.Line, fault.Message))
	}
	return all
}

// omissions says which modules are not measured, with a sentence for each reason.
func omissions(s *coverage.Summary) (sentences []string) {
	var reasons []string
	names := map[string][]string{}
	for _, m := range s.Omitted {
		reason := string(m.Omissions.Module)
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], m.Name)
	}
	for _, reason := range reasons {
		sentences = append(sentences, fmt.Sprintf("left out as %s: %s", reason, some(names[reason])))
	}
	return sentences
}

// about says what was measured, and by what.
func about(s *coverage.Summary) string {
	text := Plural(len(s.Modules), "module")
	if changes := s.Filter.Changes; changes != nil {
		text = fmt.Sprintf("What changed since %s, in %s", changes.Since, text)
	}
	outcomes := map[store.Outcome]int{}
	for _, test := range s.Tests {
		outcomes[test.Outcome]++
	}
	if len(s.Tests) > 0 {
		text += ", " + Plural(len(s.Tests), "test")
	}
	for _, outcome := range []store.Outcome{store.Failed, store.Unfinished, store.Skipped} {
		if n := outcomes[outcome]; n > 0 {
			text += fmt.Sprintf(", %d %s", n, outcome)
		}
	}
	if len(s.Runners) > 0 {
		text += ", runner " + strings.Join(s.Runners, " and ")
	}
	return text + ", scope " + string(s.Scope)
}

// some joins the first few of some names.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// Plural returns a number with its regular noun.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// percent formats the share that is covered, if there is one.
func percent(c coverage.Count) string {
	if c.Required == 0 || c.MoreThan {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", c.Percent())
}

// ratio formats both numbers.
func ratio(c coverage.Count) string {
	if c.MoreThan {
		return fmt.Sprintf("more than %d", c.Required)
	}
	return fmt.Sprintf("%d of %d", c.Covered, c.Required)
}

// feasibility gives the second figure of a count that has infeasible requirements, and else "".
func feasibility(c coverage.Count) string {
	if c.Infeasible == 0 {
		return ""
	}
	return fmt.Sprintf("%s without the %d infeasible", percent(c.Feasible()), c.Infeasible)
}

// levelNames returns the keys of the summary's levels.
func levelNames(s *coverage.Summary) (names []string) {
	for _, level := range s.Levels {
		names = append(names, level.String())
	}
	return names
}

// columns returns the keys of the figures that a table of modules or functions has.
func columns(s *coverage.Summary) []string {
	return append([]string{coverage.Lines, coverage.Branches}, levelNames(s)...)
}

// levelMeanings say what each standard level adds.
var levelMeanings = map[string]string{
	"pairs": "a definition to its own uses",
	"a":     "and through other variables",
	"as":    "and through structures",
	"asf":   "and into funs",
	"asrf":  "and out of calls",
	"asrfm": "and in messages",
}
