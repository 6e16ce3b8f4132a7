package flowgraph

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A Statement is an expression that makes its line executable. They are those
// that OTP's cover counts: each expression of a body, the qualifiers and
// templates of comprehensions, and the operands of andalso and orelse.
type Statement struct {
	At    source.Pos // on the line that it counts for
	First NodeID     // the statement has begun when this node has
}

// begin notes that the next node starts a statement, if the user wrote that.
func (b *builder) begin(e ast.Expr) {
	if e.Where().Synthetic() {
		return
	}
	b.optional = false
	if !b.inDeclaration {
		b.m.Statements = append(b.m.Statements, Statement{ast.Anchor(e), NodeID(len(b.m.Nodes))})
	}
}

// beginQualifier leaves a line to the template, if that is on it too.
func (b *builder) beginQualifier(qualifier, template ast.Expr) {
	line := func(e ast.Expr) int { return b.m.Files.Position(ast.Anchor(e)).Line }
	if template.Where().Synthetic() || line(qualifier) != line(template) {
		b.begin(qualifier)
	}
}

// beginTemplate leaves a block to its own statements, if the user wrote them.
func (b *builder) beginTemplate(template ast.Expr) {
	if block, ok := template.(*ast.Block); !ok || block.Body[0].Where().Synthetic() {
		b.begin(template)
	}
}
