package batch

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/report"
	"erlflow/analysis/wire"
	"erlflow/internal/theme"
)

var (
	//go:embed html/pages.html
	pageTemplates string
	//go:embed html/pages.css
	pageStyle string
)

// maxMatrix is the most applications whose dependencies are drawn as a matrix. Each one's page lists its own.
const maxMatrix = 64

// A page is what a template is given.
type page struct {
	*wire.Release
	Tab, Title string
	App        *wire.Application
}

// WritePages writes a report as HTML into a folder, and returns the path of the first page. The pages need no script and no server.
func WritePages(dir string, r *wire.Release) (index string, err error) {
	pages := template.Must(template.New("").Funcs(template.FuncMap{
		"count": count, "share": share, "plural": report.Plural, "appFile": appFile, "brief": brief, "weight": weight,
		"about": about, "edgeCount": edgeCount, "base": filepath.Base, "join": func(names []string) string { return strings.Join(names, ", ") },
	}).Parse(pageTemplates))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	write := func(file, name string, p page) error {
		var text bytes.Buffer
		if err := pages.ExecuteTemplate(&text, name, p); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, file), text.Bytes(), 0o666)
	}
	for _, tab := range []string{"Applications", "Processes", "Findings"} {
		if err := write(tabFile(tab), tab, page{Release: r, Tab: tab, Title: tab}); err != nil {
			return "", err
		}
	}
	for i := range r.Applications {
		app := &r.Applications[i]
		if err := write(appFile(app.Name), "Application", page{r, "Applications", app.Name, app}); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, tabFile("Applications")), os.WriteFile(filepath.Join(dir, "site.css"), []byte(theme.Stylesheet+pageStyle), 0o666)
}

func tabFile(tab string) string {
	if tab == "Applications" {
		return "index.html"
	}
	return strings.ToLower(tab) + ".html"
}

// appFile returns the name of an application's page. It is safe as a file's name, also where case does not count, and in a URL.
func appFile(name string) string {
	file := []byte("app-")
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' {
			file = append(file, c)
		} else {
			file = fmt.Appendf(file, "-%02x", c)
		}
	}
	return string(file) + ".html"
}

// brief returns a place without its folders.
func brief(p wire.Place) string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }

// weight returns how dark to shade a dependency, in percent.
func weight(d *wire.Dependency) int {
	return min(100, 18+int(26*math.Log10(float64(d.Direct+d.Dynamic+d.Messages))))
}

// Matrix returns for each application what it needs of each, or nothing if that would not fit a page.
func (p page) Matrix() [][]*wire.Dependency {
	if len(p.Applications) < 2 || len(p.Applications) > maxMatrix {
		return nil
	}
	matrix := make([][]*wire.Dependency, len(p.Applications))
	for i, from := range p.Applications {
		for _, to := range p.Applications {
			matrix[i] = append(matrix[i], dependency(from, to.Name))
		}
	}
	return matrix
}

// dependency returns what an application needs of the named one, or nil.
func dependency(a wire.Application, name string) *wire.Dependency {
	if i, ok := slices.BinarySearchFunc(a.Uses, name, func(d wire.Dependency, name string) int { return strings.Compare(d.Application, name) }); ok {
		return &a.Uses[i]
	}
	return nil
}

// UsedBy returns the dependencies on the page's application, each under the name of the one that has it.
func (p page) UsedBy() (users []wire.Dependency) {
	for _, from := range p.Applications {
		if d := dependency(from, p.App.Name); d != nil {
			users = append(users, wire.Dependency{Application: from.Name, Direct: d.Direct, Dynamic: d.Dynamic, Messages: d.Messages})
		}
	}
	return users
}

// A member is a module, with what its problem costs if it has one.
type member struct {
	wire.ModuleSize
	Effect wire.Effect
}

// Members returns the modules of the page's application.
func (p page) Members() (members []member) {
	for _, m := range p.Modules {
		if m.Application != p.App.Name {
			continue
		}
		row := member{ModuleSize: m}
		if i, ok := slices.BinarySearchFunc(p.Problems, m.File, func(p wire.Problem, file string) int { return strings.Compare(p.File, file) }); ok {
			row.Effect = p.Problems[i].Effect
		}
		members = append(members, row)
	}
	return members
}

type processGroup struct {
	Application string
	Indexes     []int
}

// ProcessGroups returns the processes by application. They are in the order of their files, which keeps each one's together.
func (p page) ProcessGroups() (groups []processGroup) {
	for i, process := range p.Processes {
		if len(groups) == 0 || groups[len(groups)-1].Application != process.Application {
			groups = append(groups, processGroup{Application: process.Application})
		}
		last := &groups[len(groups)-1]
		last.Indexes = append(last.Indexes, i)
	}
	return groups
}

// Senders returns, for each process, those that send to it.
func (p page) Senders() [][]int {
	senders := make([][]int, len(p.Processes))
	for from, process := range p.Processes {
		for _, to := range process.SendsTo {
			senders[to] = append(senders[to], from)
		}
	}
	return senders
}

// Links returns what the template of that name needs to link to some processes.
func (p page) Links(processes []int) (links []processLink) {
	for _, i := range processes {
		links = append(links, processLink{i, p.Processes[i].String()})
	}
	return links
}

type processLink struct {
	Index int
	Name  string
}
