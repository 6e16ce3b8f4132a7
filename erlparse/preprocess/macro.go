package preprocess

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

// noArguments is the arity of a macro, or of a call, without parentheses.
const noArguments = -1

// A signature names a macro or a call of one.
type signature struct {
	name  string
	arity int
}

func (s signature) String() string {
	if s.arity == noArguments {
		return s.name
	}
	return s.name + "/" + strconv.Itoa(s.arity)
}

// A macro is one definition. It is immutable.
type macro struct {
	signature
	params map[string]int // the index of each
	body   []scan.Token
	calls  []signature // those in the body

	predefined bool
	reserved   bool // it is predefined, but has no value yet or none outside a function
}

// parseDefine parses "-" "define" "(" name ["(" params ")"] "," body ")" ".".
func parseDefine(tokens []scan.Token) (*macro, *syntax.Error) {
	if err := expect(tokens, scan.LParen, anyName); err != nil {
		return nil, err
	}
	m := &macro{signature: signature{tokens[3].Text, noArguments}}
	next := 4
	if matches(tokens[next:], scan.LParen) {
		var err *syntax.Error
		if next, err = m.parseParams(tokens, next+1); err != nil {
			return nil, err
		}
		if !matches(tokens[next:], scan.Comma) {
			return nil, syntax.ErrorAt(tokens[min(next, len(tokens)-1)], "badly formed define: missing comma")
		}
	}
	last := len(tokens) - 1
	switch {
	case !matches(tokens[next:], scan.Comma):
		return nil, badlyFormed(tokens, next)
	case tokens[last].Kind != scan.Dot:
		return nil, syntax.ErrorAt(tokens[last], "premature end")
	case tokens[last-1].Kind != scan.RParen:
		return nil, syntax.ErrorAt(tokens[last], "badly formed define: missing closing right parenthesis")
	}
	m.body = slices.Clone(tokens[next+1 : last-1])
	return m.withCalls()
}

// parseParams reads from the index next to the closing parenthesis, and returns the index after it.
func (m *macro) parseParams(tokens []scan.Token, next int) (int, *syntax.Error) {
	m.arity = 0
	m.params = map[string]int{}
	for ; !matches(tokens[next:], scan.RParen); next++ {
		if m.arity > 0 {
			if !matches(tokens[next:], scan.Comma, scan.Var) {
				return 0, badlyFormed(tokens, next)
			}
			next++
		}
		if !matches(tokens[next:], scan.Var) {
			return 0, badlyFormed(tokens, next)
		}
		param := tokens[next]
		if _, used := m.params[param.Text]; used {
			return 0, syntax.ErrorAt(param, "argument '%s' already used", param.Text)
		}
		m.params[param.Text] = m.arity
		m.arity++
	}
	return next + 1, nil
}

// withCalls notes the calls in the body.
func (m *macro) withCalls() (*macro, *syntax.Error) {
	var splitter splitter
	fuel := formFuel
	for i := 0; i+1 < len(m.body); i++ {
		if m.body[i].Kind != scan.Question {
			continue
		}
		i++
		if !isName(&m.body[i]) {
			continue
		}
		call, length, err := splitter.split(m.body[i:])
		fuel -= length
		if err == nil && fuel < 0 {
			err = runaway(m.body[i])
		}
		if err != nil {
			return nil, err
		}
		m.calls = append(m.calls, call)
	}
	return m, nil
}

// A macroTable holds the definitions in force.
type macroTable struct {
	byName  map[string]*definition
	version int // counts the changes that could close a circle
}

// A definition is a macro in a table, with the others of its name.
type definition struct {
	*macro
	next     *definition
	acyclic  int // the last version of the table in which it led to no circle
	visiting bool
}

// set makes m the only macro of its name.
func (t *macroTable) set(m *macro) { t.byName[m.name] = &definition{macro: m} }

// define adds m, whose name is the given token.
func (t *macroTable) define(m *macro, name scan.Token) *syntax.Error {
	others := t.byName[m.name]
	switch {
	case others != nil && others.predefined:
		return syntax.ErrorAt(name, "redefining predefined macro '%s'", m.name)
	case others.withArity(m.arity) != nil:
		return syntax.ErrorAt(name, "redefining macro '%s'", m.name)
	}
	t.byName[m.name] = &definition{macro: m, next: others}
	t.version++
	return nil
}

func (d *definition) withArity(arity int) *definition {
	for d != nil && d.arity != arity {
		d = d.next
	}
	return d
}

// lookup returns the definitions of a name, or nil.
func (r *reader) lookup(name string) *definition {
	if r.withoutTests && isTestMacro(name) {
		return nil
	}
	return r.macros.byName[name]
}

func isTestMacro(name string) bool { return name == "TEST" || name == "EUNIT" }

func constant(name string, kind scan.Kind, text string) *macro {
	return &macro{signature: signature{name, noArguments}, body: []scan.Token{{Kind: kind, Text: text}}, predefined: true}
}

// predefine defines Erlang's own macros and those of the options. The expander supplies the values that vary.
func (r *reader) predefine() {
	for _, name := range []string{"MODULE", "MODULE_STRING", "BASE_MODULE", "BASE_MODULE_STRING", "FUNCTION_NAME", "FUNCTION_ARITY"} {
		r.macros.set(&macro{signature: signature{name, noArguments}, predefined: true, reserved: true})
	}
	r.macros.set(constant("FILE", scan.String, ""))
	r.macros.set(constant("LINE", scan.Integer, "1"))
	r.macros.set(constant("MACHINE", scan.Atom, "BEAM"))
	r.macros.set(constant("BEAM", scan.Atom, "true"))
	r.macros.set(constant("OTP_RELEASE", scan.Integer, strconv.Itoa(r.Release)))
	for _, name := range slices.Sorted(maps.Keys(r.Defines)) {
		r.report(source.Error, r.defineOption(name, r.Defines[name]))
	}
}

func (r *reader) defineOption(name, value string) *syntax.Error {
	if value == "" {
		value = "true"
	}
	start := scan.Token{Span: at(r.in.base).Span}
	text, _ := source.Decode(value + "\n.")
	scanner := scan.Scanner{Dialect: scan.Dialect{Release: r.Release}, Text: text}
	tokens := scanner.Form(nil)
	if _, err := r.parser.Term(tokens); err != nil {
		return syntax.ErrorAt(start, "the value of macro '%s' is no term: %s", name, value)
	}
	return r.macros.define(&macro{signature: signature{name, noArguments}, body: tokens[:len(tokens)-1]}, start)
}

// defineModule defines the macros that follow from an attribute whose value is an atom.
func (r *reader) defineModule(attribute, value string) {
	name := "MODULE"
	switch {
	case attribute == "extends":
		name = "BASE_MODULE"
	case attribute != "module":
		return
	case r.module.Name == "":
		r.module.Name = value
	}
	r.macros.set(constant(name, scan.Atom, value))
	r.macros.set(constant(name+"_STRING", scan.String, value))
}

// featureTest returns the macro name(X), which tells whether X is a feature that passes the test.
func featureTest(name string, test func(feature) bool) *macro {
	var alternatives []string
	for _, f := range slices.Backward(features) {
		if test(f) {
			alternatives = append(alternatives, "(X) == "+f.name)
		}
	}
	scanner := scan.Scanner{Text: "false"}
	if alternatives != nil {
		scanner.Text = "(" + strings.Join(alternatives, " orelse ") + ")"
	}
	return &macro{signature: signature{name, 1}, params: map[string]int{"X": 0}, body: scanner.Form(nil)}
}
