package trace

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A Plan lists the sites of one module. It depends on that module alone, apart from Base.
type Plan struct {
	Module *flowgraph.Module
	Base   uint32 // the number of sites in the plans before it; see Event
	Sites  []Site // the first is a dummy

	Nodes []Probes // for each node
	Rows  []SiteID // for each clause
}

// Probes are the sites of one node. Each may be 0.
type Probes struct {
	Arrive SiteID // Enter, Before or Reach
	Resume SiteID
	Fault  SiteID

	Rounds bool // it is a Loop that reports each Round
}

// NewPlan returns the plan of a module.
func NewPlan(m *flowgraph.Module, base uint32) *Plan {
	p := planner{
		Plan: &Plan{
			Module: m, Base: base, Sites: make([]Site, 1),
			Nodes: make([]Probes, len(m.Nodes)), Rows: make([]SiteID, len(m.Clauses)),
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

// Event returns the word that reports a site.
func (p *Plan) Event(site SiteID) uint32 { return Markers + p.Base + uint32(site) }

type planner struct {
	*Plan
	calls *localCalls
}

func (p *planner) site(s Site) SiteID {
	p.Sites = append(p.Sites, s)
	return SiteID(len(p.Sites) - 1)
}

func (p *planner) node(id flowgraph.NodeID, n *flowgraph.Node) {
	m, probes := p.Module, &p.Nodes[id]
	faults := m.Fallible(n)
	switch n.Kind {
	case flowgraph.Import:
		if m.Funcs[n.Func].Head == 0 {
			probes.Arrive = p.site(Site{Kind: Enter, Node: id})
		}
	case flowgraph.Collect, flowgraph.Catch, flowgraph.Finally:
		probes.Arrive = p.site(Site{Kind: Reach, Node: id})
	case flowgraph.Comprehend:
		faults = true
	case flowgraph.Generate, flowgraph.Yield:
		faults = false
	case flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic:
		if faults = p.calls.open(n); faults {
			after := payload{m: m}
			if described := model.Of(m, n); described != nil {
				after.addModel(n, described.After)
				probes.Rounds = described.Loop != nil && p.calls.needsRounds(n, described.Loop)
			}
			probes.Resume = p.site(Site{Kind: Resume, Node: id, Payload: after.selectors})
		}
	default:
	}
	if selectors := before(m, n); len(selectors) > 0 {
		probes.Arrive = p.site(Site{Kind: Before, Node: id, Payload: selectors})
	}
	p.rows(id, n)
	if faults {
		probes.Fault = p.site(Site{Kind: Fault, Node: id})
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
		p.Rows[row] = p.site(Site{Kind: Row, Node: id, Row: row, Payload: taken.selectors})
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
