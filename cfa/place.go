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
	sort      sort
	queued    bool
	connected bool
	distance  int32 // from the nearest site that depends on it

	place    *place
	next     *cell // of the same place
	into     []*cell
	watchers []func(*value)

	firstIDs  [4]valueID // most cells never outgrow these
	firstInto [1]*cell
}

// A propagator solves subset constraints on demand.
type propagator struct {
	values  []*value
	cells   int       // how many there are
	fresh   [][]*cell // by distance: asked for, and not yet connected
	horizon int       // no cell is connected that is further than this
	nearest int       // no fresh cell is nearer than this
	grown   []*cell
	spare   int // how many more values may be handed to cells before the limits tighten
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
		if c.connected {
			p.pull(c, source)
		}
	}
}

// ask returns a cell of a place. It fills as the solver runs.
func (p *propagator) ask(at *place, s sort, distance int32) *cell {
	c := at.cells
	for c != nil && c.sort != s {
		c = c.next
	}
	if c == nil {
		c = p.cellSlab.next()
		c.sort, c.place, c.next, at.cells = s, at, at.cells, c
		c.ids, c.into = c.firstIDs[:0], c.firstInto[:0]
		p.cells++
	} else if c.connected || c.distance <= distance {
		return c
	}
	for len(p.fresh) <= int(distance) {
		p.fresh = append(p.fresh, nil)
	}
	c.distance, p.fresh[distance], p.nearest = distance, append(p.fresh[distance], c), min(p.nearest, int(distance))
	return c
}

// pull makes a cell include what a place holds of its sort.
//
// For funs and receivers that adds no distance. So a fun that does not escape
// is never beyond the horizon of its calls, nor a receive beyond that of its process.
func (p *propagator) pull(c *cell, source *place) {
	if c.sort == funs || c.sort == receivers {
		p.pullFrom(c, source, 0)
	} else {
		p.pullFrom(c, source, 1)
	}
}

// pullFrom is pull for a place that is some distance away.
func (p *propagator) pullFrom(c *cell, source *place, distance int32) {
	switch {
	case c.saturated():
	case source.isConstant():
		p.offer(c, source.sure)
	default:
		from := p.ask(source, c.sort, c.distance+distance)
		if last := len(from.into) - 1; from == c || last >= 0 && from.into[last] == c {
			return
		}
		from.into = append(from.into, c)
		p.addAll(c, from.ids[:from.published])
	}
}

// watch calls visit once for each value of a sort that a place holds, now or later.
func (p *propagator) watch(at *place, s sort, visit func(*value)) { p.watchFrom(at, s, 0, visit) }

func (p *propagator) watchFrom(at *place, s sort, distance int32, visit func(*value)) {
	if at.isConstant() {
		if at.sure.is(s) {
			visit(at.sure)
		}
		return
	}
	c := p.ask(at, s, distance)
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
	limit := c.sort.limit()
	if p.spare > 0 {
		limit, p.spare = roomyLimit, p.spare-len(ids)
	}
	for _, id := range ids {
		if c.saturated() {
			break
		}
		c.add(id, limit, drop)
	}
	if len(c.ids) > int(c.published) && !c.queued {
		c.queued = true
		p.grown = append(p.grown, c)
	}
}

// firstHorizon is how far the solver looks whatever the budget.
const firstHorizon = 8

// run goes on to the fixed point, nearest questions first. It moves the horizon
// out for as long as there are fewer cells than the budget. What is then still beyond it is widened.
func (p *propagator) run(ctx context.Context, budget int) error {
	for steps := 0; ; steps++ {
		for p.nearest < len(p.fresh) && len(p.fresh[p.nearest]) == 0 {
			p.nearest++
		}
		switch waiting := p.nearest < len(p.fresh); {
		case steps%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case waiting && p.nearest <= p.horizon:
			p.connect(pop(&p.fresh[p.nearest]))
		case len(p.grown) > 0:
			// The newest first: sources are asked after their users, so this is close to topological order.
			p.passOn(pop(&p.grown))
		case !waiting:
			return nil
		case p.horizon < firstHorizon || p.cells < budget:
			p.horizon = max(p.horizon+1, firstHorizon)
		default:
			p.giveUp()
		}
	}
}

// giveUp widens the cells beyond the horizon. One that is asked again from nearer is still connected then.
func (p *propagator) giveUp() {
	for _, cells := range p.fresh {
		for _, c := range cells {
			if !c.connected {
				p.offer(c, p.values[widened])
			}
		}
	}
	p.fresh, p.nearest = nil, 0
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

func (p *propagator) connect(c *cell) {
	if c.connected {
		return
	}
	c.connected = true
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
