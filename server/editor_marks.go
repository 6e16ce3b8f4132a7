package server

import (
	"context"
	"slices"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/wire"
	"erlflow/server/workspace"
)

func editorMarks(ctx context.Context, doc document, in struct {
	InFile
	AtLevel
}) (*wire.Marks, error) {
	marks := &wire.Marks{Lines: []wire.LineMark{}, Gaps: []wire.GapMark{}}
	c := doc.State.Coverage
	ran := c.Snapshot.Module(doc.module.Name)
	u, _ := c.Unit(ran)
	switch {
	case !c.HasData:
		marks.Note = "there is no coverage yet: run erlflow cover"
	case u == nil:
		marks.Note = "this file is not measured"
	case c.IsStale(ran.Name):
		marks.Note = "this file was saved after it was measured: run erlflow cover again"
	}
	if marks.Note != "" {
		return marks, nil
	}
	summary, err := doc.State.Summary(ctx, workspace.Question{Unit: u, Level: in.level()})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(summary.Modules, func(m *coverage.ModuleSummary) bool { return m.Path == doc.file.Path }); i >= 0 {
		for _, l := range doc.Mapping.Lines(summary.Modules[i]) {
			marks.Lines = append(marks.Lines, wire.LineMark{LineCoverage: describeLine(&l), Status: statusOf(l), Tests: c.TestNames(l.Tally)})
		}
	}
	groups, err := doc.State.Gaps(ctx, u, in.level())
	for _, group := range groups {
		if mark, ok := doc.markGroup(group); ok {
			marks.Gaps = append(marks.Gaps, mark)
		}
	}
	return marks, err
}

func statusOf(l coverage.Line) string {
	switch flows := l.Flows.Feasible(); {
	case l.Hits == 0 && (l.Executable || flows.Covered == 0 && flows.Required > 0):
		return "missed"
	case flows.Covered < flows.Required:
		return "partial"
	default:
		return "covered"
	}
}

// markGroup returns the first gap of a group that ends in the file, and of which neither end has changed.
func (doc document) markGroup(group coverage.GapGroup) (wire.GapMark, bool) {
	for _, gap := range group.Gaps {
		if gap.To.File != doc.file.Path {
			continue
		}
		from, def := doc.Mapping.Forward(gap.From.Module, entity.OfDef(gap.ID.Def))
		to, use := doc.Mapping.Forward(gap.To.Module, entity.OfUse(gap.ID.Use))
		if from != nil && to != nil {
			return wire.GapMark{From: doc.refOf(from, def), To: doc.refOf(to, use), Others: len(group.Gaps) - 1}, true
		}
	}
	return wire.GapMark{}, false
}
