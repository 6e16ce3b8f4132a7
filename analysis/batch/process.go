package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph/draw"
	"erlflow/internal/distinct"
)

// A Process stands for all the processes that begin in one function.
type Process struct {
	Initial     snapshot.Place   `json:"initial"` // of a behaviour, its init/1
	Fun         bool             `json:"fun"`     // it begins in a fun within Initial's function
	Application string           `json:"application"`
	Names       []string         `json:"names"` // under which it may be registered
	Starts      []snapshot.Place `json:"started_at"`
	SendsTo     []int            `json:"sends_to"` // indexes into Report.Processes
	// MaySendTo has the others to which a widened site of another application than theirs leads. Most are false.
	MaySendTo []int `json:"may_send_to"`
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

func (r *Release) newProcess(initial cfa.Func) Process {
	m := r.modules[initial.Module]
	return Process{
		Initial: r.functionPlace(initial), Fun: m.graph.Funcs[initial.ID].IsFun(), Application: m.App.Name,
		Names: []string{}, Starts: []snapshot.Place{}, SendsTo: []int{}, MaySendTo: []int{}, Clients: []string{},
	}
}

func (r *Release) processes() []Process {
	found := r.edges.Processes()
	index := make(map[cfa.Func]int, len(found))
	processes := make([]Process, len(found))
	for i, p := range found {
		index[p.Initial], processes[i] = i, r.newProcess(p.Initial)
		processes[i].Names = append(processes[i].Names, p.Names...)
		for _, start := range p.Starts {
			processes[i].Starts = append(processes[i].Starts, r.place(start))
		}
	}
	for site := range r.edges.Sites() {
		m := r.modules[site.Node.Module]
		for _, to := range site.Receivers {
			receiver := &processes[index[to]]
			doubtful := site.Why&cfa.Widened != 0 && receiver.Application != m.App.Name
			for _, from := range site.Senders {
				switch sender := &processes[index[from]]; {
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
		p.SendsTo, p.Clients = distinct.Sorted(p.SendsTo), distinct.Sorted(p.Clients)
		p.MaySendTo = slices.DeleteFunc(distinct.Sorted(p.MaySendTo), func(to int) bool { return slices.Contains(p.SendsTo, to) })
	}
	return processes
}

// A Send is a send or a request that nothing in scope can match.
type Send struct {
	At   snapshot.Place `json:"at"`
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
// A crowd of libraries' receives that would take anything is no match.
func (r *Release) Unmatched() []Send {
	sends := []Send{}
	for site := range r.edges.Sites() {
		if site.Via != cfa.Send && site.Via != cfa.Request || len(site.Edges) > 0 || site.Why&cfa.Leaves != 0 {
			continue
		}
		known := site.Why&(cfa.Unknown|cfa.Widened) == 0
		if !known && r.hasLooseEdge(site.Node) {
			continue
		}
		if slices.ContainsFunc(site.Receivers, func(f cfa.Func) bool { return r.modules[f.Module].partial }) {
			continue // its receive may be in a function that could not be read
		}
		to := []string{}
		for _, f := range site.Receivers {
			to = append(to, r.newProcess(f).String())
		}
		if len(to) == 0 && known {
			continue // it goes to a library's own process, such as an event manager with no handlers
		}
		m := r.modules[site.Node.Module].graph
		text := cmp.Or(draw.Excerpt(m, m.Nodes[site.Node.ID].Span), m.FormatNode(site.Node.ID)) // a beam has no text
		sends = append(sends, Send{r.place(site.Node), text, distinct.Sorted(to)})
	}
	return sends
}

func (r *Release) hasLooseEdge(from cfa.Node) bool {
	for range r.edges.LooseFrom(from) {
		return true
	}
	return false
}
