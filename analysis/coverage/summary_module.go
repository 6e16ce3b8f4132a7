package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"erlflow/analysis/entity"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A moduleCounter gathers the summary of one module.
type moduleCounter struct {
	*snapshot.ModuleFilter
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

func newModuleCounter(u *Unit, id flowgraph.ModuleID, s *snapshot.ModuleFilter) *moduleCounter {
	return &moduleCounter{
		ModuleFilter: s, id: id, nodes: u.nodes[id], rows: u.rows[id], marks: u.marks,
		functions: make([]*FunctionSummary, len(s.Graph.Funcs)), lines: map[int]*Line{}, whole: Figures{},
	}
}

// function returns the summary of the named function that has a node.
func (m *moduleCounter) function(node flowgraph.NodeID) *FunctionSummary {
	id := m.Graph.Owner(node)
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

// countControl counts the functions, the branches and the lines.
func (m *moduleCounter) countControl() {
	for id := flowgraph.NodeID(1); int(id) < len(m.nodes); id++ {
		switch n := &m.Graph.Nodes[id]; {
		case n.Kind == flowgraph.Import && !m.Graph.Funcs[n.Func].IsFun():
			m.countFunction(id)
		case n.Kind != flowgraph.Generate && m.Graph.IsChoice(n):
			m.countChoice(id)
		}
	}
	m.countLines()
}

func (m *moduleCounter) countFunction(entry flowgraph.NodeID) {
	r := entity.Ref{Module: m.id, Kind: entity.Node, ID: int32(entry)}
	if !m.Counts(r) || !m.Passes(r) {
		return
	}
	f := m.function(entry)
	if m.lineAt(m.Graph.Nodes[entry].Span.Start) != nil {
		f.Counted = true
		f.Figures.add(Functions, countOf(f.Hits > 0, m.marks.Entity(r)))
	}
}

func (m *moduleCounter) countChoice(id flowgraph.NodeID) {
	rows, start := m.branchesOf(id)
	if len(rows) == 0 {
		return
	}
	line := m.executableFrom(start, id)
	if line == nil {
		return
	}
	choice := Choice{Reached: m.nodes[id].Hits > 0}
	for _, r := range rows {
		tally := m.rows[r.ID]
		choice.Taken = append(choice.Taken, tally.Hits)
		m.branches = append(m.branches, tally)
		m.function(id).Figures.add(Branches, countOf(tally.Hits > 0, m.marks.Entity(r)))
	}
	line.Choices = append(line.Choices, choice)
}

// branchesOf returns the rows of a choice that count and pass the filter, and where they start.
// All pass with the choice's own text, such as "case X of". Some choices have none, and start with a clause.
func (m *moduleCounter) branchesOf(id flowgraph.NodeID) (rows []entity.Ref, start source.Pos) {
	n := &m.Graph.Nodes[id]
	whole := entity.Ref{Kind: entity.Node, ID: int32(id)}
	hasText := n.Kind != flowgraph.Handler && n.Form != flowgraph.Head && n.Form != flowgraph.Else
	if hasText && m.Omissions.Excludes(n.Span.Start) {
		return nil, 0
	}
	allPass := hasText && m.Passes(whole)
	if m.Passes(whole) && m.Counts(whole) {
		start = n.Span.Start
	}
	for listed := range n.Rows.All() {
		if r := (entity.Ref{Module: m.id, Kind: entity.Row, ID: int32(listed)}); m.Counts(r) && (allPass || m.Passes(r)) {
			rows = append(rows, r)
			start = cmp.Or(start, m.Graph.Clauses[listed].Span.Start)
		}
	}
	return rows, start
}

// executableFrom returns the first executable line from a position on, or nil if the function of a node has none there.
func (m *moduleCounter) executableFrom(pos source.Pos, node flowgraph.NodeID) *Line {
	start := m.lineAt(pos)
	if start == nil {
		return nil
	}
	all := m.Statements()
	i, _ := slices.BinarySearchFunc(all, start.Number, func(st snapshot.Statement, number int) int { return st.Line - number })
	for ; i < len(all); i++ {
		if m.Graph.Owner(all[i].First) == m.Graph.Owner(node) {
			return m.line(all[i].Line)
		}
	}
	return nil
}

// countLines counts a line that two functions share for the first, so that the totals add up.
// A line that has not changed counts too if a branch that has is listed on it.
func (m *moduleCounter) countLines() {
	marks := map[*Line]*infeasible.Mark{}
	for _, st := range m.Statements() {
		if !m.PassesStatement(st) && !m.listsBranchOf(st) {
			continue
		}
		line := m.line(st.Line)
		tally := m.nodes[st.First]
		mark := m.marks.Entity(entity.Ref{Module: m.id, Kind: entity.Node, ID: int32(st.First)})
		if mark == nil || !line.Executable { // one statement that can run makes its line feasible
			marks[line] = mark
		}
		if !line.Executable {
			line.Executable = true
			line.Function = m.function(st.First)
			m.executable = append(m.executable, line)
		}
		line.Tally = store.Tally{Hits: max(line.Hits, tally.Hits), Tests: line.Plus(tally).Tests}
	}
	for _, line := range m.executable {
		line.Function.Figures.add(Lines, countOf(line.Hits > 0, marks[line]))
	}
}

func (m *moduleCounter) listsBranchOf(st snapshot.Statement) bool {
	line := m.lines[st.Line]
	return line != nil && len(line.Choices) > 0 && m.PassesFunction(m.Graph.Owner(st.First))
}

// tallies counts Lines, Branches or Functions, and returns the tally of each.
func (m *moduleCounter) tallies(name string) (all []store.Tally) {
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
