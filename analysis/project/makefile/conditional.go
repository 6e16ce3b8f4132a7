package makefile

import "strings"

// A conditional is the state of one that is open.
type conditional struct {
	active  bool // the branch at hand is read
	settled bool // no later branch can be
}

// active reports whether the line at hand is in no branch that is skipped.
func (r *reader) active() bool {
	return len(r.conditionals) == 0 || r.conditionals[len(r.conditionals)-1].active
}

// conditional reads a line that is part of a conditional, and reports whether it was one.
func (r *reader) conditional(line string) bool {
	word, rest := cutWord(line)
	switch {
	case word == "ifdef", word == "ifndef", word == "ifeq", word == "ifneq":
		r.conditionals = append(r.conditionals, conditional{settled: !r.active()})
		r.branch(line)
	case word != "else" && word != "endif":
		return false
	case len(r.conditionals) == 0:
		r.fail("extraneous '%s'", word)
	case word == "else":
		r.branch(rest)
	default:
		r.conditionals = r.conditionals[:len(r.conditionals)-1]
	}
	return true
}

// branch starts the next branch of the innermost conditional.
func (r *reader) branch(condition string) {
	c := &r.conditionals[len(r.conditionals)-1]
	c.active = !c.settled && r.holds(condition)
	c.settled = c.settled || c.active
}

func (m *Makefile) holds(condition string) bool {
	switch word, rest := cutWord(condition); word {
	case "ifdef", "ifndef":
		v, _ := m.lookup(strings.TrimSpace(m.expand(rest)))
		return m.decide(v.text != "", v.text != Unknown) == (word == "ifdef")
	case "ifeq", "ifneq":
		left, right, ok := parseComparison(strings.TrimSpace(rest))
		if !ok {
			m.fail("invalid syntax in conditional: %s", condition)
		}
		left, right = m.expand(left), m.expand(right)
		return m.decide(left == right, IsKnown(left+right)) == (word == "ifeq")
	}
	return true // a plain else
}

// decide returns the outcome of a test, or the guess at one that is not known.
func (m *Makefile) decide(outcome, known bool) bool {
	if known {
		return outcome
	}
	m.guessed = true
	return outcome != m.options.Contrary
}

// parseComparison reads (left,right), or two texts in quotes.
func parseComparison(text string) (left, right string, ok bool) {
	if strings.HasPrefix(text, "(") {
		end := closing(text)
		if end < 0 {
			return "", "", false
		}
		args := splitArguments(text[1:end], '(', 2)
		return strings.TrimRight(args[0], blanks), trimLeft(args[len(args)-1]), len(args) == 2
	}
	left, text, hasLeft := cutQuoted(text)
	right, _, hasRight := cutQuoted(trimLeft(text))
	return left, right, hasLeft && hasRight
}

func cutQuoted(text string) (quoted, rest string, ok bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return "", "", false
	}
	return strings.Cut(text[1:], text[:1])
}
