package makefile

import (
	"path"
	"strings"
)

// A reader goes through the lines of one file, or of one call of eval.
type reader struct {
	*Makefile
	rest         string
	conditionals []conditional // those that are open, innermost last
	inRule       bool          // a line that starts with a tab is a recipe
}

// Read reads the text of a file.
func (m *Makefile) Read(name, text string) {
	list := m.variables["MAKEFILE_LIST"].text + " " + name
	m.variables["MAKEFILE_LIST"] = variable{text: trimLeft(list), simple: true, origin: fromFile}
	if m.afford(len(list)) {
		m.eval(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"))
	}
}

// Include reads the files that a name or a pattern stands for.
func (m *Makefile) Include(pattern string) {
	if !IsKnown(pattern) {
		return
	}
	names := []string{pattern}
	if strings.ContainsAny(pattern, "*?[") {
		names = m.wildcard(pattern)
	}
	for _, name := range names {
		if m.afford(fileCost) {
			m.options.Host.Include(m, name)
		}
	}
}

func (m *Makefile) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(m.options.Dir, name)
}

func (m *Makefile) eval(text string) {
	r := reader{Makefile: m, rest: text}
	m.nested(func() {
		for r.rest != "" && m.err == nil {
			if line := r.nextLine(); !r.inRule || !strings.HasPrefix(line, "\t") {
				r.statement(trimLeft(withoutComment(line)))
			}
		}
	})
	if len(r.conditionals) > 0 {
		m.fail("missing 'endif'")
	}
}

// nextLine returns a line and those that continue it, joined by spaces.
func (r *reader) nextLine() string {
	var parts []string
	for continued := true; continued; {
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		continued = r.afford(stepCost+len(line)) && trailingBackslashes(line)%2 == 1
		if continued {
			line = strings.TrimRight(line[:len(line)-1], blanks)
		}
		if len(parts) > 0 {
			line = trimLeft(line)
		}
		if line != "" || len(parts) == 0 || !continued {
			parts = append(parts, line)
		}
	}
	return strings.Join(parts, " ")
}

func (r *reader) statement(line string) {
	a, isAssignment := parseAssignment(line)
	modifiers, unmodified := parseModifiers(line)
	word, rest := cutWord(unmodified)
	switch {
	case line == "":
		return
	case isAssignment:
		if r.active() {
			a.name = r.expand(a.name)
			r.assign(a)
		}
	case word == "define":
		r.define(modifiers, rest)
	case r.conditional(line), !r.active():
		return
	case word == "undefine":
		r.undefine(strings.TrimSpace(r.expand(rest)), modifiers.override)
	case modifiers.export:
		r.export(unmodified, true)
	case word == "unexport":
		r.export(rest, false)
	case word == "include", word == "-include", word == "sinclude":
		for name := range strings.FieldsSeq(r.expand(rest)) {
			r.Include(name)
		}
	default:
		r.rule(line)
		return
	}
	r.inRule = r.inRule && !r.active()
}

// define reads the lines up to the matching endef. The heading is a name, and perhaps an operator.
func (r *reader) define(modifiers assignment, heading string) {
	a, hasOperator := parseAssignment(heading)
	if !hasOperator {
		a.name = strings.TrimSpace(heading)
		a.operator = "="
	}
	a.override = modifiers.override
	a.export = modifiers.export
	var body []string
	for depth := 1; r.rest != "" && r.err == nil; {
		line := r.nextLine()
		switch word, _ := cutWord(withoutComment(line)); {
		case strings.HasPrefix(line, "\t"):
		case word == "define":
			depth++
		case word == "endef":
			depth--
		}
		if depth == 0 {
			if r.active() {
				a.name = r.expand(a.name)
				a.text = strings.Join(body, "\n")
				r.assign(a)
			}
			return
		}
		body = append(body, line)
	}
	r.fail("missing 'endef'")
}

func (r *reader) export(names string, exported bool) {
	if names == "" {
		r.exportAll = exported
	}
	for name := range strings.FieldsSeq(r.expand(names)) {
		r.exported[name] = exported
	}
}

// rule notes an assignment that is specific to some targets. Any other line is expanded, since it may call eval.
func (r *reader) rule(line string) {
	if colon := indexOutside(line, ":"); colon >= 0 {
		a, ok := parseAssignment(strings.TrimLeft(line[colon:], ":"))
		if ok && !strings.Contains(a.name, ";") {
			a.name = r.expand(a.name)
			for target := range strings.FieldsSeq(r.expand(line[:colon])) {
				r.specific[target] = append(r.specific[target], a)
			}
			r.inRule = false
			return
		}
	}
	if recipe := indexOutside(line, ";"); recipe >= 0 {
		line = line[:recipe]
	}
	r.inRule = strings.Contains(r.expand(line), ":")
}
