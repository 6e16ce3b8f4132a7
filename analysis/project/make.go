package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"erlflow/analysis/project/makefile"
)

// makeBudget is the work that all of a project's Makefiles may take.
const makeBudget = 1 << 28

// A makeRun is one reading of a Makefile, and its host.
type makeRun struct {
	*makefile.Makefile
	finder      *finder
	dir, name   string
	environment map[string]string
	physical    string // dir, as the system names it
	curdir      string // the same, without the characters that would break a Makefile
	unreadable  error

	usesErlangMk bool
	project      string // the name that the Makefile gives, if any
}

var specialToMake = regexp.MustCompile("[][\\s*?#$%:;=,(){}'\"`\\\\]")

func (f *finder) runMake(dir, name string, environment map[string]string, contrary bool) *makeRun {
	r := &makeRun{finder: f, dir: dir, name: name, environment: environment, physical: f.files.identity(dir)}
	r.curdir = specialToMake.ReplaceAllString(r.physical, "_")
	r.Makefile = makefile.New(makefile.Options{Dir: r.curdir, Environment: environment, Host: r, Budget: &f.budget, Contrary: contrary})
	r.Makefile.Include(name)
	return r
}

func (r *makeRun) err() error { return cmp.Or(r.unreadable, r.Err()) }

// Include implements makefile.Host. A missing file is no fault, since Make may fetch or write it.
func (r *makeRun) Include(m *makefile.Makefile, name string) {
	if filepath.Base(name) == "erlang.mk" {
		if !r.usesErlangMk {
			r.includeErlangMk(name)
		}
		return
	}
	text, err := r.finder.readBuildFile(r.local(name))
	if err == nil {
		m.Read(name, text)
	} else if !isAbsent(err) && r.unreadable == nil {
		r.unreadable = fmt.Errorf("cannot read %s: %w", name, err)
	}
}

// Glob implements makefile.Host.
func (r *makeRun) Glob(pattern string) []string {
	files := r.finder.files
	found := files.glob(r.dir, strings.ReplaceAll(r.fromCurdir(pattern), "**", "*"))
	for i, path := range found {
		found[i] = filepath.Join(r.curdir, files.rel(r.dir, path))
	}
	return found
}

// Shell implements makefile.Host, for the few commands whose output is known without running them.
func (r *makeRun) Shell(command string) string {
	switch command {
	case "pwd":
		return r.curdir
	case "uname", "uname -s":
		return systemName()
	}
	return makefile.Unknown
}

func systemName() string { return strings.ToUpper(runtime.GOOS[:1]) + runtime.GOOS[1:] }

func (r *makeRun) fromCurdir(path string) string {
	rel, _ := filepath.Rel(r.curdir, below(r.curdir, path)) // both are absolute
	return rel
}

// local returns the project's path for one that the Makefile names.
func (r *makeRun) local(path string) string {
	files := r.finder.files
	rel := r.fromCurdir(path)
	given, physical := filepath.Join(r.dir, rel), filepath.Join(r.physical, rel)
	if filepath.IsLocal(rel) || files.identity(given) == files.identity(physical) {
		return given
	}
	return physical // the way up leads through a link
}

// word returns the value of a variable without blanks around it, or "" if it is unknown.
func (r *makeRun) word(variable string) string {
	if value := r.Value(variable); makefile.IsKnown(value) {
		return strings.TrimSpace(value)
	}
	return ""
}

func (r *makeRun) folder(variable, usual string) string {
	return r.local(cmp.Or(r.word(variable), usual))
}

// sureWords returns the words that a variable has whichever way our guesses go. Only those may leave code out.
func (r *makeRun) sureWords(variable string) []string {
	words := strings.Fields(r.Value(variable))
	other := r
	others := words
	if r.Guessed() && len(words) > 0 {
		other = r.finder.runMake(r.dir, r.name, r.environment, true)
		others = strings.Fields(other.Value(variable))
	}
	if r.err() != nil || other.err() != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !makefile.IsKnown(word) || !slices.Contains(others, word) })
}
