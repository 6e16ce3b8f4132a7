package project

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"erlflow/erlparse/ast"
)

// A Pattern names some code. Each name in it may hold the wildcards *, ? and [...].
//
//	@app              an application
//	module            a module
//	module:name       its functions of that name
//	module:name/2     one function
//	src/legacy/       the files below a folder, from the project's root
//	src/*_pb.erl      files, from the project's root
type Pattern struct {
	text              string
	app, module, file string // one of them is set
	function          string // "" for all
	arity             int    // -1 for any
}

// ParsePattern reads a pattern.
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{text: text, arity: -1}
	unquoted := strings.ReplaceAll(text, "'", "")
	module, function, hasFunction := strings.Cut(unquoted, ":")
	valid := unquoted != ""
	switch {
	case strings.HasPrefix(text, "@"):
		p.app = unquoted[1:]
		valid = p.app != ""
	case hasFunction:
		p.module, p.function = module, function
		if slash := strings.LastIndexByte(function, '/'); slash >= 0 {
			arity, err := strconv.ParseUint(function[slash+1:], 10, 8)
			p.function = function[:slash]
			p.arity = int(arity)
			valid = err == nil
		}
		valid = valid && p.module != "" && p.function != ""
	case strings.Contains(text, "/") || isModule(text):
		p.file = path.Clean(text)
	default:
		p.module = module
	}
	for _, glob := range []string{p.app, p.module, p.file, p.function} {
		_, err := path.Match(glob, "")
		valid = valid && err == nil
	}
	if !valid {
		return Pattern{}, fmt.Errorf("bad pattern %q: write @app, module, module:function/arity or a path", text)
	}
	return p, nil
}

var quoteWildcards = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// everyModule is the pattern that names all code.
var everyModule = Pattern{text: "*", module: "*", arity: -1}

// modulePatterns returns the patterns for just these modules, whatever characters are in their names.
func modulePatterns(names []string) (patterns []Pattern) {
	for _, name := range names {
		patterns = append(patterns, Pattern{text: name, module: quoteWildcards.Replace(name), arity: -1})
	}
	return patterns
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

// MatchesModule reports whether the pattern names the module or some of its functions.
func (p Pattern) MatchesModule(m *Module) bool {
	switch {
	case p.app != "":
		return matches(p.app, m.App.Name)
	case p.module != "":
		return matches(p.module, m.Name)
	}
	for rel := m.Project().Rel(m.Path); rel != path.Dir(rel); rel = path.Dir(rel) {
		if matches(p.file, rel) {
			return true
		}
	}
	return false
}

// MatchesFunction reports whether the pattern names a function of the module.
func (p Pattern) MatchesFunction(m *Module, f ast.FuncName) bool {
	return p.MatchesModule(m) && (p.function == "" || matches(p.function, f.Name) && (p.arity < 0 || p.arity == f.Arity))
}

func matches(glob, name string) bool {
	ok, _ := path.Match(glob, name) // ParsePattern has checked it
	return ok || glob == name
}
