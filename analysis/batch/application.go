package batch

import (
	"maps"
	"slices"

	"erlflow/cfa"
	"erlflow/internal/distinct"
)

// An Application is the figures of one application, and what it needs of the others.
type Application struct {
	Name string `json:"name"`
	Figures
	Uses []Dependency `json:"uses"`
}

// A Dependency counts the firm edges from one application into another.
// Only Direct is a need that the source states: the rest may be calls back.
type Dependency struct {
	Application string `json:"application"`
	Direct      int    `json:"direct_calls"`
	Dynamic     int    `json:"dynamic_calls"`
	Messages    int    `json:"messages"` // requests too
}

func (r *Release) applications(modules []Module) []Application {
	var names []string
	for _, m := range modules {
		names = append(names, m.Application)
	}
	names = distinct.Sorted(names)
	apps, appOf := make([]Application, len(names)), make([]int, len(modules))
	for i, m := range modules {
		appOf[i], _ = slices.BinarySearch(names, m.Application)
		apps[appOf[i]].Name = m.Application
		apps[appOf[i]].add(m.Figures)
	}
	uses := make([]map[int]*Dependency, len(apps))
	for i := range uses {
		uses[i] = map[int]*Dependency{}
	}
	for edge := range r.edges.All(cfa.Call, cfa.Message) {
		from, to := appOf[edge.From.Module], appOf[edge.To.Module]
		if from == to {
			continue
		}
		if uses[from][to] == nil {
			uses[from][to] = &Dependency{Application: names[to]}
		}
		uses[from][to].count(edge.Via)
	}
	for i := range apps {
		apps[i].Uses = []Dependency{}
		for _, to := range slices.Sorted(maps.Keys(uses[i])) {
			apps[i].Uses = append(apps[i].Uses, *uses[i][to])
		}
	}
	return apps
}

func (d *Dependency) count(via cfa.Via) {
	switch via {
	case cfa.Direct, cfa.Modelled:
		d.Direct++
	case cfa.Send, cfa.Request, cfa.Reply:
		d.Messages++
	default:
		d.Dynamic++
	}
}
