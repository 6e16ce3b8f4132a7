package testset

import (
	"regexp"
	"slices"
	"strings"

	"erlflow/analysis/store"
)

// The frameworks that rebar3 runs.
const (
	eunit      = "eunit"
	commonTest = "ct"
)

// split returns the function of a test, and what tells it from the others of that function.
func split(id store.TestID) (function, detail string) {
	function, detail, _ = strings.Cut(id.Name, " (")
	return function, strings.TrimSuffix(detail, ")")
}

var plainAtom = regexp.MustCompile(`^[a-z][a-zA-Z0-9_@]*$`)

// Runnable returns the least that rebar3 can be told to run that includes a test: an
// EUnit test or generator, a Common Test case, the outermost group of one, as " (group)",
// or with no name a whole module. A group stays whole since its cases may build on each other.
func Runnable(id store.TestID) store.TestID {
	function, detail := split(id)
	group, _, _ := strings.Cut(detail, "/")
	switch {
	case id.Framework != eunit && id.Framework != commonTest:
	case id.Framework == commonTest && plainAtom.MatchString(group):
		id.Name = " (" + group + ")"
	case plainAtom.MatchString(function) && (id.Framework == commonTest && group == "" || id.Framework == eunit && isEUnitTest(function)):
		id.Name = function
	default:
		id.Name = ""
	}
	return id
}

func isEUnitTest(function string) bool {
	return strings.HasSuffix(function, "_test") || strings.HasSuffix(function, "_test_")
}

// Rebar3 returns the arguments for the runs of rebar3 that it takes to run some
// tests, and those tests that it cannot run. One run takes the cases of only one suite.
func Rebar3(tests []store.TestID) (runs [][]string, others []store.TestID) {
	var units []store.TestID
	seen := map[store.TestID]bool{}
	for _, test := range tests {
		if unit := Runnable(test); !seen[unit] {
			seen[unit] = true
			units = append(units, unit)
		}
	}
	var plan commands
	for _, unit := range units {
		whole := store.TestID{Framework: unit.Framework, Module: unit.Module}
		switch _, group := split(unit); {
		case unit.Framework != eunit && unit.Framework != commonTest:
			others = append(others, unit)
		case unit == whole && unit.Framework == eunit:
			plan.add(eunit, "", "--module", unit.Module)
		case unit == whole:
			plan.add(commonTest, "", "--suite", unit.Module)
		case seen[whole]:
		case unit.Framework == eunit && strings.HasSuffix(unit.Name, "_"):
			plan.add(eunit, "", "--generator", unit.Module+":"+unit.Name)
		case unit.Framework == eunit:
			plan.add(eunit, "", "--test", unit.Module+":"+unit.Name)
		case group != "":
			plan.add(commonTest, unit.Module, "--group", group)
		default:
			plan.add(commonTest, unit.Module, "--case", unit.Name)
		}
	}
	for _, c := range plan {
		runs = append(runs, c.args)
	}
	return runs, others
}

type commands []command

type command struct {
	key  [3]string
	args []string
}

// add puts a value in the list of a flag. The flags of eunit add up, while those of ct narrow each other.
func (all *commands) add(task, suite, flag, value string) {
	key := [3]string{task}
	start := []string{task}
	if suite != "" {
		key = [3]string{task, suite, flag}
		start = append(start, "--suite="+suite)
	}
	i := slices.IndexFunc(*all, func(c command) bool { return c.key == key })
	if i < 0 {
		i = len(*all)
		*all = append(*all, command{key, start})
	}
	c := &(*all)[i]
	if j := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, flag+"=") }); j >= 0 {
		c.args[j] += "," + value
	} else {
		c.args = append(c.args, flag+"="+value)
	}
}
