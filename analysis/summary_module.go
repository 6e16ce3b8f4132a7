package analysis

import (
	"maps"
	"slices"
	"strconv"

	"erlflow/analysis/infeasible"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A moduleCounter gathers the summary of one module.
type moduleCounter struct {
	*sieve
	id          flowgraph.ModuleID
	nodes, rows []store.Tally
	functions   []*FunctionSummary // by ID; nil until something counts for it
	lines       map[int]*Line
	whole       Figures // what counts for the module, and for none of its functions
	recommended string
	marks       *infeasible.Marks
	executable  []*Line // in order
	branches    []store.Tally
}

func newModuleCounter(u *UnitCoverage, id flowgraph.ModuleID, s *sieve) *moduleCounter {
	return &moduleCounter{
		sieve: s, id: id, nodes: u.nodes[id], rows: u.rows[id], marks: u.marks,
		functions: make([]*FunctionSummary, len(s.Graph.Funcs)), lines: map[int]*Line{}, whole: Figures{},
	}
}

// function returns the summary of the named function that has a node.
func (m *moduleCounter) function(node flowgraph.NodeID) *FunctionSummary {
	id := m.Graph.Funcs[m.Graph.Nodes[node].Func].Owner
	if m.functions[id] == nil {
		f := &m.Graph.Funcs[id]
		m.functions[id] = &FunctionSummary{
			ID: id, Name: format.Atom(f.Name) + "/" + strconv.Itoa(f.Arity),
			Place: m.NodePlace(f.Import), Tally: m.nodes[f.Import], Figures: Figures{},
		}
	}
	return m.functions[id]
}

func (m *moduleCounter) line(number int) *Line {
	if m.lines[number] == nil {
		m.lines[number] = &Line{Number: number}
	}
	return m.lines[number]
}

// lineAt returns the line of a position, or nil if that is not in the module's own file.
func (m *moduleCounter) lineAt(pos source.Pos) *Line {
	file, offset := m.Graph.Files.Locate(pos)
	if file != m.File() {
		return nil
	}
	return m.line(file.Position(offset).Line)
}

// countLines counts a line that two functions share for the first, so that the totals add up.
func (m *moduleCounter) countLines() {
	marks := map[*Line]*infeasible.Mark{}
	for _, st := range m.statements() {
		if !m.passesStatement(st) {
			continue
		}
		line, tally := m.line(st.line), m.nodes[st.first]
		mark := m.marks.Site(site.Ref{Module: m.id, Kind: site.Node, ID: int32(st.first)})
		if mark == nil || !line.Executable { // one statement that can run makes its line feasible
			marks[line] = mark
		}
		if !line.Executable {
			line.Executable, line.Function = true, m.function(st.first)
			m.executable = append(m.executable, line)
		}
		line.Tally = store.Tally{Hits: max(line.Hits, tally.Hits), Tests: line.Plus(tally).Tests}
	}
	for _, line := range m.executable {
		line.Function.Figures.add(Lines, countOf(line.Hits > 0, marks[line]))
	}
}

// countControl counts the functions and the branches.
func (m *moduleCounter) countControl() {
	for id := flowgraph.NodeID(1); int(id) < len(m.nodes); id++ {
		n := &m.Graph.Nodes[id]
		isEntry := n.Kind == flowgraph.Import && !m.Graph.Funcs[n.Func].IsFun()
		isChoice := n.Kind == flowgraph.Handler || n.Rows.Len() > 1 && n.Kind != flowgraph.Generate
		if r := (site.Ref{Kind: site.Node, ID: int32(id)}); !isEntry && !isChoice || !m.Counts(r) || !m.passes(r) {
			continue
		}
		if f := m.function(id); isChoice {
			m.countChoice(id, n, f)
		} else if m.lineAt(n.At) != nil {
			f.Counted = true
			f.Figures.add(Functions, countOf(f.Hits > 0, m.marks.Site(site.Ref{Module: m.id, Kind: site.Node, ID: int32(id)})))
		}
	}
}

func (m *moduleCounter) countChoice(id flowgraph.NodeID, n *flowgraph.Node, f *FunctionSummary) {
	start, end := m.lineAt(n.Span.Start), m.Graph.Files.Position(m.Graph.Funcs[f.ID].Span.End).Line
	if start == nil {
		return
	}
	i, _ := slices.BinarySearchFunc(m.executable, start.Number, func(l *Line, number int) int { return l.Number - number })
	if i == len(m.executable) || m.executable[i].Number > end {
		return
	}
	line := m.executable[i]
	choice := Choice{Reached: m.nodes[id].Hits > 0}
	for row := range n.Rows.All() {
		if r := (site.Ref{Module: m.id, Kind: site.Row, ID: int32(row)}); m.Counts(r) {
			choice.Taken, m.branches = append(choice.Taken, m.rows[row].Hits), append(m.branches, m.rows[row])
			f.Figures.add(Branches, countOf(m.rows[row].Hits > 0, m.marks.Site(r)))
		}
	}
	line.Choices = append(line.Choices, choice)
}

// tallies counts Lines, Branches or Functions, and returns the tally of each.
func (m *moduleCounter) tallies(name string) (all []store.Tally) {
	m.countLines()
	m.countControl()
	switch name {
	case Lines:
		for _, line := range m.executable {
			all = append(all, line.Tally)
		}
	case Functions:
		for _, f := range m.functions {
			if f != nil && f.Counted {
				all = append(all, f.Tally)
			}
		}
	default:
		all = m.branches
	}
	return all
}

// addFlows adds the flows of a level, given their counts by use. Those of the main level count for the lines too.
func (m *moduleCounter) addFlows(level string, byUse []Count, main bool) {
	for id, count := range byUse {
		if count.Required == 0 {
			continue
		}
		use := &m.Graph.Uses[id]
		m.function(use.Node).Figures.add(level, count)
		if !main {
			continue
		}
		if line := m.lineAt(use.Span.Start); line != nil {
			line.Flows = line.Flows.Plus(count)
		}
	}
}

func (m *moduleCounter) finish() *ModuleSummary {
	s := &ModuleSummary{Module: m.Module, Figures: m.whole, Recommended: m.recommended}
	for _, f := range m.functions {
		if f != nil {
			s.Functions = append(s.Functions, f)
			s.Figures.addAll(f.Figures)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(m.lines)) {
		if line := m.lines[number]; line.Executable || line.Flows.Required > 0 {
			s.Lines = append(s.Lines, line)
		}
	}
	return s
}
