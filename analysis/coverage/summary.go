package coverage

import (
	"context"
	"fmt"
	"slices"

	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/internal/distinct"
	"erlflow/internal/parallel"
)

// A Summary is the figures of a project, of each module, and of each function.
type Summary struct {
	*Coverage
	Filter   snapshot.Filter
	Level    flow.Level   // the one that the lines' flows are counted at
	Levels   []flow.Level // those that have figures
	Criteria []string     // the other names that have figures

	Figures Figures
	Modules []*ModuleSummary   // those with something that passes the filter, by path
	Omitted []*snapshot.Module // those that are not measured, apart from tests

	NonTrivialPairs int      // see flowgraph.Module.CountPairs
	Unpredicted     int      // see Coverage.Unpredicted; at any of the levels
	Limited         []string // where the analysis ran out of its budget, so that flows are missing
	Unread          []string // the files whose errors keep some code out of the figures

	MarkFaults []source.Diagnostic // see Coverage.MarkFaults
	Processes  []ProcessGroup      // if a run recorded them
}

// A ModuleSummary is the figures of a module.
type ModuleSummary struct {
	*snapshot.Module
	Figures Figures
	// Recommended is the highest standard level whose chains stay within the budget. It is "" unless it was requested.
	Recommended string
	Functions   []*FunctionSummary // in the order of the source
	Lines       []*Line            // those of the module's own file that have something to count, in order
}

// A FunctionSummary is the figures of a named function, with its funs.
type FunctionSummary struct {
	ID      flowgraph.FuncID
	Name    string         // as name/2
	Place   snapshot.Place // of its head
	Counted bool           // it is among the module's Functions figure: it is in the module's own file, and its head passes the filter
	store.Tally
	Figures Figures
}

// A Line is what happened on a line of source.
type Line struct {
	Number     int
	Executable bool
	Function   *FunctionSummary // the one that it counts for, if it is executable
	// Tally is that of the line's most frequent statement, with the tests of them all.
	store.Tally
	// Choices are those that start on the line, or on lines just before it that
	// are not executable, such as a function's head: other tools know branches only on executable lines.
	Choices []Choice
	Flows   Count // those whose use is on the line
}

// Branches counts the branches of the line's choices.
func (l *Line) Branches() (count Count) {
	for _, choice := range l.Choices {
		for _, hits := range choice.Taken {
			count = count.Plus(one(hits > 0))
		}
	}
	return count
}

// A Choice is a place at which control takes one of several branches.
type Choice struct {
	Reached bool
	Taken   []uint64 // how often, for each branch
}

// A Request says what a summary is to have.
type Request struct {
	snapshot.Filter
	Level flow.Level   // the main one
	Also  []flow.Level // beside it and the standard ones
	// Bare leaves out the main level and the standard ones, whose flows are most of the work.
	Bare bool
	// Criteria are counted beside lines, branches and functions; see Coverage.Criteria.
	Criteria []*criteria.Criterion
	// Recommend asks for each module's recommended level, which takes counting its chains.
	Recommend bool
}

// Summary counts what is required and what is covered.
func (c *Coverage) Summary(ctx context.Context, request Request) (*Summary, error) {
	s := &Summary{
		Coverage: c, Filter: request.Filter, Level: request.Level, Levels: slices.Clone(flow.StandardLevels),
		Criteria: slices.Clone(Conventional), Figures: Figures{}, Unread: unreadFiles(c.Snapshot, request.Filter),
	}
	levels := append([]flow.Level{request.Level}, request.Also...)
	if request.Bare {
		s.Levels = nil
		levels = request.Also
	}
	for _, level := range levels {
		if !slices.Contains(s.Levels, level) {
			s.Levels = append(s.Levels, level)
		}
	}
	for _, criterion := range request.Criteria {
		s.Criteria = append(s.Criteria, criterion.Name)
	}
	counters, err := parallel.Map(ctx, c.Units, func(ctx context.Context, u *Unit) (*counter, error) {
		return s.count(ctx, u, request)
	})
	if err != nil {
		return nil, err
	}
	marks, err := c.Marks(ctx)
	if err != nil {
		return nil, err
	}
	s.MarkFaults = c.MarkFaults(marks)
	if s.Processes, err = c.processGroups(ctx, request.Filter); err != nil {
		return nil, err
	}
	summaries := map[*snapshot.Module]*ModuleSummary{}
	for _, counter := range counters {
		s.Unpredicted += len(counter.unpredicted)
		s.Limited = append(s.Limited, counter.limited...)
		for _, m := range counter.modules {
			summaries[m.Module] = m.finish()
		}
	}
	s.Limited = distinct.Sorted(s.Limited)
	for _, m := range c.Snapshot.Modules {
		if summary := summaries[m]; summary != nil && (len(summary.Functions) > 0 || s.Filter.PassesAll()) {
			s.Modules = append(s.Modules, summary)
			s.Figures.addAll(summary.Figures)
			_, nonTrivial := m.Graph.CountPairs()
			s.NonTrivialPairs += nonTrivial
		} else if !m.Measured() && m.Omissions.Module != project.TestCode {
			s.Omitted = append(s.Omitted, m)
		}
	}
	return s, nil
}

// A counter sums up one unit.
type counter struct {
	*Unit
	filters     snapshot.UnitFilter
	modules     []*moduleCounter
	unpredicted map[flow.Flow]bool
	limited     []string
}

func (s *Summary) count(ctx context.Context, u *Unit, request Request) (*counter, error) {
	c := &counter{Unit: u, filters: u.filter(s.Filter), unpredicted: map[flow.Flow]bool{}}
	for id, f := range c.filters {
		m := newModuleCounter(u, flowgraph.ModuleID(id), f)
		m.countControl()
		c.modules = append(c.modules, m)
	}
	if err := c.countCriteria(ctx, request); err != nil {
		return nil, err
	}
	// The strongest level takes longest, so it starts first. Those just below it may only wait for it, so they start last.
	levels := slices.Sorted(slices.Values(s.Levels))
	if last := len(levels) - 1; last > 0 {
		levels = slices.Concat(levels[last:], levels[:last])
	}
	sets, err := parallel.Map(ctx, levels, u.FlowsAt)
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		c.countFlows(set, set.Level == s.Level, s.Filter.PassesAll())
		for _, f := range u.unpredicted(set) {
			c.unpredicted[f] = true
		}
		for _, module := range set.Incomplete() {
			c.limited = append(c.limited, fmt.Sprintf("%s at %s", module, set.Level))
		}
	}
	return c, nil
}

func (c *counter) countCriteria(ctx context.Context, request Request) error {
	return parallel.For(ctx, len(c.modules), func(ctx context.Context, i int) error {
		m := c.modules[i]
		for _, criterion := range request.Criteria {
			l, err := c.require(ctx, criterion, m.id, c.filters)
			if err != nil {
				return err
			}
			for _, r := range l.Requirements {
				node, _ := r.Home().Locate(m.Graph)
				m.function(node).Figures.add(criterion.Name, countOf(l.tally(r).Hits > 0, c.marks.Requirement(criterion, r)))
			}
			for _, excess := range l.Exceeded {
				figures := m.whole
				if excess.Func != 0 {
					figures = m.function(m.Graph.Funcs[excess.Func].Import).Figures
				}
				figures.add(criterion.Name, Count{Required: excess.MoreThan, MoreThan: true})
			}
		}
		if !request.Recommend {
			return nil
		}
		flows, err := c.Flows(ctx)
		if err != nil {
			return err
		}
		level, err := flows.Recommended(ctx, m.id, flow.ChainBudget)
		m.recommended = level.String()
		return err
	})
}

// countFlows counts a level's flows by use. It lists them only if it must look at each.
func (c *counter) countFlows(set *flow.Set, main, unfiltered bool) {
	counts := make([][]Count, len(c.Modules))
	for id, m := range c.Modules {
		counts[id] = make([]Count, len(m.Graph.Uses))
	}
	if unfiltered && c.marks == nil && !slices.ContainsFunc(c.Modules, func(m *snapshot.Module) bool { return !m.CountsAll() }) {
		for id, uses := range counts {
			for use := 1; use < len(uses); use++ {
				uses[use].Required = set.CountTo(flow.Use{Module: flowgraph.ModuleID(id), ID: flowgraph.UseID(use)})
			}
		}
	} else {
		for f := range set.All() {
			if c.filters.AdmitsFlow(f) {
				count := &counts[f.Use.Module][f.Use.ID]
				count.Required++
				if c.marks.Flow(f) != nil && !c.Covered(f, set.Level) {
					count.Infeasible++
				}
			}
		}
	}
	for _, f := range c.observed {
		if !f.covered.Has(set.Level) || !c.filters.AdmitsFlow(f.Flow) {
			continue
		}
		count := &counts[f.Use.Module][f.Use.ID]
		if set.Has(f.Flow) {
			count.Covered++
		} else if f.loose.Has(set.Level) {
			*count = count.Plus(one(true))
		}
	}
	for id, m := range c.modules {
		m.addFlows(set.Level.String(), counts[id], main)
	}
}
