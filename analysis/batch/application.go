package batch

import (
	"maps"
	"slices"

	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/internal/distinct"
)

func (r *Release) applications(modules []wire.ModuleSize) []wire.Application {
	var names []string
	for _, m := range modules {
		names = append(names, m.Application)
	}
	names = distinct.Sorted(names)
	apps := make([]wire.Application, len(names))
	appOf := make([]int, len(modules))
	for i, m := range modules {
		appOf[i], _ = slices.BinarySearch(names, m.Application)
		apps[appOf[i]].Name = m.Application
		apps[appOf[i]].Add(m.Size)
	}
	uses := make([]map[int]*wire.Dependency, len(apps))
	for i := range uses {
		uses[i] = map[int]*wire.Dependency{}
	}
	for edge := range r.edges.All(cfa.Call, cfa.Message) {
		from, to := appOf[edge.From.Module], appOf[edge.To.Module]
		if from == to {
			continue
		}
		if uses[from][to] == nil {
			uses[from][to] = &wire.Dependency{Application: names[to]}
		}
		countEdge(uses[from][to], edge.Via)
	}
	for i := range apps {
		apps[i].Uses = []wire.Dependency{}
		for _, to := range slices.Sorted(maps.Keys(uses[i])) {
			apps[i].Uses = append(apps[i].Uses, *uses[i][to])
		}
	}
	return apps
}

func countEdge(d *wire.Dependency, via cfa.Via) {
	switch via {
	case cfa.Direct, cfa.Modelled:
		d.Direct++
	case cfa.Send, cfa.Request, cfa.Reply:
		d.Messages++
	default:
		d.Dynamic++
	}
}
