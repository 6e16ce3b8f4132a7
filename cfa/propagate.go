package cfa

import "context"

// A setVar is a set variable: the values of a variable, a result or a part of a
// structure. They are worked out for one sort at a time, when that is first asked.
type setVar struct {
	// known is the value that the set variable is known to hold without asking.
	// If there is nothing to expand, that is all.
	known   *value
	expand  func(*query) // connects a new query to where its values come from
	sources []*setVar    // more such set variables, found as the solver goes
	queries *query
}

// A query asks for the values of one sort in one set variable, and holds those found so far.
type query struct {
	set
	sort     sort
	queued   bool
	expanded bool
	distance int32 // from the nearest site that depends on it

	of       *setVar
	next     *query   // of the same set variable
	users    []*query // which include this one
	watchers []func(*value)

	firstIDs   [4]valueID // most queries never outgrow these
	firstUsers [1]*query
}

// A propagator solves subset constraints on demand.
type propagator struct {
	values    []*value
	queries   int        // how many there are
	pending   [][]*query // by distance: asked for, and not yet expanded
	horizon   int        // no query is expanded that is further than this
	nearest   int        // no pending query is nearer than this
	worklist  []*query   // those with values that they have yet to propagate
	spareWork int        // how many more values may be handed to queries before the limits tighten
	// dropped is told of each fun that widening leaves out.
	dropped func(*value)

	setVarSlab slab[setVar]
	querySlab  slab[query]
	valueSlab  slab[value]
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

// newValue numbers a value, and gives it the set variable that holds just that.
func (p *propagator) newValue(from value) *value {
	v := p.valueSlab.next()
	*v = from
	v.id = valueID(len(p.values))
	v.singleton.known = v
	p.values = append(p.values, v)
	return v
}

func (p *propagator) constant(v value) *setVar { return &p.newValue(v).singleton }

func (p *propagator) top(id valueID) *setVar { return &p.values[id].singleton }

// lazy returns a set variable whose constraints are made only when it is asked.
func (p *propagator) lazy(expand func(*query)) *setVar {
	x := p.setVarSlab.next()
	x.expand = expand
	return x
}

// union returns a set variable to which include can add more sources.
func (p *propagator) union(sources ...*setVar) *setVar {
	x := p.setVarSlab.next()
	x.sources = sources
	return x
}

// include makes all that source holds, now or later, part of what x holds.
func (p *propagator) include(x, source *setVar) {
	x.sources = append(x.sources, source)
	for q := x.queries; q != nil; q = q.next {
		if q.expanded {
			p.pull(q, source)
		}
	}
}

// ask returns a query of a set variable. It fills as the solver runs.
func (p *propagator) ask(x *setVar, s sort, distance int32) *query {
	q := x.queries
	for q != nil && q.sort != s {
		q = q.next
	}
	if q == nil {
		q = p.querySlab.next()
		q.sort = s
		q.of = x
		q.next = x.queries
		x.queries = q
		q.ids = q.firstIDs[:0]
		q.users = q.firstUsers[:0]
		p.queries++
	} else if q.expanded || q.distance <= distance {
		return q
	}
	for len(p.pending) <= int(distance) {
		p.pending = append(p.pending, nil)
	}
	q.distance = distance
	p.pending[distance] = append(p.pending[distance], q)
	p.nearest = min(p.nearest, int(distance))
	return q
}

// pull makes a query include what a set variable holds of its sort.
//
// For funs and receivers that adds no distance. So a fun that does not escape
// is never beyond the horizon of its calls, nor a receive beyond that of its process.
func (p *propagator) pull(q *query, source *setVar) {
	if q.sort == funs || q.sort == receivers {
		p.pullFrom(q, source, 0)
	} else {
		p.pullFrom(q, source, 1)
	}
}

// pullFrom is pull for a set variable that is some distance away.
func (p *propagator) pullFrom(q *query, source *setVar, distance int32) {
	switch {
	case q.saturated():
	case source.isConstant():
		p.offer(q, source.known)
	default:
		from := p.ask(source, q.sort, q.distance+distance)
		if last := len(from.users) - 1; from == q || last >= 0 && from.users[last] == q {
			return
		}
		from.users = append(from.users, q)
		p.addAll(q, from.ids[:from.propagated])
	}
}

// watch calls visit once for each value of a sort that a set variable holds, now or later.
func (p *propagator) watch(x *setVar, s sort, visit func(*value)) { p.watchFrom(x, s, 0, visit) }

func (p *propagator) watchFrom(x *setVar, s sort, distance int32, visit func(*value)) {
	if x.isConstant() {
		if x.known.is(s) {
			visit(x.known)
		}
		return
	}
	q := p.ask(x, s, distance)
	q.watchers = append(q.watchers, visit)
	for _, id := range q.ids[:q.propagated] {
		visit(p.values[id])
	}
}

func (x *setVar) isConstant() bool { return x.known != nil && x.expand == nil }

// saturated reports whether nothing that could be added to a query would matter.
func (q *query) saturated() bool {
	return q.sort == shapesOnly && q.tops != 0 || q.sort != funs && q.full
}

// offer adds a value to a query, if it is of the query's sort.
func (p *propagator) offer(q *query, v *value) {
	if v.is(q.sort) {
		p.addAll(q, []valueID{v.id})
	}
}

func (p *propagator) addAll(q *query, ids []valueID) {
	drop := func(id valueID) {
		if q.sort == funs {
			p.dropped(p.values[id])
		}
	}
	limit := q.sort.limit()
	if p.spareWork > 0 {
		limit = highLimit
		p.spareWork -= len(ids)
	}
	for _, id := range ids {
		if q.saturated() {
			break
		}
		q.add(id, limit, drop)
	}
	if len(q.ids) > int(q.propagated) && !q.queued {
		q.queued = true
		p.worklist = append(p.worklist, q)
	}
}

// firstHorizon is how far the solver looks whatever the budget.
const firstHorizon = 8

// run goes on to the fixed point, nearest queries first (rule 17). It moves the horizon
// out for as long as there are fewer queries than the budget. What is then still beyond it is widened.
func (p *propagator) run(ctx context.Context, budget int) error {
	for steps := 0; ; steps++ {
		for p.nearest < len(p.pending) && len(p.pending[p.nearest]) == 0 {
			p.nearest++
		}
		switch waiting := p.nearest < len(p.pending); {
		case steps%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case waiting && p.nearest <= p.horizon:
			p.expand(pop(&p.pending[p.nearest]))
		case len(p.worklist) > 0:
			// The newest first: sources are asked after their users, so this is close to topological order.
			p.propagate(pop(&p.worklist))
		case !waiting:
			return nil
		case p.horizon < firstHorizon || p.queries < budget:
			p.horizon = max(p.horizon+1, firstHorizon)
		default:
			p.widenPending()
		}
	}
}

// widenPending widens the queries beyond the horizon. One that is asked again from nearer is still expanded then.
func (p *propagator) widenPending() {
	for _, queries := range p.pending {
		for _, q := range queries {
			if !q.expanded {
				p.offer(q, p.values[widened])
			}
		}
	}
	p.pending = nil
	p.nearest = 0
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

func (p *propagator) expand(q *query) {
	if q.expanded {
		return
	}
	q.expanded = true
	sources := q.of.sources
	switch {
	case q.of.expand != nil:
		q.of.expand(q)
	case q.of.known != nil:
		p.offer(q, q.of.known)
	}
	for _, source := range sources {
		p.pull(q, source)
	}
}

// propagate passes on just what a query has gained: difference propagation.
func (p *propagator) propagate(q *query) {
	delta := q.takeDelta()
	// Those that come meanwhile get the delta as they join.
	users := q.users
	watchers := q.watchers
	q.queued = false
	for _, to := range users {
		p.addAll(to, delta)
	}
	for _, visit := range watchers {
		for _, id := range delta {
			visit(p.values[id])
		}
	}
}
