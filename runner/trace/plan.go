package trace

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A Plan lists the points of one module. It depends on that module alone, apart from Base.
type Plan struct {
	Module *flowgraph.Module
	Base   uint32  // the number of points in the plans before it; see Event
	Points []Point // the first is a dummy

	Nodes []NodePoints // for each node
	Rows  []PointID    // for each clause
}

// NodePoints are the points of one node. Each may be 0.
type NodePoints struct {
	Arrive PointID // Enter, Before or Reach
	Resume PointID
	Fault  PointID

	Iterations bool // it is a Loop that reports each Iteration
}

// NewPlan returns the plan of a module.
func NewPlan(m *flowgraph.Module, base uint32) *Plan {
	p := planner{
		Plan: &Plan{
			Module: m, Base: base, Points: make([]Point, 1),
			Nodes: make([]NodePoints, len(m.Nodes)), Rows: make([]PointID, len(m.Clauses)),
		},
		calls: newLocalCalls(m),
	}
	for id := flowgraph.NodeID(1); int(id) < len(m.Nodes); id++ {
		if n := &m.Nodes[id]; !m.Funcs[n.Func].Outside {
			p.node(id, n)
		}
	}
	return p.Plan
}

// Event returns the word that reports a point.
func (p *Plan) Event(point PointID) uint32 { return Markers + p.Base + uint32(point) }

type planner struct {
	*Plan
	calls *localCalls
}

func (p *planner) point(s Point) PointID {
	p.Points = append(p.Points, s)
	return PointID(len(p.Points) - 1)
}

func (p *planner) node(id flowgraph.NodeID, n *flowgraph.Node) {
	m, points := p.Module, &p.Nodes[id]
	faults := m.Fallible(n)
	switch n.Kind {
	case flowgraph.Import:
		if m.Funcs[n.Func].Head == 0 {
			points.Arrive = p.point(Point{Kind: Enter, Node: id})
		}
	case flowgraph.Collect, flowgraph.Catch, flowgraph.Finally:
		points.Arrive = p.point(Point{Kind: Reach, Node: id})
	case flowgraph.Comprehend:
		faults = true
	case flowgraph.Generate, flowgraph.Yield:
		faults = false
	case flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic:
		faults = p.calls.reportsEnd(n)
		if faults {
			after := payload{m: m}
			if described := model.Of(m, n); described != nil {
				after.addModel(n, described.After)
				points.Iterations = described.Loop != nil && p.calls.needsIterations(n, described.Loop)
			}
			points.Resume = p.point(Point{Kind: Resume, Node: id, Payload: after.selectors})
		}
	default:
	}
	if selectors := before(m, n); len(selectors) > 0 {
		points.Arrive = p.point(Point{Kind: Before, Node: id, Payload: selectors})
	}
	p.rows(id, n)
	if faults {
		points.Fault = p.point(Point{Kind: Fault, Node: id})
	}
}

func (p *planner) rows(id flowgraph.NodeID, n *flowgraph.Node) {
	m := p.Module
	for row := range n.Rows.All() {
		if n.Kind == flowgraph.Generate && row == n.Rows.End-1 {
			break
		}
		taken, patterns := payload{m: m}, m.List(m.Clauses[row].Patterns)
		if n.Kind == flowgraph.Receive && len(patterns) > 0 {
			taken.add(OriginOf, 0)
		}
		for _, pattern := range patterns {
			taken.addKeys(pattern)
		}
		taken.addGuard(m.Clauses[row].Guard)
		p.Rows[row] = p.point(Point{Kind: Row, Node: id, Row: row, Payload: taken.selectors})
	}
}

// before returns what the replay must know before it can run a node.
func before(m *flowgraph.Module, n *flowgraph.Node) []Selector {
	p, args := payload{m: m}, m.List(n.Args)
	switch {
	case n.Kind == flowgraph.Eval || n.Kind == flowgraph.Match:
		p.addKeys(n.Term)
	case n.Kind == flowgraph.Yield && len(args) == 2:
		p.add(model.Key, args[0])
	default:
		if described := model.Of(m, n); described != nil {
			p.addModel(n, described.Before)
		}
	}
	return p.selectors
}
