package coverage

import (
	"cmp"
	"context"
	"slices"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/internal/distinct"
)

// A ProcessGroup is what the processes with one initial function and registered name did.
type ProcessGroup struct {
	criteria.Group
	Processes uint64 // those that ran measured code
	Blocks    uint64
	// Figures has the ProcessCriteria, as if these processes had been the only ones.
	Figures Figures
}

// ProcessCriteria are those that are counted per process.
var ProcessCriteria = []string{"all-nodes", allBlocks, "all-decisions"}

const allBlocks = "all-blocks"

// processGroups returns the counts per process, the busiest group first. There are none unless a run recorded them.
func (c *Coverage) processGroups(ctx context.Context, filter snapshot.Filter) ([]ProcessGroup, error) {
	var groups []ProcessGroup
	for _, name := range distinct.Sorted(slices.Clone(c.collected)) {
		if group, ok := criteria.GroupOf(name); ok {
			groups = append(groups, ProcessGroup{Group: group, Processes: c.starts(group), Figures: Figures{}})
		}
	}
	if len(groups) == 0 {
		return nil, nil
	}
	for _, name := range ProcessCriteria {
		criterion, err := criteria.Named(name)
		if err != nil {
			return nil, err
		}
		listings, err := c.require(ctx, criterion, filter)
		if err != nil {
			return nil, err
		}
		for i := range groups {
			groups[i].count(name, listings)
		}
	}
	groups = slices.DeleteFunc(groups, func(g ProcessGroup) bool { return g.Figures["all-nodes"].Covered == 0 })
	slices.SortStableFunc(groups, func(a, b ProcessGroup) int { return cmp.Compare(b.Blocks, a.Blocks) })
	return groups, nil
}

func (c *Coverage) starts(group criteria.Group) uint64 {
	var sum store.Tally
	for _, u := range c.Units {
		for met := range u.AllStored(group.Starts()) {
			sum = sum.Plus(met.Tally)
		}
	}
	return sum.Hits
}

// count counts a criterion whose requirements are each met by reaching their last entity.
func (g *ProcessGroup) count(name string, listings []listing) {
	visits := g.Visits()
	var count Count
	for _, l := range listings {
		for _, r := range l.Requirements {
			hits := l.unit.Stored(visits, []entity.Ref{r[len(r)-1]}).Hits
			count = count.Plus(one(hits > 0))
			if name == allBlocks {
				g.Blocks += hits
			}
		}
	}
	g.Figures[name] = count
}
