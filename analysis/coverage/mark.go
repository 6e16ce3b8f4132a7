package coverage

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/source"
)

// MarksFile returns the file that holds a project's marks on infeasible requirements.
func MarksFile(p *project.Project) string { return filepath.Join(p.Root, infeasible.FileName) }

// readMarks reads the project's marks, and finds them in each unit.
func (c *Coverage) readMarks() {
	path := MarksFile(c.Snapshot.Project)
	text, err := c.Snapshot.Project.ReadFile(path)
	c.marks, c.markErrors = infeasible.Parse(path, text)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.markErrors = append(c.markErrors, project.FileDiagnostic(path, source.Error, err.Error()))
	}
	for _, u := range c.Units {
		u.marks = infeasible.Resolve(c.marks, u.Program)
	}
}

// NewMark returns a mark on a requirement of a criterion, or on an infeasible.Flow.
// [infeasible.Add] puts it in the [MarksFile], and it holds for any Coverage that is made after that.
func (u *Unit) NewMark(criterion string, entities []entity.Ref, reason string) *infeasible.Mark {
	mark := infeasible.NewIndex(u.Program).Mark(criterion, entities)
	mark.Reason = reason
	return mark
}

// Requires reports whether some entities are a requirement of the named criterion, or an infeasible.Flow.
func (u *Unit) Requires(ctx context.Context, criterion string, entities []entity.Ref) (bool, error) {
	_, listed, err := requiredSets{}.look(ctx, u, criterion, entities)
	return listed, err
}

// A Standing says what has become of a mark.
type Standing string

// The standings.
const (
	MarkHolds     Standing = "holds"
	MarkCovered   Standing = "covered"   // a test met the requirement, so the mark is wrong
	MarkUnmatched Standing = "unmatched" // the code has no such requirement any more
	MarkUnchecked Standing = "unchecked" // it is on code that is not measured here, or not in one scope
)

// A Mark is a mark on an infeasible requirement, with its places.
type Mark struct {
	ID        string
	Criterion string
	Reason    string
	Standing  Standing
	Line      int              // in the MarksFile
	Places    []snapshot.Place // if its entities are still there
	Tests     []string         // those that cover it
}

// Marks checks each of the project's marks against the code and the tests.
func (c *Coverage) Marks(ctx context.Context) ([]Mark, error) {
	marks := []Mark{}
	required := requiredSets{}
	for _, mark := range c.marks {
		checked := Mark{ID: mark.ID(), Criterion: mark.Criterion, Reason: mark.Reason, Line: mark.Line, Standing: MarkUnmatched}
		if i := slices.IndexFunc(c.Units, func(u *Unit) bool { return u.marks.Entities(mark) != nil }); i >= 0 {
			u := c.Units[i]
			entities := u.marks.Entities(mark)
			tally, listed, err := required.look(ctx, u, mark.Criterion, entities)
			if err != nil {
				return nil, err
			}
			checked.Places = placesOf(u.Unit, entities)
			if tally.Hits > 0 {
				checked.Standing = MarkCovered
				checked.Tests = c.TestNames(tally)
			} else if listed {
				checked.Standing = MarkHolds
			}
		}
		if checked.Standing == MarkUnmatched && c.outOfSight(mark) {
			checked.Standing = MarkUnchecked
		}
		marks = append(marks, checked)
	}
	return marks, nil
}

// MarkFaults returns a diagnostic for each mark that is malformed, and for each of the given ones that is covered or unmatched.
func (c *Coverage) MarkFaults(marks []Mark) []source.Diagnostic {
	faults := slices.Clone(c.markErrors)
	for _, m := range marks {
		at := source.Position{File: MarksFile(c.Snapshot.Project), Line: m.Line, Column: 1}
		fault := source.Diagnostic{Position: at, End: at, Severity: source.Warning}
		switch {
		case m.Standing == MarkUnmatched:
			fault.Message = "the mark " + m.ID + " no longer matches a requirement"
		case m.Standing == MarkCovered && len(m.Tests) > 0:
			fault.Message = "the mark " + m.ID + " says infeasible, but " + m.Tests[0] + " covers it"
		case m.Standing == MarkCovered:
			fault.Message = "the mark " + m.ID + " says infeasible, but a run covers it"
		default:
			continue
		}
		faults = append(faults, fault)
	}
	return faults
}

// outOfSight reports whether a mark may hold for another choice of inputs or of scope.
func (c *Coverage) outOfSight(mark *infeasible.Mark) bool {
	var units []*Unit
	for _, a := range mark.Anchors {
		name := strings.Trim(a.Module(), "'")
		m := c.Snapshot.Module(name)
		if m == nil {
			return slices.ContainsFunc(c.Snapshot.Modules, func(sibling *snapshot.Module) bool {
				return sibling.Project().Digest(filepath.Join(filepath.Dir(sibling.Path), name+".erl")) != ""
			})
		}
		u, _ := c.Unit(m)
		if u == nil || m.HasErrors() || leavesOut(m, a.Function) {
			return true
		}
		units = append(units, u)
	}
	return len(slices.Compact(units)) > 1
}

// leavesOut reports whether the module has a function, named as lists:map/2, that is not measured.
func leavesOut(m *snapshot.Module, function string) bool {
	for id, f := range m.Graph.Functions() {
		if f.Outside && m.FunctionName(id) == function {
			return true
		}
	}
	return false
}

// requiredSets remembers the requirements of a criterion in a module, by entity.Key.
type requiredSets map[requiredKey]map[string]bool

type requiredKey struct {
	criterion *criteria.Criterion
	module    *snapshot.Module
}

// look returns the tally of some entities, and whether they are a flow or a requirement of the named criterion.
func (sets requiredSets) look(ctx context.Context, u *Unit, name string, entities criteria.Requirement) (criteria.Tally, bool, error) {
	var none criteria.Tally
	unit, err := u.ForCriteria(ctx)
	if err != nil {
		return none, false, err
	}
	if name == infeasible.Flow {
		if !entity.HaveKinds(entities, entity.Def, entity.Use) {
			return none, false, nil
		}
		f := flow.Flow{Def: entities[0].Def(), Use: entities[1].Use()}
		levels, err := unit.Flows.Levels(ctx, f)
		return u.Flow(f, flow.Full), levels != 0, err
	}
	criterion, err := criteria.Named(name)
	if err != nil {
		return none, false, err
	}
	home := entities.Home().Module
	key := requiredKey{criterion, u.Modules[home]}
	if sets[key] == nil {
		listing, err := criterion.Require(ctx, unit, home)
		if err != nil {
			return none, false, err
		}
		sets[key] = map[string]bool{}
		for _, r := range listing.Requirements {
			sets[key][entity.Key(r)] = true
		}
	}
	if !sets[key][entity.Key(entities)] {
		return none, false, nil
	}
	return criterion.Tally(unit, u, entities), true, nil
}

// countOf returns the count of one requirement, which a mark may say is infeasible.
func countOf(covered bool, mark *infeasible.Mark) Count {
	if !covered && mark != nil {
		return Count{Required: 1, Infeasible: 1}
	}
	return one(covered)
}

// reasonOf returns why a requirement is infeasible, or "" if it is not.
func reasonOf(covered bool, mark *infeasible.Mark) string {
	if !covered && mark != nil {
		return mark.Reason
	}
	return ""
}
