package align

import (
	"slices"

	"erlflow/erlparse/ast"
)

// standIn puts a block with the span of a user's statement around the synthetic one that has taken its place.
func standIn(written, compiled *forest) {
	byLine := map[line][]*node{}
	for _, b := range compiled.nodes {
		if canStandIn(b) {
			byLine[b.line] = append(byLine[b.line], b)
		}
	}
	for _, p := range slices.Backward(written.nodes) { // the outer statement's block goes outside
		if !p.isStatement || p.partner != nil && p.partner.isStatement || inVanishedFun(p) {
			continue
		}
		if b := substitute(p, byLine); b != nil && canStandIn(b) {
			*b.slot = &ast.Block{Loc: ast.Loc{Span: p.Where().Span, At: ast.Anchor(p.Node)}, Body: []ast.Expr{*b.slot}}
		}
	}
}

func canStandIn(b *node) bool { return b.slot != nil && b.Where().Synthetic() }

// inVanishedFun reports whether a node was in a fun that a transform has turned into data, as with ets:fun2ms.
func inVanishedFun(p *node) bool {
	for above := p.parent; above != nil && above.partner == nil; above = above.parent {
		if _, isFun := above.Node.(*ast.Fun); isFun {
			return true
		}
	}
	return false
}

// substitute returns the built statement that begins where a parsed one did, or nil.
func substitute(p *node, byLine map[line][]*node) *node {
	if b := p.partner; b != nil {
		for b != nil && !b.isStatement {
			b = b.parent
		}
		if b == nil || b.line != p.line && isAlternative(b) {
			return nil
		}
		return b
	}
	above := pairedAncestor(p)
	if above == nil {
		return nil
	}
	if i := slices.IndexFunc(byLine[p.line], above.partner.holds); i >= 0 {
		return byLine[p.line][i]
	}
	if above == p.parent {
		return inSamePlace(p)
	}
	return nil
}

// isAlternative reports whether a built node is in one of several synthetic clauses.
// It may never run: qlc keeps the code of a filter that it also turns into a match specification.
func isAlternative(b *node) bool {
	for ; b.parent != nil && b.partner == nil; b = b.parent {
		isOtherClause := func(sibling *node) bool { return sibling != b && sibling.kind == b.kind }
		if _, isClause := b.Node.(*ast.Clause); isClause && slices.ContainsFunc(b.parent.children, isOtherClause) {
			return true
		}
	}
	return false
}

// inSamePlace returns the built statement that is as far from the partner of an earlier one as p is from that.
func inSamePlace(p *node) *node {
	siblings, others := statementsOf(p.parent), statementsOf(p.parent.partner)
	index := slices.Index(siblings, p)
	for i, earlier := range slices.Backward(siblings[:index]) {
		if earlier.partner != nil && earlier.partner.parent == p.parent.partner {
			index += slices.Index(others, earlier.partner) - i
			break
		}
	}
	if index < len(others) {
		return others[index]
	}
	return nil
}

func statementsOf(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return !child.isStatement })
}
