package cfa

import "context"

// A place holds values. What it holds is worked out for one sort at a time, when that is first asked.
type place struct {
	// sure is the value that the place is known to hold without asking.
	// If there is no rule, that is all.
	sure    *value
	rule    func(*cell) // connects a new cell to where its values come from
	sources []*place    // more such places, found as the solver goes
	cells   *cell
}

// A cell is the values of one sort in one place.
type cell struct {
	set
	sort   sort
	queued bool

	place    *place
	next     *cell // of the same place
	into     []*cell
	watchers []func(*value)

	firstIDs  [4]valueID // most cells never outgrow these
	firstInto [1]*cell
}

// A propagator solves subset constraints on demand.
type propagator struct {
	values []*value
	fresh  []*cell // asked for, and not yet connected
	grown  []*cell
	// lost is told of each fun that widening leaves out.
	lost func(*value)

	placeSlab slab[place]
	cellSlab  slab[cell]
	valueSlab slab[value]
}

// A slab allocates small objects many at a time.
type slab[T any] []T

func (s *slab[T]) next() *T {
	if len(*s) == 0 {
		*s = make([]T, 128)
	}
	next := &(*s)[0]
	*s = (*s)[1:]
	return next
}

// newValue numbers a value, and gives it the place that holds just that.
func (p *propagator) newValue(from value) *value {
	v := p.valueSlab.next()
	*v = from
	v.id, v.alone.sure = valueID(len(p.values)), v
	p.values = append(p.values, v)
	return v
}

func (p *propagator) constant(v value) *place { return &p.newValue(v).alone }

func (p *propagator) open(id valueID) *place { return &p.values[id].alone }

func (p *propagator) ruled(rule func(*cell)) *place {
	at := p.placeSlab.next()
	at.rule = rule
	return at
}

// union returns a place to which include can add more sources.
func (p *propagator) union(sources ...*place) *place {
	at := p.placeSlab.next()
	at.sources = sources
	return at
}

// include makes all that source holds, now or later, part of what at holds.
func (p *propagator) include(at, source *place) {
	at.sources = append(at.sources, source)
	for c := at.cells; c != nil; c = c.next {
		p.pull(c, source)
	}
}

// ask returns a cell of a place. It fills as the solver runs.
func (p *propagator) ask(at *place, s sort) *cell {
	for c := at.cells; c != nil; c = c.next {
		if c.sort == s {
			return c
		}
	}
	c := p.cellSlab.next()
	c.sort, c.place, c.next, at.cells = s, at, at.cells, c
	c.ids, c.into = c.firstIDs[:0], c.firstInto[:0]
	p.fresh = append(p.fresh, c)
	return c
}

// pull makes a cell include what a place holds of its sort.
func (p *propagator) pull(c *cell, source *place) {
	switch {
	case c.saturated():
	case source.isConstant():
		p.offer(c, source.sure)
	default:
		from := p.ask(source, c.sort)
		if last := len(from.into) - 1; from == c || last >= 0 && from.into[last] == c {
			return
		}
		from.into = append(from.into, c)
		p.addAll(c, from.ids[:from.published])
	}
}

// watch calls visit once for each value of a sort that a place holds, now or later.
func (p *propagator) watch(at *place, s sort, visit func(*value)) {
	if at.isConstant() {
		if at.sure.is(s) {
			visit(at.sure)
		}
		return
	}
	c := p.ask(at, s)
	c.watchers = append(c.watchers, visit)
	for _, id := range c.ids[:c.published] {
		visit(p.values[id])
	}
}

func (at *place) isConstant() bool { return at.sure != nil && at.rule == nil }

// saturated reports whether nothing that could be added to a cell would matter.
func (c *cell) saturated() bool {
	return c.sort == forms && c.open != 0 || c.sort != funs && c.full
}

// offer adds a value to a cell, if it is of the cell's sort.
func (p *propagator) offer(c *cell, v *value) {
	if v.is(c.sort) {
		p.addAll(c, []valueID{v.id})
	}
}

func (p *propagator) addAll(c *cell, ids []valueID) {
	drop := func(id valueID) {
		if c.sort == funs {
			p.lost(p.values[id])
		}
	}
	for _, id := range ids {
		if c.saturated() {
			break
		}
		c.add(id, c.sort.limit(), drop)
	}
	if len(c.ids) > int(c.published) && !c.queued {
		c.queued = true
		p.grown = append(p.grown, c)
	}
}

// run goes on to the fixed point.
//
// Questions are connected before answers move, and the newest answer moves
// first. Sources are asked after their users, so this is close to topological order.
func (p *propagator) run(ctx context.Context) error {
	for steps := 0; ; steps++ {
		switch {
		case steps%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case len(p.fresh) > 0:
			p.connect(pop(&p.fresh))
		case len(p.grown) > 0:
			p.passOn(pop(&p.grown))
		default:
			return nil
		}
	}
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

func (p *propagator) connect(c *cell) {
	sources := c.place.sources
	switch {
	case c.place.rule != nil:
		c.place.rule(c)
	case c.place.sure != nil:
		p.offer(c, c.place.sure)
	}
	for _, source := range sources {
		p.pull(c, source)
	}
}

func (p *propagator) passOn(c *cell) {
	news, into, watchers := c.publish(), c.into, c.watchers
	c.queued = false
	for _, to := range into {
		p.addAll(to, news)
	}
	for _, visit := range watchers {
		for _, id := range news {
			visit(p.values[id])
		}
	}
}
