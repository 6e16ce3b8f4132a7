package flow

// A path is what a way through a function does to a value: it loads some
// fields, filters what it finds there, and stores that in some others.
type path struct {
	loads, stores stack
	filter        filter
	needs         Level
}

func (p path) sameSteps(q path) bool {
	return p.loads == q.loads && p.stores == q.stores && p.needs == q.needs
}

// A stack is a sequence of labels, the last on top. The zero stack is empty.
type stack int32

type cell struct {
	label
	rest     stack
	depth    int16
	run      int8 // the number of list tails on top
	repeated bool // it stands for any number of list tails
}

// A longer run of list tails than this is widened to any number. Recursion makes runs without end.
const plainRun, recursiveRun = 4, 1

func (g *graph) top(s stack) cell  { return g.cells.get(int32(s)) }
func (g *graph) depth(s stack) int { return int(g.top(s).depth) }

func (g *graph) push(s stack, l label, repeated bool, maxRun int) stack {
	top := g.top(s)
	switch l.shape = g.shapes.Outline(l.shape); {
	case !g.isTail(l):
		return stack(g.cells.intern(cell{label: l, rest: s, depth: top.depth + 1}))
	case top.repeated:
		return s
	case !repeated && int(top.run) < maxRun:
		return stack(g.cells.intern(cell{label: l, rest: s, depth: top.depth, run: top.run + 1}))
	}
	if top.run > 0 {
		for g.top(s).run > 0 {
			s = g.top(s).rest
		}
		s = g.push(s, anyTail, false, maxRun)
	}
	return stack(g.cells.intern(cell{label: anyTail, rest: s, repeated: true, depth: top.depth}))
}

// cross extends a path by an edge, and emits what comes of it.
func (g *graph) cross(p path, e *edge, emit func(path)) {
	p.needs |= e.needs
	switch repeated := e.from == e.to && e.label == anyTail; e.op {
	case store:
		p.stores = g.push(p.stores, e.label, repeated, plainRun)
		emit(p)
	case load:
		g.loadFrom(p, e.label, repeated, plainRun, emit)
	case pass:
		if p, ok := g.filtered(p, e.filter); ok {
			emit(p)
		}
	}
}

// filtered extends a path by a filter, unless that stops it.
func (g *graph) filtered(p path, f filter) (path, bool) {
	if p.stores == 0 {
		p.filter = g.filters.both(p.filter, f)
		return p, true
	}
	top := g.top(p.stores)
	return p, top.repeated || g.admits(f, top.label)
}

// loadFrom extends a path by a load, which undoes the last store if there is one.
func (g *graph) loadFrom(p path, l label, repeated bool, maxRun int, emit func(path)) {
	if p.stores == 0 {
		if !g.filters.has(p.filter, test{killed, int32(l.field)}) || repeated {
			p.loads, p.filter = g.push(p.loads, l, repeated, maxRun), 0
			emit(p)
		}
		return
	}
	top, under := g.top(p.stores), p
	under.stores = top.rest
	if repeated || top.repeated && g.isTail(l) {
		emit(p)
	}
	switch {
	case top.repeated || repeated && g.opens(l, top.label):
		g.loadFrom(under, l, repeated, maxRun, emit)
	case g.opens(l, top.label):
		emit(under)
	}
}

// concatenate extends a path by another.
func (g *graph) concatenate(p, q path, maxRun int, emit func(path)) {
	p.needs |= q.needs
	g.loadAll(p, q.loads, maxRun, func(p path) {
		if p, ok := g.filtered(p, q.filter); ok {
			p.stores = g.pushAll(p.stores, q.stores, maxRun)
			emit(p)
		}
	})
}

func (g *graph) loadAll(p path, labels stack, maxRun int, emit func(path)) {
	if labels == 0 {
		emit(p)
		return
	}
	last := g.top(labels)
	g.loadAll(p, last.rest, maxRun, func(p path) { g.loadFrom(p, last.label, last.repeated, maxRun, emit) })
}

func (g *graph) pushAll(s, labels stack, maxRun int) stack {
	if labels == 0 {
		return s
	}
	last := g.top(labels)
	return g.push(g.pushAll(s, last.rest, maxRun), last.label, last.repeated, maxRun)
}

// subsumes reports whether p takes every value that q does to the same place.
func (g *graph) subsumes(p, q path) bool {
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
		return g.spans(x.rest, t) || (y.repeated || y.run > 0) && g.spans(s, y.rest)
	default:
		return t != 0 && !y.repeated && x.field == y.field && g.spans(x.rest, y.rest) && g.shapes.Covers(x.shape, y.shape)
	}
}
