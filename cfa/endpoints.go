package cfa

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A Process stands for all the processes that begin in one function. That of a behaviour begins in init/1.
type Process struct {
	Initial Func
	Starts  []Node   // the sites that start it, in order
	Names   []string // under which it may be registered, in order
}

// Processes returns the processes, ordered by initial function.
func (e *Edges) Processes() []Process { return e.processes }

func (s *solver) listProcesses() []Process {
	var all []Process
	for _, p := range s.processes {
		for _, f := range p.initial {
			one := Process{Initial: f, Names: p.names}
			if p.start.ID != 0 {
				one.Starts = []Node{p.start}
			}
			all = append(all, one)
		}
	}
	for _, msg := range s.messages { // an event handler joins a process that is already there
		for _, p := range msg.to {
			if msg.channel == model.Start {
				all = append(all, Process{Initial: p.initial[0], Starts: []Node{msg.node}})
			}
		}
	}
	slices.SortFunc(all, func(a, b Process) int { return flowgraph.CompareRefs(a.Initial, b.Initial) })
	var merged []Process
	for _, p := range all {
		if len(merged) == 0 || merged[len(merged)-1].Initial != p.Initial {
			merged = append(merged, Process{Initial: p.Initial})
		}
		last := &merged[len(merged)-1]
		last.Starts = append(last.Starts, p.Starts...)
		last.Names = append(last.Names, p.Names...)
	}
	for i := range merged {
		p := &merged[i]
		slices.SortFunc(p.Starts, flowgraph.CompareRefs)
		slices.Sort(p.Names)
		p.Starts, p.Names = slices.Compact(p.Starts), slices.Compact(p.Names)
	}
	return merged
}

// Ends are the processes at both ends of a message, each by its initial function. Those of outside code are left out.
type Ends struct {
	Senders, Receivers []Func
	MoreSenders        bool // the set of senders was widened
	ToSelf             bool // each sender sends only to itself
}

func (s *solver) ends(msg *message) Ends {
	if msg.senders == nil {
		return Ends{}
	}
	var from, to []Func
	for _, id := range msg.senders.ids {
		if p := s.values[id].process; p != nil {
			from = append(from, p.initial...)
		}
	}
	for _, p := range msg.to {
		to = append(to, p.initial...)
	}
	slices.SortFunc(from, flowgraph.CompareRefs)
	slices.SortFunc(to, flowgraph.CompareRefs)
	return Ends{slices.Compact(from), slices.Compact(to), msg.senders.tops&Widened != 0, msg.toSelf}
}
