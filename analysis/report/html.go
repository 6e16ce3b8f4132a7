package report

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"erlflow/analysis/coverage"
	"erlflow/analysis/snapshot"
	"erlflow/internal/theme"
)

var (
	//go:embed html/report.html
	pageTemplate string
	//go:embed html/report.css
	pageStyle string
)

// What a page shows of the gaps and of a line's tests. The commands list all.
const (
	overviewGroups = 10
	moduleGroups   = 50
	groupGaps      = 6
	lineTests      = 8
)

// page is parsed on first use, so that other commands do not wait for it.
var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Option("missingkey=zero").Funcs(template.FuncMap{
		"percent": percent, "ratio": ratio, "feasibility": feasibility, "plural": Plural, "name": name, "grade": grade, "anchor": anchor,
		"meaning": func(level string) string { return levelMeanings[level] },
	}).Parse(pageTemplate))
})

// A htmlReport is one file with every page in it. The fragment of the URL says which is shown, so it needs no script.
type htmlReport struct {
	*coverage.Summary
	Title, About     string
	Style            template.CSS
	Caveats, Omitted []string
	LevelNames       []string
	Columns          []string
	Main             string
	Gaps             htmlGaps
	Pages            []htmlModule
}

type htmlModule struct {
	*coverage.ModuleSummary
	Gaps    htmlGaps
	Listing template.HTML
}

type htmlGaps struct {
	Count, Groups int
	Shown         []htmlGroup
}

type htmlGroup struct {
	coverage.Flow
	Route      []stop
	Others     []coverage.Flow
	More, Size int
}

func writeHTML(ctx context.Context, w io.Writer, s *coverage.Summary) error {
	groups, err := s.Gaps(ctx, s.Level, s.Filter)
	if err != nil {
		return err
	}
	r := htmlReport{
		Summary: s, Title: s.Snapshot.Project.Name(), About: about(s), Style: template.CSS(theme.Stylesheet + pageStyle),
		Caveats: caveats(s), Omitted: omissions(s), LevelNames: levelNames(s), Columns: columns(s), Main: s.Level.String(),
	}
	if r.Gaps, err = showGaps(ctx, groups, overviewGroups); err != nil {
		return err
	}
	byModule := groupsByModule(groups)
	for _, m := range s.Modules {
		gaps, err := showGaps(ctx, byModule[m.Module], moduleGroups)
		if err != nil {
			return err
		}
		r.Pages = append(r.Pages, htmlModule{m, gaps, listing(s, m, byModule[m.Module])})
	}
	return page().Execute(w, r)
}

// groupsByModule gives each module the part of each group whose gaps end in it.
func groupsByModule(groups []coverage.GapGroup) map[*snapshot.Module][]coverage.GapGroup {
	byModule := map[*snapshot.Module][]coverage.GapGroup{}
	for _, group := range groups {
		first := group.Gaps[0].To.Module
		if !slices.ContainsFunc(group.Gaps, func(gap coverage.Flow) bool { return gap.To.Module != first }) {
			byModule[first] = append(byModule[first], group) // as is usual, and a group may be large
			continue
		}
		parts := map[*snapshot.Module][]coverage.Flow{}
		for _, gap := range group.Gaps {
			parts[gap.To.Module] = append(parts[gap.To.Module], gap)
		}
		for m, gaps := range parts {
			byModule[m] = append(byModule[m], coverage.GapGroup{Where: group.Where, Gaps: gaps})
		}
	}
	return byModule
}

func showGaps(ctx context.Context, groups []coverage.GapGroup, most int) (htmlGaps, error) {
	gaps := htmlGaps{Count: CountGaps(groups), Groups: len(groups)}
	for _, group := range groups[:min(most, len(groups))] {
		route, err := stops(ctx, group.Gaps[0])
		if err != nil {
			return gaps, err
		}
		shown := min(groupGaps, len(group.Gaps))
		gaps.Shown = append(gaps.Shown, htmlGroup{group.Gaps[0], route, group.Gaps[1:shown], len(group.Gaps) - shown, len(group.Gaps)})
	}
	return gaps, nil
}

// grade returns the class that colours a meter.
func grade(c coverage.Count) string {
	switch share := c.Feasible().Percent(); {
	case share < 50:
		return "low"
	case share < 80:
		return "middling"
	}
	return ""
}

// anchor returns the link to a line of a module's page, or for a place in a header to the page.
func anchor(p snapshot.Place) string {
	if p.File != p.Module.Path {
		return "#" + moduleID(p.Module.Name)
	}
	return fmt.Sprintf("#%s.%d", moduleID(p.Module.Name), p.Line)
}

// moduleID returns the ID of a module's page, in characters that mean the same in HTML and in a URL.
func moduleID(name string) string {
	return "m-" + strings.NewReplacer("%", "~", "+", "~20", ".", "~2E", "~", "~7E").Replace(url.QueryEscape(name))
}

// ID returns the ID of the module's page.
func (m htmlModule) ID() string { return moduleID(m.Name) }

// Others returns the criteria that have no tile of their own.
func (r htmlReport) Others() []string {
	return slices.DeleteFunc(slices.Clone(r.Criteria), func(name string) bool {
		return name == coverage.Lines || name == coverage.Branches || name == coverage.Functions
	})
}
