// Package makefile works out the values of a Makefile's variables, as GNU Make
// would once it has read the file. It runs no recipe and no command.
//
// What a command would print is the text Unknown, which is not empty and equals
// no other. A function that would have to look into it gives Unknown too. A
// conditional on it is a guess, and a second reading can make the contrary one.
//
// Files are reached through a Host alone, and all work is paid from a Budget.
package makefile

import (
	"errors"
	"fmt"
	"strings"
)

// Unknown stands for text that only running a command would tell.
const Unknown = "\x00"

// IsKnown reports whether text has no Unknown in it.
func IsKnown(text string) bool { return !strings.Contains(text, Unknown) }

// A Host is what a Makefile sees of the world.
type Host interface {
	// Include reads the file of a name into m, as a rule by calling m.Read.
	Include(m *Makefile, name string)
	// Glob returns the absolute paths that match an absolute pattern.
	Glob(pattern string) []string
	// Shell returns what a command would print, or Unknown.
	Shell(command string) string
}

// A Budget is the work that is left for reading Makefiles, roughly in bytes.
type Budget int

const (
	maxDepth = 200     // of inclusions and references within each other
	maxText  = 4 << 20 // the bytes of one expansion
	stepCost = 32      // of an expansion or a line, apart from its text
	fileCost = 4096    // of asking the host
)

var errTooLarge = errors.New("it takes too much work to read")

// Options say how Make is started.
type Options struct {
	Dir         string // the absolute working folder, CURDIR
	Environment map[string]string
	Host        Host
	Budget      *Budget
	Contrary    bool // take the other branch of each conditional that is a guess
}

// A Makefile is the state of Make as it reads.
type Makefile struct {
	options   Options
	variables map[string]variable
	locals    []map[string]string     // of each call and foreach in progress, innermost last
	specific  map[string][]assignment // by target
	exported  map[string]bool
	exportAll bool
	guessed   bool
	depth     int
	err       error
}

// New returns a Makefile that has read nothing yet.
func New(options Options) *Makefile {
	m := &Makefile{options: options, variables: map[string]variable{}, specific: map[string][]assignment{}, exported: map[string]bool{}}
	for name, value := range options.Environment {
		m.variables[name] = variable{text: value, origin: fromEnvironment}
		m.exported[name] = true
	}
	m.variables["CURDIR"] = variable{text: options.Dir, simple: true, origin: fromFile}
	return m
}

// Err returns the first fault: one that would stop Make, or a spent budget.
func (m *Makefile) Err() error { return m.err }

// Guessed reports whether a conditional depended on what is Unknown.
func (m *Makefile) Guessed() bool { return m.guessed }

func (m *Makefile) fail(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf(format, args...)
	}
}

// afford pays for some work, and reports whether it may be done.
func (m *Makefile) afford(cost int) bool {
	if m.err == nil && cost > int(*m.options.Budget) {
		m.err = errTooLarge
	}
	if m.err != nil {
		return false
	}
	*m.options.Budget -= Budget(cost)
	return true
}

// nested does some work one level further in, if that is not too far.
func (m *Makefile) nested(work func()) {
	if m.depth == maxDepth {
		m.fail("a variable or a file refers to itself")
		return
	}
	m.depth++
	work()
	m.depth--
}
