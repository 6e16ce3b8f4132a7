package project

import (
	"cmp"
	"context"
	"errors"
	"io"

	"erlflow/erlparse/abstract"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
)

// Check returns the faults in the project's source, in the order of its modules. It keeps no trees.
func (p *Project) Check(ctx context.Context) ([]source.Diagnostic, error) {
	return Each(ctx, p.Modules, func(_ int, m *Module) []source.Diagnostic {
		_, diagnostics := m.Parse()
		return diagnostics
	})
}

// AbstractForms writes each module's abstract forms, in the external term format, to what create
// returns. It calls that from several goroutines. Of two modules with one name it takes the first.
func (p *Project) AbstractForms(ctx context.Context, create func(module string) (io.WriteCloser, error)) ([]source.Diagnostic, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	modules, clashes := OnePerName(p.Modules)
	diagnostics, err := Each(ctx, modules, func(_ int, m *Module) []source.Diagnostic {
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
