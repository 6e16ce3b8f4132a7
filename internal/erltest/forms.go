package erltest

import (
	"slices"

	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
)

// Forms returns the abstract forms of a module as one term.
func Forms(m *ast.Module) etf.List { return slices.AppendSeq(etf.List{}, abstract.Forms(m)) }
