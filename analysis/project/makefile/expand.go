package makefile

import (
	"math"
	"path"
	"strconv"
	"strings"
)

// expand replaces the references in a text.
func (m *Makefile) expand(text string) string {
	var out strings.Builder
	m.nested(func() {
		for m.afford(stepCost) {
			at := strings.IndexByte(text, '$')
			if at < 0 {
				m.write(&out, text)
				return
			}
			length := referenceLength(text[at:])
			if length < 0 {
				m.fail("unterminated variable reference")
			} else if m.afford(length) {
				m.write(&out, text[:at])
				m.write(&out, m.reference(text[at+1:at+length]))
				text = text[at+length:]
			}
		}
	})
	return out.String()
}

func (m *Makefile) write(out *strings.Builder, text string) {
	if out.Len()+len(text) > maxText {
		m.fail("%w", errTooLarge)
	}
	if m.afford(len(text)) {
		out.WriteString(text)
	}
}

// reference expands what follows a dollar sign: one character, or a text in brackets.
func (m *Makefile) reference(text string) string {
	switch {
	case text == "$", text == "":
		return "$"
	case len(text) == 1:
		return m.Value(text)
	}
	opener := text[0]
	body := text[1 : len(text)-1]
	if name, args := cutWord(body); name != body && strings.HasPrefix(body, name) {
		if result, ok := m.function(name, args, opener); ok {
			return result
		}
	}
	body = m.expand(body)
	name, substitution, _ := strings.Cut(body, ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	switch {
	case !IsKnown(body):
		return Unknown
	case !substitutes:
		return m.Value(body)
	case !strings.Contains(from, "%"):
		from, to = "%"+from, "%"+to
	}
	return m.apply(textFunctions["patsubst"], []string{from, to, m.Value(name)})
}

// function calls one of Make's own functions, and reports whether there is one of that name.
func (m *Makefile) function(name, text string, opener byte) (result string, ok bool) {
	if f, ok := textFunctions[name]; ok {
		return m.apply(f, m.expandAll(splitArguments(text, opener, f.arity))), true
	}
	switch name {
	case "if":
		result = m.choose(splitArguments(text, opener, 3))
	case "or", "and":
		result = m.connect(name == "or", splitArguments(text, opener, math.MaxInt))
	case "foreach":
		result = m.foreach(splitArguments(text, opener, 3))
	case "call":
		result = m.call(m.expandAll(splitArguments(text, opener, math.MaxInt)))
	case "eval":
		m.eval(m.expand(text))
	case "value", "origin", "flavor":
		result = m.describe(name, m.expand(text))
	case "wildcard":
		result = eachKnownWord(m.expand(text), m.wildcard)
	case "abspath":
		result = eachKnownWord(m.expand(text), func(name string) []string { return []string{m.absolute(name)} })
	case "realpath": // it leaves links as they are, which names the same files
		result = eachKnownWord(m.expand(text), func(name string) []string { return m.wildcard(m.absolute(name)) })
	case "shell":
		result = m.shell(m.expand(text))
	case "file", "guile", "let", "intcmp":
		result = Unknown
	case "info", "warning", "error": // an error may follow from a wrong guess of ours
	default:
		return "", false
	}
	return result, true
}

func (m *Makefile) expandAll(args []string) []string {
	for i, arg := range args {
		args[i] = m.expand(arg)
	}
	return args
}

// isTrue decides a condition of if, or and and.
func (m *Makefile) isTrue(text string) bool {
	known := strings.ReplaceAll(text, Unknown, "")
	return m.decide(text != "", text == "" || strings.TrimSpace(known) != "" || IsKnown(text))
}

func (m *Makefile) choose(args []string) string {
	branch := 2
	if m.isTrue(m.expand(strings.TrimSpace(args[0]))) {
		branch = 1
	}
	if branch >= len(args) {
		return ""
	}
	return m.expand(args[branch])
}

// connect expands the arguments of or and and, up to the first that has the truth value that decides.
func (m *Makefile) connect(decisive bool, args []string) string {
	var result string
	for _, arg := range args {
		result = m.expand(strings.TrimSpace(arg))
		truth := m.isTrue(result)
		if !truth {
			result = ""
		}
		if truth == decisive {
			break
		}
	}
	return result
}

func (m *Makefile) foreach(args []string) string {
	if len(args) < 3 {
		m.fail("too few arguments to foreach")
		return ""
	}
	name := strings.TrimSpace(m.expand(args[0]))
	var out strings.Builder
	for i, word := range strings.Fields(m.expand(args[1])) {
		if m.err != nil {
			break
		}
		if i > 0 {
			m.write(&out, " ")
		}
		m.write(&out, m.within(map[string]string{name: word}, func() string { return m.expand(args[2]) }))
	}
	return out.String()
}

func (m *Makefile) call(args []string) string {
	name := strings.TrimSpace(args[0])
	if f, ok := textFunctions[name]; ok {
		return m.apply(f, args[1:])
	}
	scope := map[string]string{"0": name}
	for i := 1; m.afford(stepCost); i++ {
		parameter := strconv.Itoa(i)
		if i < len(args) {
			scope[parameter] = args[i]
		} else if outer, _ := m.lookup(parameter); outer.origin == fromCall {
			scope[parameter] = "" // it hides that of the call around this one
		} else {
			break
		}
	}
	return m.within(scope, func() string { return m.Value(name) })
}

func (m *Makefile) within(scope map[string]string, expand func() string) string {
	m.locals = append(m.locals, scope)
	result := expand()
	m.locals = m.locals[:len(m.locals)-1]
	return result
}

// describe answers the functions value, origin and flavor.
func (m *Makefile) describe(function, name string) string {
	switch v, defined := m.lookup(name); {
	case function == "value":
		return v.text
	case !defined:
		return "undefined"
	case function == "origin":
		return string(v.origin)
	case v.simple:
		return "simple"
	}
	return "recursive"
}

func (m *Makefile) shell(command string) string {
	return m.options.Host.Shell(strings.TrimSpace(command))
}

// wildcard returns the files that match a pattern, named as it names them.
func (m *Makefile) wildcard(pattern string) []string {
	if !m.afford(fileCost) {
		return nil
	}
	plain := pattern // the folders before the first wildcard, or all of a name that has none
	if first := strings.IndexAny(pattern, "*?["); first >= 0 {
		plain, _ = path.Split(pattern[:first])
	}
	found := m.options.Host.Glob(m.absolute(pattern))
	if !m.afford(fileCost * len(found)) {
		return nil
	}
	for i, name := range found {
		found[i] = plain + strings.TrimPrefix(strings.TrimPrefix(name, m.absolute(plain)), "/")
	}
	return found
}

func eachKnownWord(text string, f func(word string) []string) string {
	var results []string
	for word := range strings.FieldsSeq(text) {
		if IsKnown(word) {
			results = append(results, f(word)...)
		} else {
			results = append(results, Unknown)
		}
	}
	return strings.Join(results, " ")
}
