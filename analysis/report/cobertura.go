package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"erlflow/analysis/coverage"
)

// These follow Cobertura's coverage-04.dtd. An application is a package, and a module a class.
type (
	xmlCoverage struct {
		XMLName xml.Name `xml:"coverage"`
		xmlRates
		LinesCovered    int          `xml:"lines-covered,attr"`
		LinesValid      int          `xml:"lines-valid,attr"`
		BranchesCovered int          `xml:"branches-covered,attr"`
		BranchesValid   int          `xml:"branches-valid,attr"`
		Version         string       `xml:"version,attr"`
		Timestamp       int64        `xml:"timestamp,attr"`
		Source          string       `xml:"sources>source"`
		Packages        []xmlPackage `xml:"packages>package"`
	}
	xmlRates struct {
		Lines      string `xml:"line-rate,attr"`
		Branches   string `xml:"branch-rate,attr"`
		Complexity int    `xml:"complexity,attr"` // required, and not measured
	}
	xmlPackage struct {
		Name string `xml:"name,attr"`
		xmlRates
		Classes []xmlClass `xml:"classes>class"`

		lines, branches coverage.Count
	}
	xmlClass struct {
		Name string `xml:"name,attr"`
		File string `xml:"filename,attr"`
		xmlRates
		Methods []xmlMethod `xml:"methods>method"`
		Lines   []xmlLine   `xml:"lines>line"`
	}
	xmlMethod struct {
		Name      string `xml:"name,attr"`
		Signature string `xml:"signature,attr"`
		xmlRates
		Lines []xmlLine `xml:"lines>line"`
	}
	xmlLine struct {
		Number     int    `xml:"number,attr"`
		Hits       uint64 `xml:"hits,attr"`
		Branch     bool   `xml:"branch,attr"`
		Conditions string `xml:"condition-coverage,attr,omitempty"`
	}
)

func writeCobertura(w io.Writer, s *coverage.Summary, at time.Time) error {
	root, err := filepath.Abs(s.Snapshot.Project.Root)
	if err != nil {
		return err
	}
	lines, branches := s.Figures[coverage.Lines], s.Figures[coverage.Branches]
	doc := xmlCoverage{
		xmlRates: rates(lines, branches), LinesCovered: lines.Covered, LinesValid: lines.Required,
		BranchesCovered: branches.Covered, BranchesValid: branches.Required, Version: "erlflow", Timestamp: at.UnixMilli(), Source: root,
	}
	for _, m := range s.Modules {
		i := slices.IndexFunc(doc.Packages, func(p xmlPackage) bool { return p.Name == m.App.Name })
		if i < 0 {
			i = len(doc.Packages)
			doc.Packages = append(doc.Packages, xmlPackage{Name: m.App.Name})
		}
		p := &doc.Packages[i]
		p.lines = p.lines.Plus(m.Figures[coverage.Lines])
		p.branches = p.branches.Plus(m.Figures[coverage.Branches])
		p.xmlRates = rates(p.lines, p.branches)
		p.Classes = append(p.Classes, class(m))
	}
	fmt.Fprint(w, xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	defer fmt.Fprintln(w)
	return encoder.Encode(doc)
}

func class(m *coverage.ModuleSummary) xmlClass {
	c := xmlClass{Name: m.Name, File: m.Project().Rel(m.Path), xmlRates: rates(m.Figures[coverage.Lines], m.Figures[coverage.Branches])}
	byFunction := map[*coverage.FunctionSummary][]xmlLine{}
	for _, line := range m.Lines {
		if !line.Executable {
			continue
		}
		x := xmlLine{Number: line.Number, Hits: line.Hits}
		if b := line.Branches(); b.Required > 0 {
			x.Branch = true
			x.Conditions = fmt.Sprintf("%d%% (%d/%d)", 100*b.Covered/b.Required, b.Covered, b.Required)
		}
		c.Lines = append(c.Lines, x)
		byFunction[line.Function] = append(byFunction[line.Function], x)
	}
	for _, f := range m.Functions {
		if lines := byFunction[f]; lines != nil {
			c.Methods = append(c.Methods, xmlMethod{Name: f.Name, xmlRates: rates(f.Figures[coverage.Lines], f.Figures[coverage.Branches]), Lines: lines})
		}
	}
	return c
}

func rates(lines, branches coverage.Count) xmlRates {
	rate := func(c coverage.Count) string {
		if c.Required == 0 {
			return "1"
		}
		return fmt.Sprintf("%.4f", float64(c.Covered)/float64(c.Required))
	}
	return xmlRates{Lines: rate(lines), Branches: rate(branches)}
}
