package makefile

import (
	"slices"
	"strings"
)

// An origin is where a variable was set, in the words of the function origin.
type origin string

const (
	fromEnvironment origin = "environment"
	fromFile        origin = "file"
	fromOverride    origin = "override"
	fromCall        origin = "automatic"
)

type variable struct {
	text   string
	simple bool // it was expanded when it was set
	origin origin
}

type assignment struct {
	name, operator, text string
	override, export     bool
}

// Value returns the expansion of a variable.
func (m *Makefile) Value(name string) string {
	v, _ := m.lookup(name)
	if v.simple {
		return v.text
	}
	return m.expand(v.text)
}

// Assign does what the line "name operator text" would.
func (m *Makefile) Assign(name, operator, text string) {
	m.assign(assignment{name: name, operator: operator, text: text})
}

// Export passes variables on to the commands that Make starts.
func (m *Makefile) Export(names ...string) {
	for _, name := range names {
		m.exported[name] = true
	}
}

// Environment returns the environment of the commands that Make starts.
func (m *Makefile) Environment() map[string]string {
	var names []string
	for name := range m.variables {
		if exported, said := m.exported[name]; exported || m.exportAll && !said {
			names = append(names, name)
		}
	}
	slices.Sort(names) // an expansion can set variables
	environment := map[string]string{}
	for _, name := range names {
		if v := m.variables[name]; v.origin == fromEnvironment {
			environment[name] = v.text
		} else {
			environment[name] = m.Value(name)
		}
	}
	return environment
}

// Enter applies the assignments that are specific to a target, as Make does for it and its prerequisites.
func (m *Makefile) Enter(target string) {
	for _, a := range m.specific[target] {
		m.assign(a)
	}
}

func (m *Makefile) lookup(name string) (v variable, defined bool) {
	for _, scope := range slices.Backward(m.locals) {
		if text, ok := scope[name]; ok {
			return variable{text: text, simple: true, origin: fromCall}, true
		}
	}
	v, defined = m.variables[name]
	return v, defined
}

func (m *Makefile) assign(a assignment) {
	if a.export {
		m.Export(a.name)
	}
	old, defined := m.variables[a.name]
	if old.origin == fromOverride && !a.override || defined && a.operator == "?=" {
		return
	}
	v := variable{text: a.text, origin: fromFile}
	if a.override {
		v.origin = fromOverride
	}
	switch a.operator {
	case ":=", "::=", ":::=":
		v.text = m.expand(a.text)
		v.simple = true
	case "!=":
		v.text = m.shell(m.expand(a.text))
	case "+=":
		if old.simple {
			v.text = m.expand(a.text)
			v.simple = true
		}
		if old.text != "" && v.text != "" {
			v.text = " " + v.text
		}
		v.text = old.text + v.text
	}
	if m.afford(len(v.text)) {
		m.variables[a.name] = v
	}
}

func (m *Makefile) undefine(name string, override bool) {
	if override || m.variables[name].origin != fromOverride {
		delete(m.variables, name)
	}
}

// parseAssignment reads "[override] [export] name operator text". The name is not yet expanded.
func parseAssignment(line string) (a assignment, ok bool) {
	a, line = parseModifiers(line)
	at := indexOutside(line, ":=")
	if at < 0 {
		return a, false
	}
	end := len(line) - len(strings.TrimLeft(line[at:], ":"))
	if !strings.HasPrefix(line[end:], "=") {
		return a, false
	}
	if at == end && at > 0 && strings.ContainsAny(line[at-1:at], "+?!") {
		at--
	}
	a.name = strings.TrimSpace(line[:at])
	a.operator = line[at : end+1]
	a.text = trimLeft(line[end+1:])
	return a, indexOutside(a.name, blanks) < 0
}

// parseModifiers reads the words that may open an assignment, a define or an undefine.
func parseModifiers(line string) (a assignment, rest string) {
	for {
		word, after := cutWord(line)
		switch word {
		case "override":
			a.override = true
		case "export":
			a.export = true
		case "private":
		default:
			return a, trimLeft(line)
		}
		line = after
	}
}
