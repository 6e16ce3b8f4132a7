package analysis

import (
	"cmp"
	"context"
	"errors"
	"io"

	"erlflow/analysis/project"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
)

// Check returns the faults in a project's source, in the order of its modules. It keeps no trees.
func Check(ctx context.Context, p *project.Project) ([]source.Diagnostic, error) {
	return project.Each(ctx, p.Modules, func(_ int, m *project.Module) []source.Diagnostic {
		_, diagnostics := m.Parse()
		return diagnostics
	})
}

// AbstractForms writes each module's abstract forms, in the external term format, to what create
// returns. It calls that from several goroutines. Of two modules with one name it takes the first.
func AbstractForms(ctx context.Context, p *project.Project, create func(module string) (io.WriteCloser, error)) ([]source.Diagnostic, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	modules, clashes := Distinct(p.Modules)
	diagnostics, err := project.Each(ctx, modules, func(_ int, m *project.Module) []source.Diagnostic {
		tree, diagnostics := m.Parse()
		if tree != nil {
			out, err := create(m.Name)
			if err == nil {
				err = errors.Join(etf.WriteList(out, len(tree.Forms), abstract.Forms(tree)), out.Close())
			}
			if err != nil {
				fail(err)
			}
		}
		return diagnostics
	})
	return append(clashes, diagnostics...), cmp.Or(context.Cause(ctx), err)
}

// Distinct returns one module of each name, as a VM can load only one, and warns of the others.
// That is the first source, or else the first beam, which may have been stripped.
func Distinct(all []*project.Module) (modules []*project.Module, clashes []source.Diagnostic) {
	chosen := map[string]*project.Module{}
	for _, m := range all {
		if other := chosen[m.Name]; other == nil || other.IsBeam() && !m.IsBeam() {
			chosen[m.Name] = m
		}
	}
	for _, m := range all {
		if other := chosen[m.Name]; other == m {
			modules = append(modules, m)
		} else if !m.Test || !other.Test { // applications often each have a test helper of one name
			clashes = append(clashes, project.FileDiagnostic(m.Path, source.Warning, "left out, since "+other.Path+" is a module of the same name"))
		}
	}
	return modules, clashes
}
