package align

import (
	"slices"

	"erlflow/erlparse/ast"
)

// maxCandidates bounds the search for one node. A generated line may have thousands that are alike.
const maxCandidates = 64

// A matcher pairs parsed nodes with built ones.
type matcher struct {
	byKey map[key][]*node // the built nodes
	known map[[2]*node]likeness
}

// A likeness says how well two trees agree, when their children are paired in place.
type likeness struct {
	score  int
	labels int  // how many are equal
	whole  bool // they agree in all labels and lines
}

// match sets the partners.
func match(written, compiled *forest) {
	m := &matcher{byKey: map[key][]*node{}, known: map[[2]*node]likeness{}}
	for _, b := range compiled.nodes {
		m.byKey[b.key] = append(m.byKey[b.key], b)
	}
	var moved []*node
	for _, p := range slices.SortedStableFunc(slices.Values(written.nodes), func(a, b *node) int { return b.size - a.size }) {
		if p.partner != nil {
			continue
		}
		if b := m.best(p); b != nil {
			m.pair(p, b)
			if b != p.inPlace {
				moved = append(moved, p)
			}
		}
	}
	for _, p := range moved {
		m.pairCopies(p)
	}
}

// best returns the built node that is most like p, or nil if none will do.
func (m *matcher) best(p *node) (best *node) {
	most := 0
	if p.inPlace != nil && p.inPlace.partner == nil {
		if m.sameHead(p, p.inPlace) { // its body may be further down, in a clause of the transform's
			return p.inPlace
		}
		best = p.inPlace
		most = m.compare(p, p.inPlace).score
	}
	if p.isConstant() && !p.isStatement { // it has nothing to cover, and a transform's own would pass for it
		return best
	}
	for _, b := range m.candidates(p) {
		if l := m.compare(p, b); l.score > most && (l.whole || l.labels > 1) {
			best = b
			most = l.score
		}
	}
	return best
}

// sameHead reports whether two nodes are clauses with the same patterns and guard.
func (m *matcher) sameHead(p, b *node) bool {
	head := func(n *node) []*node {
		return n.children[:slices.IndexFunc(n.children, func(child *node) bool { return child.isStatement })]
	}
	_, isClause := p.Node.(*ast.Clause)
	return isClause && p.key == b.key && slices.EqualFunc(head(p), head(b), func(x, y *node) bool { return m.compare(x, y).whole })
}

// candidates returns the built nodes with the key of p that are still to be had.
func (m *matcher) candidates(p *node) (free []*node) {
	all := m.byKey[p.key]
	for len(all) > 0 && all[0].partner != nil {
		all = all[1:]
	}
	m.byKey[p.key] = all
	for _, b := range all[:min(len(all), maxCandidates)] {
		if b.partner == nil && !b.reserved {
			free = append(free, b)
		}
	}
	return free
}

// pair makes two nodes partners, and those of their children that agree wholly. The others wait for their turn.
func (m *matcher) pair(p, b *node) {
	b.partner = p
	if p.partner == nil {
		p.partner = b
	}
	inPlace(p, b, func(child, other *node) {
		if other.partner == nil && m.compare(child, other).whole {
			m.pair(child, other)
		} else {
			child.inPlace = other
			other.reserved = child.key == other.key
		}
	})
}

// pairCopies is for a transform that puts the same code in several of its branches.
func (m *matcher) pairCopies(p *node) {
	for _, b := range m.candidates(p) {
		if b.partner == nil && m.compare(p, b).whole && (p.size > 1 || p.isStatement && b.isStatement) {
			m.pair(p, b)
		}
	}
}

func (m *matcher) compare(p, b *node) likeness {
	l, known := m.known[[2]*node{p, b}]
	if known {
		return l
	}
	l.score = 1
	l.whole = p.key == b.key && len(p.children) == len(b.children)
	if p.label == b.label {
		l.score += 2
		l.labels = 1
	}
	if p.line == b.line {
		l.score++
	}
	if p.Where().At == b.Where().At {
		l.score++
	}
	paired := 0
	inPlace(p, b, func(child, other *node) {
		part := m.compare(child, other)
		l.score += part.score
		l.labels += part.labels
		l.whole = l.whole && part.whole
		paired++
	})
	l.whole = l.whole && paired == len(p.children)
	m.known[[2]*node{p, b}] = l
	return l
}

// inPlace calls f for the children of two nodes that correspond: by position if they are as many, and else by key.
func inPlace(p, b *node, f func(child, other *node)) {
	if len(p.children) == len(b.children) {
		for i, child := range p.children {
			if other := b.children[i]; child.kind == other.kind || child.isUnknownMacro() {
				f(child, other)
			}
		}
		return
	}
	waiting := map[key][]*node{}
	for _, other := range b.children {
		waiting[other.key] = append(waiting[other.key], other)
	}
	for _, child := range p.children {
		if queue := waiting[child.key]; len(queue) > 0 {
			waiting[child.key] = queue[1:]
			f(child, queue[0])
		}
	}
}
