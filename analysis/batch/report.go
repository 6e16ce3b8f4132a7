package batch

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// reportVersion changes when a field of a Report goes or changes its meaning.
const reportVersion = 1

// A Report is the outcome of a batch. Its lists are never nil.
type Report struct {
	Version int     `json:"version"`
	Name    string  `json:"name"`
	OTP     int     `json:"otp"`   // the release of the language
	Level   string  `json:"level"` // of the flows
	Totals  Figures `json:"totals"`

	// Edges counts the firm edges by kind, and then by how they come about.
	Edges        map[string]map[string]int `json:"edges"`
	DynamicCalls Sites                     `json:"dynamic_calls"`
	Messages     Sites                     `json:"messages"`

	Applications []Application `json:"applications"`
	Modules      []Module      `json:"modules"`
	Processes    []Process     `json:"processes"`
	Unmatched    []Send        `json:"unmatched_sends"`

	Widened     []snapshot.Place `json:"widened_sites"` // those that may have more edges than were found
	Problems    []Problem        `json:"problems"`
	TestModules int              `json:"test_modules"` // they are left out
}

// Figures are the size of some modules.
type Figures struct {
	Modules    int `json:"modules"`
	Lines      int `json:"lines"`
	Functions  int `json:"functions"`
	Pairs      int `json:"du_pairs"`
	NonTrivial int `json:"non_trivial_du_pairs"`
	Flows      int `json:"flows"` // within each module
	Widened    int `json:"widened_sites"`
}

func (f *Figures) add(g Figures) {
	f.Modules += g.Modules
	f.Lines += g.Lines
	f.Functions += g.Functions
	f.Pairs += g.Pairs
	f.NonTrivial += g.NonTrivial
	f.Flows += g.Flows
	f.Widened += g.Widened
}

// A Module is the figures of one module.
type Module struct {
	Name        string `json:"name"`
	Application string `json:"application"`
	File        string `json:"file"`
	Figures
}

// A Problem is a module that was not analyzed in full.
type Problem struct {
	File   string              `json:"file"`
	Effect Effect              `json:"effect"`
	Cause  snapshot.Diagnostic `json:"cause"`  // the first
	Faults int                 `json:"faults"` // how many there are; erlflow check lists them
}

// An Effect is what a problem costs.
type Effect string

// The effects.
const (
	LeftOut    Effect = "left out"
	Partial    Effect = "read in part"
	FewerFlows Effect = "flows incomplete"
)

func newProblem(file string, effect Effect, faults ...source.Diagnostic) Problem {
	return Problem{file, effect, snapshot.Diagnostics(faults[:1])[0], len(faults)}
}

func (r *Release) report(ctx context.Context, opts Options) (*Report, error) {
	report := &Report{
		Version: reportVersion, Name: nameOf(r.project.Apps), OTP: r.project.Release, Level: opts.Level.String(),
		Edges: r.countEdges(), Widened: []snapshot.Place{},
		Problems: append([]Problem{}, r.problems...),
	}
	if err := r.measure(ctx, report, opts); err != nil {
		return nil, err
	}
	for site := range r.edges.Sites() {
		if isCutShort(site) {
			report.Modules[site.Node.Module].Widened++
			report.Widened = append(report.Widened, r.place(site.Node))
		}
	}
	for _, m := range report.Modules {
		report.Totals.add(m.Figures)
	}
	for _, m := range r.project.Modules {
		if m.Test {
			report.TestModules++
		}
	}
	report.DynamicCalls = r.countSites(cfa.Dynamic, cfa.Looped, cfa.Spawn)
	report.Messages = r.countSites(cfa.Send, cfa.Request, cfa.Reply)
	report.Applications, report.Processes, report.Unmatched = r.applications(report.Modules), r.processes(), r.Unmatched()
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return cmp.Compare(a.File, b.File) })
	return report, nil
}

// isCutShort reports whether a site would have more firm edges, were it not for one of the solver's caps.
func isCutShort(site cfa.Site) bool { return site.Why&(cfa.Widened|cfa.Crowded) != 0 }

// nameOf returns the name of the only application, or else of the folder that holds them all.
func nameOf(apps []*project.App) string {
	if len(apps) == 1 {
		return apps[0].Name
	}
	root, _ := filepath.Abs(apps[0].Dir) // if that fails, so has reading the project
	for _, app := range apps {
		dir, _ := filepath.Abs(app.Dir)
		for !strings.HasPrefix(dir+string(filepath.Separator), root+string(filepath.Separator)) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	if base := filepath.Base(root); base == "lib" || base == "apps" {
		root = filepath.Dir(root)
	}
	return filepath.Base(root)
}

// measure fills in the report's modules.
func (r *Release) measure(ctx context.Context, report *Report, opts Options) error {
	files := make([]*project.Module, len(r.modules))
	for i, m := range r.modules {
		files[i] = m.Module
	}
	report.Modules = make([]Module, len(files))
	step := opts.Progress.counter("counting flows", len(files))
	faults, err := project.Each(ctx, files, func(i int, file *project.Module) []source.Diagnostic {
		defer step()
		m := &report.Modules[i]
		*m = Module{file.Name, file.App.Name, file.Path, r.modules[i].size}
		within := flow.Options{Scope: []flowgraph.ModuleID{flowgraph.ModuleID(i)}, Without: flow.Full &^ opts.Level}
		flows, err := flow.Analyze(r.edges, within).At(ctx, opts.Level)
		if err != nil {
			return nil // the context is cancelled, and Each says so
		}
		if m.Flows = flows.Count(); len(flows.Incomplete()) > 0 {
			return []source.Diagnostic{project.FileDiagnostic(file.Path, source.Warning, "too many flows: only those of a lower level are counted")}
		}
		return nil
	})
	for _, d := range faults {
		report.Problems = append(report.Problems, newProblem(d.File, FewerFlows, d))
	}
	return err
}

func sizeOf(m *flowgraph.Module) Figures {
	f := Figures{Modules: 1}
	f.Pairs, f.NonTrivial = m.CountPairs()
	for _, function := range m.Functions() {
		if !function.Outside {
			f.Functions++
		}
	}
	if files := m.Files.Files(); len(files) > 0 && files[0].Text != "" {
		f.Lines = strings.Count(strings.TrimSuffix(files[0].Text, "\n"), "\n") + 1
	}
	return f
}

func (r *Release) countEdges() map[string]map[string]int {
	counts := map[string]map[string]int{cfa.Call.String(): {}, cfa.Throw.String(): {}, cfa.Message.String(): {}}
	for via, n := range r.edges.Count() {
		counts[via.Kind().String()][via.String()] = n
	}
	return counts
}

// Sites says how well the sites of some kind are resolved.
type Sites struct {
	Sites    int `json:"sites"`
	Resolved int `json:"resolved"` // they have a firm edge
	Closed   int `json:"closed"`   // they can reach nothing but their firm edges
	Widened  int `json:"widened"`
	// The number of firm edges of a resolved site.
	Median int `json:"median_targets"`
	P95    int `json:"p95_targets"`
}

func (r *Release) countSites(vias ...cfa.Via) Sites {
	var (
		s       Sites
		targets []int
	)
	for site := range r.edges.Sites() {
		if !slices.Contains(vias, site.Via) {
			continue
		}
		s.Sites++
		if len(site.Edges) > 0 {
			targets = append(targets, len(site.Edges))
		}
		if site.Why == 0 {
			s.Closed++
		} else if isCutShort(site) {
			s.Widened++
		}
	}
	if s.Resolved = len(targets); s.Resolved > 0 {
		slices.Sort(targets)
		percentile := func(p int) int { return targets[(len(targets)*p+99)/100-1] }
		s.Median, s.P95 = percentile(50), percentile(95)
	}
	return s
}
