package flow

// An accessPath is what a way through a function does to a value: it loads some
// fields, filters what it finds there, and stores that in some others.
type accessPath struct {
	loads, stores stack
	filter        filter
	needs         Level
}

func (p accessPath) sameSteps(q accessPath) bool {
	return p.loads == q.loads && p.stores == q.stores && p.needs == q.needs
}

// A stack is a sequence of labels, the last on top. The zero stack is empty.
type stack int32

type stackEntry struct {
	label
	rest     stack
	depth    int16
	tails    int8 // the number of list tails on top
	repeated bool // it stands for any number of list tails
}

// A longer run of list tails than this is widened to any number. Recursion makes runs without end.
const maxTails, maxRecursiveTails = 4, 1

func (g *graph) top(s stack) stackEntry { return g.stacks.get(int32(s)) }
func (g *graph) depth(s stack) int      { return int(g.top(s).depth) }

func (g *graph) push(s stack, l label, repeated bool, tailLimit int) stack {
	top := g.top(s)
	l.shape = g.shapes.Outline(l.shape)
	switch {
	case !g.isTail(l):
		return stack(g.stacks.intern(stackEntry{label: l, rest: s, depth: top.depth + 1}))
	case top.repeated:
		return s
	case !repeated && int(top.tails) < tailLimit:
		return stack(g.stacks.intern(stackEntry{label: l, rest: s, depth: top.depth, tails: top.tails + 1}))
	}
	if top.tails > 0 {
		for g.top(s).tails > 0 {
			s = g.top(s).rest
		}
		s = g.push(s, anyTail, false, tailLimit)
	}
	return stack(g.stacks.intern(stackEntry{label: anyTail, rest: s, repeated: true, depth: top.depth}))
}

// extend emits what comes of a path and one more edge.
func (g *graph) extend(p accessPath, e *edge, emit func(accessPath)) {
	p.needs |= e.needs
	repeated := e.from == e.to && e.label == anyTail
	switch e.op {
	case store:
		p.stores = g.push(p.stores, e.label, repeated, maxTails)
		emit(p)
	case load:
		g.loadFrom(p, e.label, repeated, maxTails, emit)
	case pass:
		if p, ok := g.filtered(p, e.filter); ok {
			emit(p)
		}
	}
}

// filtered extends a path by a filter, unless that stops it.
func (g *graph) filtered(p accessPath, f filter) (accessPath, bool) {
	if p.stores == 0 {
		p.filter = g.filters.both(p.filter, f)
		return p, true
	}
	top := g.top(p.stores)
	return p, top.repeated || g.admits(f, top.label)
}

// loadFrom extends a path by a load, which undoes the last store if there is one.
func (g *graph) loadFrom(p accessPath, l label, repeated bool, tailLimit int, emit func(accessPath)) {
	if p.stores == 0 {
		if !g.filters.has(p.filter, condition{killed, int32(l.field)}) || repeated {
			p.loads = g.push(p.loads, l, repeated, tailLimit)
			p.filter = 0
			emit(p)
		}
		return
	}
	top := g.top(p.stores)
	under := p
	under.stores = top.rest
	if repeated || top.repeated && g.isTail(l) {
		emit(p)
	}
	switch {
	case top.repeated || repeated && g.matches(l, top.label):
		g.loadFrom(under, l, repeated, tailLimit, emit)
	case g.matches(l, top.label):
		emit(under)
	}
}

// concatenate extends a path by another.
func (g *graph) concatenate(p, q accessPath, tailLimit int, emit func(accessPath)) {
	p.needs |= q.needs
	g.loadAll(p, q.loads, tailLimit, func(p accessPath) {
		if p, ok := g.filtered(p, q.filter); ok {
			p.stores = g.pushAll(p.stores, q.stores, tailLimit)
			emit(p)
		}
	})
}

func (g *graph) loadAll(p accessPath, labels stack, tailLimit int, emit func(accessPath)) {
	if labels == 0 {
		emit(p)
		return
	}
	last := g.top(labels)
	g.loadAll(p, last.rest, tailLimit, func(p accessPath) { g.loadFrom(p, last.label, last.repeated, tailLimit, emit) })
}

func (g *graph) pushAll(s, labels stack, tailLimit int) stack {
	if labels == 0 {
		return s
	}
	last := g.top(labels)
	return g.push(g.pushAll(s, last.rest, tailLimit), last.label, last.repeated, tailLimit)
}

// subsumes reports whether p takes every value that q does to the same field.
func (g *graph) subsumes(p, q accessPath) bool {
	return q.needs.Allows(p.needs) && g.spans(p.loads, q.loads) && g.spans(p.stores, q.stores) && g.filters.either(p.filter, q.filter) == p.filter
}

// spans reports whether s stands for every sequence of fields that t does.
func (g *graph) spans(s, t stack) bool {
	if s == t || s == 0 {
		return s == t
	}
	switch x, y := g.top(s), g.top(t); {
	case x.depth != y.depth:
		return false
	case x.repeated:
		return g.spans(x.rest, t) || (y.repeated || y.tails > 0) && g.spans(s, y.rest)
	default:
		return t != 0 && !y.repeated && x.field == y.field && g.spans(x.rest, y.rest) && g.shapes.Covers(x.shape, y.shape)
	}
}
