package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/internal/distinct"
	"erlflow/internal/parallel"
)

// A Module is a file that holds one module: its source or, failing that, its beam.
type Module struct {
	Name string // as the file is named
	Path string
	App  *App
	Size int64
	Test bool // it lies in a test folder, or is an EUnit module or a suite

	onlyInTestBuild bool
}

// Project returns the project that the module is part of.
func (m *Module) Project() *Project { return m.App.project }

// IsBeam reports whether the module has no source, and is read from its debug_info.
func (m *Module) IsBeam() bool { return filepath.Ext(m.Path) == ".beam" }

// Options returns how the build would read the module.
func (m *Module) Options() erlparse.Options { return m.options(m.App.project.config.Testing) }

// TestOptions returns how a test build would read the module.
func (m *Module) TestOptions() erlparse.Options { return m.options(true) }

// Transforms returns the parse transforms that the build, or its test build, names for the module.
func (m *Module) Transforms(testing bool) []string { return m.settings(testing).transforms }

// isTestBuild reports whether a test build reads the module: as asked, or since no other does.
func (m *Module) isTestBuild(testing bool) bool { return testing || m.Test || m.onlyInTestBuild }

func (m *Module) settings(testing bool) *settings {
	if m.isTestBuild(testing) && m.App.test != nil {
		return m.App.test
	}
	return &m.App.build
}

func (m *Module) options(testing bool) erlparse.Options {
	p := m.App.project
	opts := erlparse.Options{
		Release:  p.Release,
		Includes: slices.Clone(p.config.Includes),
		Defines:  map[string]string{},
		Features: map[string]bool{},
		LibDir:   p.LibDir,
		Files:    p.loader,
	}
	if m.isTestBuild(testing) {
		opts.Defines["TEST"] = ""
	}
	m.settings(testing).addTo(&opts)
	maps.Copy(opts.Defines, p.config.Defines)
	return opts
}

// Parse reads the module afresh. The tree is nil only if the file cannot be used; a diagnostic says why.
func (m *Module) Parse() (*ast.Module, []source.Diagnostic) { return m.ParseWith(m.Options()) }

// ParseWith is Parse with the given options.
func (m *Module) ParseWith(options erlparse.Options) (*ast.Module, []source.Diagnostic) {
	if m.IsBeam() {
		return m.decodeBeam()
	}
	return erlparse.Parse(m.Path, options)
}

// Each calls work for every module, with its index, on every core. The largest
// go first, so that no core is left alone with one at the end.
//
// It returns what the calls report, in the order of the modules; a fault in a
// header is reported once. A panic costs that module only, and is reported as an error in it.
func Each(ctx context.Context, modules []*Module, work func(i int, m *Module) []source.Diagnostic) ([]source.Diagnostic, error) {
	order := make([]int, len(modules))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(modules[j].Size, modules[i].Size) })

	reports := make([][]source.Diagnostic, len(modules))
	err := parallel.For(ctx, len(order), func(_ context.Context, rank int) error {
		i := order[rank]
		defer func() {
			if fault := recover(); fault != nil {
				message := fmt.Sprintf("erlflow failed on this module, and left it out: %v", fault)
				reports[i] = []source.Diagnostic{FileDiagnostic(modules[i].Path, source.Error, message)}
			}
		}()
		reports[i] = work(i, modules[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return distinct.Stable(slices.Concat(reports...)), nil
}

// OnePerName returns one module of each name, as a VM can load only one, and warns of the others.
// That is the first source, or else the first beam, which may have been stripped.
func OnePerName(all []*Module) (modules []*Module, clashes []source.Diagnostic) {
	chosen := map[string]*Module{}
	for _, m := range all {
		if other := chosen[m.Name]; other == nil || other.IsBeam() && !m.IsBeam() {
			chosen[m.Name] = m
		}
	}
	for _, m := range all {
		if other := chosen[m.Name]; other == m {
			modules = append(modules, m)
		} else if !m.Test || !other.Test { // applications often each have a test helper of one name
			clashes = append(clashes, FileDiagnostic(m.Path, source.Warning, "left out, since "+other.Path+" is a module of the same name"))
		}
	}
	return modules, clashes
}
