package batch

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

func newProblem(file string, effect wire.Effect, faults ...source.Diagnostic) wire.Problem {
	return wire.Problem{File: file, Effect: effect, Cause: wire.DiagnosticOf(faults[0]), Faults: len(faults)}
}

func (r *Release) report(ctx context.Context, sizes []wire.Size, opts Options) (*wire.Release, error) {
	report := &wire.Release{
		Version: wire.ReleaseVersion, Name: nameOf(r.project.Apps), OTP: r.project.Release, Level: opts.Level.String(),
		Edges: r.countEdges(), Widened: []wire.Place{},
		Problems: append([]wire.Problem{}, r.problems...),
	}
	if err := r.countFlows(ctx, report, sizes, opts); err != nil {
		return nil, err
	}
	for site := range r.edges.Sites() {
		if isCutShort(site) {
			report.Modules[site.Node.Module].Widened++
			report.Widened = append(report.Widened, r.place(site.Node))
		}
	}
	for _, m := range report.Modules {
		report.Totals.Add(m.Size)
	}
	for _, m := range r.project.Modules {
		if m.Test {
			report.TestModules++
		}
	}
	report.DynamicCalls = r.countSites(cfa.Dynamic, cfa.Looped, cfa.Spawn)
	report.Messages = r.countSites(cfa.Send, cfa.Request, cfa.Reply)
	report.Applications = r.applications(report.Modules)
	report.Processes = r.processes()
	report.Unmatched = r.unmatched()
	slices.SortStableFunc(report.Problems, func(a, b wire.Problem) int { return cmp.Compare(a.File, b.File) })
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

// countFlows fills in the report's modules, given their other figures.
func (r *Release) countFlows(ctx context.Context, report *wire.Release, sizes []wire.Size, opts Options) error {
	files := make([]*project.Module, len(r.unit.Modules))
	for i, m := range r.unit.Modules {
		files[i] = m.Module
	}
	report.Modules = make([]wire.ModuleSize, len(files))
	step := opts.Progress.counter("counting flows", len(files))
	faults, err := project.Each(ctx, files, func(i int, file *project.Module) []source.Diagnostic {
		defer step()
		m := &report.Modules[i]
		*m = wire.ModuleSize{Name: file.Name, Application: file.App.Name, File: file.Path, Size: sizes[i]}
		within := flow.Options{Scope: []flowgraph.ModuleID{flowgraph.ModuleID(i)}, Without: flow.Full &^ opts.Level}
		flows, err := flow.Analyze(r.edges, within).At(ctx, opts.Level)
		if err != nil {
			return nil // the context is cancelled, and Each says so
		}
		m.Flows = flows.Count()
		if len(flows.Incomplete()) > 0 {
			return []source.Diagnostic{project.FileDiagnostic(file.Path, source.Warning, "too many flows: only those of a lower level are counted")}
		}
		return nil
	})
	for _, d := range faults {
		report.Problems = append(report.Problems, newProblem(d.File, wire.FewerFlows, d))
	}
	return err
}

func sizeOf(m *flowgraph.Module) wire.Size {
	f := wire.Size{Modules: 1}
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

func (r *Release) countSites(vias ...cfa.Via) wire.Resolution {
	var (
		s       wire.Resolution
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
	s.Resolved = len(targets)
	if s.Resolved > 0 {
		slices.Sort(targets)
		percentile := func(p int) int { return targets[(len(targets)*p+99)/100-1] }
		s.Median, s.P95 = percentile(50), percentile(95)
	}
	return s
}
