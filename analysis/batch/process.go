package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"erlflow/analysis"
	"erlflow/cfa"
	"erlflow/flowgraph/draw"
)

// A Process stands for all the processes that begin in one function.
type Process struct {
	Initial     analysis.Place   `json:"initial"` // of a behaviour, its init/1
	Fun         bool             `json:"fun"`     // it begins in a fun within Initial's function
	Application string           `json:"application"`
	Names       []string         `json:"names"` // under which it may be registered
	Starts      []analysis.Place `json:"started_at"`
	SendsTo     []int            `json:"sends_to"` // indexes into Report.Processes
	// Clients are the modules that send to it from code that no process in scope is known to run.
	Clients []string `json:"clients"`
}

// String names the process by its initial function.
func (p Process) String() string {
	if p.Fun {
		return fmt.Sprintf("%s (fun, line %d)", p.Initial.Function, p.Initial.Line)
	}
	return p.Initial.Function
}

func (r *Release) processes() []Process {
	found := r.edges.Processes()
	index := make(map[cfa.Func]int, len(found))
	processes := make([]Process, len(found))
	for i, p := range found {
		m := r.modules[p.Initial.Module]
		index[p.Initial] = i
		processes[i] = Process{
			Initial: r.functionPlace(p.Initial), Fun: m.graph.Funcs[p.Initial.ID].IsFun(), Application: m.App.Name,
			Names: append([]string{}, p.Names...), Starts: []analysis.Place{}, SendsTo: []int{}, Clients: []string{},
		}
		for _, start := range p.Starts {
			processes[i].Starts = append(processes[i].Starts, r.place(start))
		}
	}
	for site := range r.edges.Sites() {
		for _, to := range site.Receivers {
			for _, from := range site.Senders {
				processes[index[from]].SendsTo = append(processes[index[from]].SendsTo, index[to])
			}
			if len(site.Senders) == 0 {
				processes[index[to]].Clients = append(processes[index[to]].Clients, r.modules[site.Node.Module].Name)
			}
		}
	}
	for i := range processes {
		p := &processes[i]
		slices.Sort(p.SendsTo)
		slices.Sort(p.Clients)
		p.SendsTo, p.Clients = slices.Compact(p.SendsTo), slices.Compact(p.Clients)
	}
	return processes
}

// A Send is a send or a request that nothing in scope can match.
type Send struct {
	At   analysis.Place `json:"at"`
	Text string         `json:"text"`
	// To has the initial functions of its destinations. It is empty if they are not known.
	To []string `json:"to"`
}

// String formats the send on one line.
func (s Send) String() string {
	if len(s.To) == 0 {
		return fmt.Sprintf("%s: no receive matches %s", s.At, s.Text)
	}
	return fmt.Sprintf("%s: no receive of %s matches %s", s.At, strings.Join(s.To, " or "), s.Text)
}

// Unmatched returns the sends whose destinations are all in scope and have no receive or
// callback that can match, and those to an unknown process that none in the whole release can.
func (r *Release) Unmatched() []Send {
	sends := []Send{}
	for site := range r.edges.Sites() {
		if site.Via != cfa.Send && site.Via != cfa.Request || len(site.Edges) > 0 || site.Why&cfa.Leaves != 0 || r.hasLooseEdge(site.Node) {
			continue
		}
		to := map[string]bool{}
		for _, f := range site.Receivers {
			to[r.modules[f.Module].graph.MFA(f.ID).String()] = true
		}
		if len(to) == 0 && site.Why&(cfa.Unknown|cfa.Widened) == 0 {
			continue // it goes to a library's own process, such as an event manager with no handlers
		}
		m := r.modules[site.Node.Module].graph
		text := cmp.Or(draw.Excerpt(m, m.Nodes[site.Node.ID].Span), "this message")
		sends = append(sends, Send{r.place(site.Node), text, append([]string{}, slices.Sorted(maps.Keys(to))...)})
	}
	return sends
}

func (r *Release) hasLooseEdge(from cfa.Node) bool {
	for range r.edges.LooseFrom(from) {
		return true
	}
	return false
}
