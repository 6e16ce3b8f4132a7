package criteria

import (
	"strconv"
	"strings"

	"erlflow/analysis/entity"
	"erlflow/analysis/replay"
	"erlflow/runner/trace"
)

// perProcess is the name by which a run is asked for its counts per process.
const perProcess = "processes"

// A Group is the processes that have one initial function and one registered name.
type Group struct {
	Initial string // as pool:init/1; "" if the runner could not tell
	Name    string // "" for those without
}

// maxGroups bounds memory where a program makes up names as it runs. Later names become otherNames.
const maxGroups = 1000

// otherNames stands for the registered names of a run that had too many to keep apart.
const otherNames = "(other names)"

const (
	visitsPrefix = "process visits "
	startsPrefix = "process starts "
)

// Visits is the name under which a run stores the nodes and rows that the group reached.
func (g Group) Visits() string { return visitsPrefix + strconv.Quote(g.Initial) + g.Name }

// Starts is the name under which a run counts the group's processes, each at the first function that it entered.
func (g Group) Starts() string { return startsPrefix + strconv.Quote(g.Initial) + g.Name }

// GroupOf returns the group whose Visits is the name.
func GroupOf(name string) (Group, bool) {
	rest, ok := strings.CutPrefix(name, visitsPrefix)
	quoted, err := strconv.QuotedPrefix(rest)
	initial, _ := strconv.Unquote(quoted)
	return Group{initial, rest[len(quoted):]}, ok && err == nil
}

// processes counts for each live process by itself, as it may be described only when it exits.
type processes struct {
	running map[trace.Process]*process
	groups  map[Group]work
}

type process struct {
	Group
	work
}

// work is what some processes did in each function.
type work map[*function]*visits

type visits struct {
	hits   []uint64 // by the index of a vertex
	starts uint64
}

func (w work) in(f *function) *visits {
	if w[f] == nil {
		w[f] = &visits{hits: make([]uint64, len(f.vertices))}
	}
	return w[f]
}

func newProcesses() *processes {
	return &processes{map[trace.Process]*process{}, map[Group]work{}}
}

func (ps *processes) live(id trace.Process) *process {
	p := ps.running[id]
	if p == nil {
		p = &process{work: work{}}
		ps.running[id] = p
	}
	return p
}

func (ps *processes) enter(id trace.Process, f *function) *visits {
	p := ps.live(id)
	if len(p.work) == 0 {
		p.in(f).starts = 1
	}
	return p.in(f)
}

func (ps *processes) exit(id trace.Process) {
	p := ps.live(id)
	delete(ps.running, id)
	if len(p.work) == 0 {
		return
	}
	if ps.groups[p.Group] == nil && len(ps.groups) >= maxGroups && p.Name != "" {
		p.Name = otherNames
	}
	if ps.groups[p.Group] == nil {
		ps.groups[p.Group] = work{}
	}
	for f, v := range p.work {
		sum := ps.groups[p.Group].in(f)
		sum.starts += v.starts
		for i, hits := range v.hits {
			sum.hits[i] += hits
		}
	}
}

func (ps *processes) appendMet(all []Met, f *function) []Met {
	add := func(name string, r entity.Ref, hits uint64) {
		if hits > 0 {
			all = append(all, Met{name, []entity.Ref{r}, replay.Tally{Hits: hits}})
		}
	}
	for group, work := range ps.groups {
		if v := work[f]; v != nil {
			name := group.Visits()
			add(group.Starts(), f.node(f.Import), v.starts)
			for i, hits := range v.hits {
				add(name, f.vertex(i), hits)
			}
		}
	}
	return all
}
