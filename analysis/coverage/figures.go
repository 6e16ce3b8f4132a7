package coverage

// The criteria that other tools count too. With the names of the levels and of criteria.All they are the keys of Figures.
const (
	Lines     = "lines"     // the executable lines, as OTP's cover counts them
	Branches  = "branches"  // the clauses of every choice, and of every catch section
	Functions = "functions" // the named functions
)

// Conventional lists those criteria.
var Conventional = []string{Lines, Branches, Functions}

// A Count says how many requirements of a level or a criterion there are, and how many are met.
type Count struct {
	Required   int
	Covered    int
	Infeasible int  // those of the uncovered that no test can meet
	MoreThan   bool // the counting stopped at its budget, so there is no percentage
}

// Plus returns the sum of two counts.
func (c Count) Plus(d Count) Count {
	return Count{c.Required + d.Required, c.Covered + d.Covered, c.Infeasible + d.Infeasible, c.MoreThan || d.MoreThan}
}

// one returns the count of a single requirement.
func one(covered bool) Count {
	if covered {
		return Count{Required: 1, Covered: 1}
	}
	return Count{Required: 1}
}

// Feasible returns the count without the requirements that no test can meet.
func (c Count) Feasible() Count {
	return Count{Required: c.Required - c.Infeasible, Covered: c.Covered, MoreThan: c.MoreThan}
}

// Percent returns the share that is covered, and 100 if nothing is required.
// It rounds down to a tenth, so that 100 means all.
func (c Count) Percent() float64 {
	if c.Required == 0 {
		return 100
	}
	return float64(1000*c.Covered/c.Required) / 10
}

// Figures are counts by the name of a level or a criterion. What is missing is zero.
type Figures map[string]Count

func (f Figures) add(name string, c Count) { f[name] = f[name].Plus(c) }

func (f Figures) addAll(more Figures) {
	for name, c := range more {
		f.add(name, c)
	}
}
