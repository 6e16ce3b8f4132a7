package project

import (
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/source"
)

// decodeBeam reads a module from its debug_info. A beam without that is no
// error in any source, so it gets a warning.
func (m *Module) decodeBeam() (*ast.Module, []source.Diagnostic) {
	unusable := func(err error) (*ast.Module, []source.Diagnostic) {
		return nil, []source.Diagnostic{FileDiagnostic(m.Path, source.Warning, err.Error()+", so the module is left out")}
	}
	data, err := m.App.project.files.read(m.Path)
	if err != nil {
		return unusable(err)
	}
	beam, err := beamfile.Parse([]byte(data))
	if err != nil {
		return unusable(err)
	}
	forms, err := beam.Forms()
	if err != nil {
		return unusable(err)
	}
	return abstract.From(forms, abstract.Options{Release: m.App.project.Release})
}
