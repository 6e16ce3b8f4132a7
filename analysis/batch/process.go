package batch

import (
	"cmp"
	"slices"

	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/flowgraph/draw"
	"erlflow/internal/distinct"
)

func (r *Release) newProcess(initial cfa.Func) wire.Process {
	m := r.unit.Modules[initial.Module]
	return wire.Process{
		Initial: wire.PlaceOf(m.FunctionPlace(initial.ID)), Fun: m.Graph.Funcs[initial.ID].IsFun(), Application: m.App.Name,
		Names: []string{}, Starts: []wire.Place{}, SendsTo: []int{}, MaySendTo: []int{}, Clients: []string{},
	}
}

func (r *Release) processes() []wire.Process {
	found := r.edges.Processes()
	index := make(map[cfa.Func]int, len(found))
	processes := make([]wire.Process, len(found))
	for i, p := range found {
		index[p.Initial] = i
		processes[i] = r.newProcess(p.Initial)
		processes[i].Names = append(processes[i].Names, p.Names...)
		for _, start := range p.Starts {
			processes[i].Starts = append(processes[i].Starts, r.place(start))
		}
	}
	for site := range r.edges.Sites() {
		m := r.unit.Modules[site.Node.Module]
		for _, to := range site.Receivers {
			receiver := &processes[index[to]]
			doubtful := site.Why&cfa.Widened != 0 && receiver.Application != m.App.Name
			for _, from := range site.Senders {
				sender := &processes[index[from]]
				switch {
				case site.ToSelf && from != to:
				case doubtful:
					sender.MaySendTo = append(sender.MaySendTo, index[to])
				default:
					sender.SendsTo = append(sender.SendsTo, index[to])
				}
			}
			if !doubtful && !site.ToSelf && (len(site.Senders) == 0 || site.MoreSenders) {
				receiver.Clients = append(receiver.Clients, m.Name)
			}
		}
	}
	for i := range processes {
		p := &processes[i]
		p.SendsTo = distinct.Sorted(p.SendsTo)
		p.Clients = distinct.Sorted(p.Clients)
		p.MaySendTo = slices.DeleteFunc(distinct.Sorted(p.MaySendTo), func(to int) bool { return slices.Contains(p.SendsTo, to) })
	}
	return processes
}

// unmatched returns the sends whose destinations are all in scope and have no receive or
// callback that can match, and those to an unknown process that none in the whole release can.
// A crowd of libraries' receives that would take anything is no match.
func (r *Release) unmatched() []wire.Send {
	sends := []wire.Send{}
	for site := range r.edges.Sites() {
		if site.Via != cfa.Send && site.Via != cfa.Request || len(site.Edges) > 0 || site.Why&cfa.Leaves != 0 {
			continue
		}
		known := site.Why&(cfa.Unknown|cfa.Widened) == 0
		if !known && r.hasLooseEdge(site.Node) {
			continue
		}
		if slices.ContainsFunc(site.Receivers, func(f cfa.Func) bool { return len(losses(r.unit.Modules[f.Module])) > 0 }) {
			continue // its receive may be in a function that could not be read
		}
		to := []string{}
		for _, f := range site.Receivers {
			to = append(to, r.newProcess(f).String())
		}
		if len(to) == 0 && known {
			continue // it goes to a library's own process, such as an event manager with no handlers
		}
		m := r.unit.Modules[site.Node.Module].Graph
		text := cmp.Or(draw.Excerpt(m, m.Nodes[site.Node.ID].Span), m.FormatNode(site.Node.ID)) // a beam has no text
		sends = append(sends, wire.Send{At: r.place(site.Node), Text: text, To: distinct.Sorted(to)})
	}
	return sends
}

func (r *Release) hasLooseEdge(from cfa.Node) bool {
	for range r.edges.LooseFrom(from) {
		return true
	}
	return false
}
