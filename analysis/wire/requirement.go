package wire

import "erlflow/analysis/coverage"

// A ListedRequirement is one thing that a criterion demands.
type ListedRequirement struct {
	ID         string   `json:"id"` // that of a mark on it
	Criterion  string   `json:"criterion"`
	Places     []Place  `json:"places"`
	Covered    bool     `json:"covered"`
	Hits       uint64   `json:"hits,omitempty"`
	Infeasible string   `json:"infeasible,omitempty"`
	Tests      []string `json:"tests,omitempty"`
}

// ListedRequirementOf converts a requirement, with the names of its tests if those were asked for.
func ListedRequirementOf(r coverage.Requirement, tests []string) ListedRequirement {
	return ListedRequirement{r.ID, r.Criterion, Each(r.Places, PlaceOf), r.Covered, r.Hits, r.Infeasible, tests}
}

// A Mark is a mark on an infeasible requirement; see coverage.Mark.
type Mark struct {
	ID        string            `json:"id"`
	Criterion string            `json:"criterion"`
	Reason    string            `json:"reason"`
	Standing  coverage.Standing `json:"standing"`
	Line      int               `json:"line"`
	Places    []Place           `json:"places,omitempty"`
	Tests     []string          `json:"tests,omitempty"`
}

// MarkOf converts a mark.
func MarkOf(m coverage.Mark) Mark {
	return Mark{m.ID, m.Criterion, m.Reason, m.Standing, m.Line, Each(m.Places, PlaceOf), m.Tests}
}

// A Requirement is one thing that a criterion demands.
type Requirement struct {
	Entities   []PlaceRef `json:"sites" doc:"In the order in which a run meets them"`
	Covered    bool       `json:"covered"`
	Hits       uint64     `json:"hits"`
	Infeasible string     `json:"infeasible,omitempty" doc:"The reason that a mark gives"`
}

// Requirements is a page of a criterion's requirements.
type Requirements struct {
	Page[Requirement]
	TooMany []string `json:"too_many,omitempty" doc:"The code whose requirements are past the budget, and not listed"`
}

// A NewMark says that no test can meet a requirement.
type NewMark struct {
	Criterion string   `json:"criterion" doc:"flow, or the name of a criterion"`
	Entities  []string `json:"sites" minItems:"1" maxItems:"1000" nullable:"false" doc:"The IDs of a flow's definition and use, or of a requirement's sites"`
	Reason    string   `json:"reason" maxLength:"1000"`
}
