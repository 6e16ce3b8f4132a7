package report_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/report"
	"erlflow/analysis/snapshot"
	"erlflow/internal/golden"
	"erlflow/internal/theme"
)

const sample = "testdata/sample"

// summary returns the coverage of the sample's tests. Its names are ones that each format must escape.
func summary(t *testing.T) *coverage.Summary {
	t.Helper()
	p, err := project.Open([]string{sample}, project.Config{Release: 27})
	require.NoError(t, err)
	s, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)
	require.Empty(t, s.Diagnostics)
	run, err := measure.Run(t.Context(), s, measure.Tests{Calls: []string{`pick:'<b>|*,&'(true, 0)`, `pick:'<b>|*,&'(false, 1)`}})
	require.NoError(t, err)
	require.Zero(t, run.Status)
	for i := range run.Data.Tests {
		run.Data.Tests[i].Duration = time.Millisecond
	}
	c, err := coverage.Join(t.Context(), s, run.Data, "")
	require.NoError(t, err)
	summary, err := c.Summary(t.Context(), coverage.Request{Level: flow.Full, Criteria: c.Criteria()[:1]})
	require.NoError(t, err)
	return summary
}

func write(t *testing.T, s *coverage.Summary, format report.Format) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, report.Write(t.Context(), &out, s, report.Options{Format: format, Functions: true, Time: time.UnixMilli(1)}))
	return out.String()
}

func TestFormats(t *testing.T) {
	s := summary(t)
	root, err := filepath.Abs(sample)
	require.NoError(t, err)
	styles := regexp.MustCompile(`(?s)<style>.*</style>`)
	for _, format := range report.Formats {
		text := strings.ReplaceAll(write(t, s, format), root, "ROOT")
		if format == report.HTML {
			assert.Contains(t, text, theme.Stylesheet)
			assert.NotContains(t, text, "<b>")
			text = styles.ReplaceAllString(text, "<style></style>")
		}
		golden.Equal(t, "testdata/"+string(format)+".golden", text)
	}
}

func TestEveryLinkInTheHTMLLeadsSomewhere(t *testing.T) {
	page := write(t, summary(t), report.HTML)
	links := regexp.MustCompile(`href="#([^"]+)"`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, links)
	for _, link := range links {
		assert.Contains(t, page, `id="`+link[1]+`"`)
	}
}

func TestGenhtmlAgreesWithOurTotals(t *testing.T) {
	s := summary(t)
	dir := t.TempDir()
	info := filepath.Join(dir, "lcov.info")
	require.NoError(t, os.WriteFile(info, []byte(write(t, s, report.LCOV)), 0o666))
	genhtml := exec.CommandContext(t.Context(), "genhtml", "--branch-coverage", "--output-directory", dir, info)
	genhtml.Dir = sample
	out, err := genhtml.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.NotContains(t, string(bytes.ToLower(out)), "warning")
	for _, name := range []string{coverage.Lines, coverage.Branches, coverage.Functions} {
		assert.Contains(t, string(out), fmt.Sprintf("(%d of %d %s)", s.Figures[name].Covered, s.Figures[name].Required, name))
	}
}

func TestCoberturaTotalsAreTheSumsOfItsLines(t *testing.T) {
	var doc struct {
		LinesValid      int `xml:"lines-valid,attr"`
		LinesCovered    int `xml:"lines-covered,attr"`
		BranchesValid   int `xml:"branches-valid,attr"`
		BranchesCovered int `xml:"branches-covered,attr"`
		Lines           []struct {
			Hits       int    `xml:"hits,attr"`
			Conditions string `xml:"condition-coverage,attr"`
		} `xml:"packages>package>classes>class>lines>line"`
	}
	require.NoError(t, xml.Unmarshal([]byte(write(t, summary(t), report.Cobertura)), &doc))
	var lines, branches coverage.Count
	for _, line := range doc.Lines {
		lines = lines.Plus(coverage.Count{Required: 1, Covered: min(line.Hits, 1)})
		if line.Conditions != "" {
			var more coverage.Count
			_, err := fmt.Sscanf(line.Conditions, "%d%% (%d/%d)", new(int), &more.Covered, &more.Required)
			require.NoError(t, err)
			branches = branches.Plus(more)
		}
	}
	assert.Equal(t, coverage.Count{Required: doc.LinesValid, Covered: doc.LinesCovered}, lines)
	assert.Equal(t, coverage.Count{Required: doc.BranchesValid, Covered: doc.BranchesCovered}, branches)
	assert.NotZero(t, branches.Covered)
}
