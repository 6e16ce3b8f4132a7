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
	"erlflow/analysis/snapshot"
	"erlflow/web"
)

var (
	//go:embed html/site.html
	siteTemplate string
	//go:embed html/site.css
	siteStyle string
)

// maxMatrix is the most applications whose dependencies are drawn as a matrix. Each one's page lists its own.
const maxMatrix = 64

// A page is what a template is given.
type page struct {
	*Report
	Tab, Title string
	App        *Application
}

// WriteSite writes a static site into a folder, and returns the path of its first page. The pages need no script and no server.
func (r *Report) WriteSite(dir string) (index string, err error) {
	pages := template.Must(template.New("").Funcs(template.FuncMap{
		"count": count, "share": share, "plural": report.Plural, "appFile": appFile, "brief": brief, "weight": weight,
		"base": filepath.Base, "join": func(names []string) string { return strings.Join(names, ", ") },
	}).Parse(siteTemplate))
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
		if err := write(tabFile(tab), tab, page{Report: r, Tab: tab, Title: tab}); err != nil {
			return "", err
		}
	}
	for i := range r.Applications {
		app := &r.Applications[i]
		if err := write(appFile(app.Name), "Application", page{r, "Applications", app.Name, app}); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, tabFile("Applications")), os.WriteFile(filepath.Join(dir, "site.css"), []byte(web.Stylesheet+siteStyle), 0o666)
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
func brief(p snapshot.Place) string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }

// weight returns how dark to shade a dependency, in percent.
func weight(d *Dependency) int {
	return min(100, 18+int(26*math.Log10(float64(d.Direct+d.Dynamic+d.Messages))))
}

// Matrix returns for each application what it needs of each, or nothing if that would not fit a page.
func (p page) Matrix() [][]*Dependency {
	if len(p.Applications) < 2 || len(p.Applications) > maxMatrix {
		return nil
	}
	matrix := make([][]*Dependency, len(p.Applications))
	for i, from := range p.Applications {
		for _, to := range p.Applications {
			matrix[i] = append(matrix[i], from.use(to.Name))
		}
	}
	return matrix
}

func (a *Application) use(name string) *Dependency {
	if i, ok := slices.BinarySearchFunc(a.Uses, name, func(d Dependency, name string) int { return strings.Compare(d.Application, name) }); ok {
		return &a.Uses[i]
	}
	return nil
}

// UsedBy returns the dependencies on the page's application, each under the name of the one that has it.
func (p page) UsedBy() (users []Dependency) {
	for _, from := range p.Applications {
		if d := from.use(p.App.Name); d != nil {
			users = append(users, Dependency{from.Name, d.Direct, d.Dynamic, d.Messages})
		}
	}
	return users
}

// A member is a module, with what its problem costs if it has one.
type member struct {
	Module
	Effect Effect
}

// Members returns the modules of the page's application.
func (p page) Members() (members []member) {
	for _, m := range p.Modules {
		if m.Application != p.App.Name {
			continue
		}
		row := member{Module: m}
		if i, ok := slices.BinarySearchFunc(p.Problems, m.File, func(p Problem, file string) int { return strings.Compare(p.File, file) }); ok {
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
