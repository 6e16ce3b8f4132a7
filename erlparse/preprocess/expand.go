package preprocess

import (
	"slices"
	"strconv"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

// Expansion burns a unit of fuel for each token that it reads or writes.
const (
	formFuel   = 1 << 21
	moduleFuel = 1 << 23
	// ownFuel is what each token of a form brings along, so that an ordinary
	// form still expands after others have used up the module's fuel.
	ownFuel = 64
	// bytesPerFuel makes long strings count for more than one token.
	bytesPerFuel = 16

	maxMacroDepth = 10_000 // of macros that are defined by other macros
)

func runaway(name scan.Token) *syntax.Error {
	return syntax.ErrorAt(name, "the expansion of macro '%s' is too large or does not end", name.Text)
}

// An expander rewrites one form. It replaces the call at the front of the
// pending tokens by the macro's body, and then reads on from the start of that.
type expander struct {
	*reader
	splitter
	head int // pending[head:] is still to be read
	left int // the fuel for this form

	// A macro without parameters is expanded on its own: a call in it takes no
	// arguments from what follows. Each fence is the number of tokens behind one such body.
	fences []int
	// functionMacros indexes the expanded tokens that stand for ?FUNCTION_NAME and ?FUNCTION_ARITY.
	functionMacros []int
}

// expand returns the tokens with every macro expanded. They are valid until the next call.
func (r *reader) expand(tokens []scan.Token) ([]scan.Token, *syntax.Error) {
	first := nextCall(tokens)
	if first == len(tokens) {
		return tokens, nil
	}
	budget := max(min(r.fuel, formFuel), ownFuel*len(tokens))
	r.pending = r.pending[:cap(r.pending)]
	e := expander{reader: r, head: len(r.pending), left: budget}
	e.expanded = append(e.expanded[:0], tokens[:first]...)
	e.push(tokens[first:])
	err := e.run()
	r.fuel -= budget - e.left
	if err == nil {
		err = e.nameFunction()
	}
	return e.expanded, err
}

func nextCall(tokens []scan.Token) int {
	for i := range tokens {
		if tokens[i].Kind == scan.Question {
			return i
		}
	}
	return len(tokens)
}

// push puts tokens in front of the pending ones.
func (e *expander) push(tokens []scan.Token) {
	if len(tokens) > e.head {
		rest := e.pending[e.head:]
		e.pending = make([]scan.Token, 2*(len(tokens)+len(rest)))
		e.head = len(e.pending) - len(rest)
		copy(e.pending[e.head:], rest)
	}
	e.head -= len(tokens)
	copy(e.pending[e.head:], tokens)
}

func (e *expander) run() *syntax.Error {
	for {
		end := len(e.pending)
		if len(e.fences) > 0 {
			end -= e.fences[len(e.fences)-1]
		}
		plain := nextCall(e.pending[e.head:end])
		e.expanded = append(e.expanded, e.pending[e.head:e.head+plain]...)
		e.head += plain
		switch rest := e.pending[e.head:end]; {
		case len(rest) > 1:
			if err := e.call(rest); err != nil {
				return err
			}
		case len(e.fences) > 0:
			e.fences = e.fences[:len(e.fences)-1]
		default:
			e.expanded = append(e.expanded, rest...)
			return nil
		}
	}
}

// call expands the call that the tokens start with.
func (e *expander) call(tokens []scan.Token) *syntax.Error {
	name := tokens[1]
	if !isName(&name) {
		return syntax.ErrorAt(name, "illegal macro call '?%.200s'", e.parser.Canonical(name))
	}
	origin := originOf(tokens[:2])
	if name.Kind == scan.Var && e.varying(name.Text, origin) {
		e.head += 2
		return nil
	}
	call, length, err := e.split(tokens[1:])
	e.left -= length
	if err != nil {
		return err
	}
	d, err := e.resolve(call, name)
	if err != nil {
		return err
	}
	if d.arity == noArguments {
		e.head += 2
		e.fences = append(e.fences, len(e.pending)-e.head)
	} else {
		e.head += 1 + length
		origin = originOf(tokens[:1+length])
	}
	e.substitute(d.macro, origin)
	if e.left < 0 {
		return runaway(name)
	}
	e.push(e.body)
	return nil
}

// originOf returns a token with the location that a call gives to the tokens of the body.
func originOf(call []scan.Token) scan.Token {
	first, name, last := &call[0], &call[1], &call[len(call)-1]
	span := source.Span{Start: min(first.Start, name.Start, last.Start), End: max(first.End, name.End, last.End)}
	return scan.Token{Span: span, At: name.At, Argument: first.Argument}
}

// varying expands a macro whose value depends on where it is called, and reports whether the name is one.
func (e *expander) varying(name string, origin scan.Token) bool {
	switch name {
	case "LINE":
		origin.Kind, origin.Text = scan.Integer, strconv.Itoa(e.in.line(origin.At))
	case "FUNCTION_NAME", "FUNCTION_ARITY":
		origin.Kind, origin.Text = scan.Var, name
		e.functionMacros = append(e.functionMacros, len(e.expanded))
	default:
		return false
	}
	e.expanded = append(e.expanded, origin)
	return true
}

// resolve returns the definition that a call means.
func (e *expander) resolve(call signature, name scan.Token) (*definition, *syntax.Error) {
	d := e.lookup(call.name)
	switch {
	case d == nil && e.Lenient:
		return &definition{macro: constant(call.name, scan.Atom, ast.UnknownMacro+call.name)}, nil
	case d == nil || d.reserved:
		return nil, syntax.ErrorAt(name, "undefined macro '%s'", call)
	case d.predefined && d.name == "FILE":
		return &definition{macro: constant(d.name, scan.String, e.in.alias)}, nil
	case d.next != nil || d.arity != noArguments:
		d = d.withArity(call.arity)
		if d == nil {
			return nil, syntax.ErrorAt(name, "argument mismatch for macro '%s'", call.name)
		}
	}
	return d, e.checkCircle(d, d.signature, name, 0)
}

// checkCircle fails if the calls in d, which was called as given, lead in a circle.
func (e *expander) checkCircle(d *definition, call signature, name scan.Token, depth int) *syntax.Error {
	switch {
	case d == nil || len(d.calls) == 0 || d.acyclic == e.macros.version:
		return nil
	case d.visiting:
		return syntax.ErrorAt(name, "circular macro '%s'", call)
	case depth > maxMacroDepth || e.left < 0:
		return runaway(name)
	}
	d.visiting = true
	defer func() { d.visiting = false }()
	for _, inner := range d.calls {
		e.left--
		all := e.lookup(inner.name)
		callee := all.withArity(inner.arity)
		if callee == nil {
			callee = all.withArity(noArguments)
		}
		if err := e.checkCircle(callee, inner, name, depth+1); err != nil {
			return err
		}
	}
	d.acyclic = e.macros.version
	return nil
}

// substitute makes e.body the body of m, with the arguments in place. It stops when the fuel is out.
func (e *expander) substitute(m *macro, origin scan.Token) {
	e.body = e.body[:0]
	for i := 0; i < len(m.body) && e.left >= 0; i++ {
		quoted := m.body[i].Kind == scan.Question && matches(m.body[i+1:], scan.Question, scan.Var)
		if quoted {
			i += 2
		}
		t := m.body[i]
		param := 0
		isParam := false
		if t.Kind == scan.Var {
			param, isParam = m.params[t.Text]
		}
		switch {
		case isParam && !quoted:
			for _, t := range e.args[param] {
				t.Argument = true
				origin.At = t.At // epp annotates the rest of the body with the argument's last token
				e.emit(t)
			}
			continue
		case isParam:
			t = scan.Token{Kind: scan.String, Text: e.stringify(e.args[param])}
		}
		t.Span = origin.Span
		t.At = origin.At
		t.Argument = origin.Argument
		e.emit(t)
	}
}

func (e *expander) emit(t scan.Token) {
	e.left -= 1 + len(t.Text)/bytesPerFuel
	e.body = append(e.body, t)
}

// stringify returns the value of ??X.
func (e *expander) stringify(tokens []scan.Token) string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = e.parser.Canonical(t)
		if t.Kind == scan.Sigil { // to epp it is three tokens
			words[i] = format.Atom(strings.Trim(string(rune(t.Prefix)), "\x00")) + " " + words[i] + " []"
		}
	}
	e.left -= len(tokens)
	return strings.Join(words, " ")
}

// nameFunction fills in ?FUNCTION_NAME and ?FUNCTION_ARITY, once macros can no longer change the function's head.
func (e *expander) nameFunction() *syntax.Error {
	if len(e.functionMacros) == 0 {
		return nil
	}
	first := e.expanded[e.functionMacros[0]]
	switch {
	case e.functionMacros[0] == 0:
		return syntax.ErrorAt(first, "?%s must not begin a form", first.Text)
	case !matches(e.expanded, scan.Atom, scan.LParen):
		return syntax.ErrorAt(first, "?%s can only be used within a function", first.Text)
	}
	head, _, _ := e.split(e.expanded) // the parser reports a head that is malformed
	if e.Release < 28 && len(e.args) > 0 && !slices.ContainsFunc(e.args[0], isNoBracket) {
		head.arity-- // epp did not count a first argument such as [] or {[], <<>>}
	}
	for _, i := range e.functionMacros {
		if t := &e.expanded[i]; t.Text == "FUNCTION_NAME" {
			t.Kind, t.Text = scan.Atom, e.expanded[0].Text
		} else {
			t.Kind, t.Text = scan.Integer, strconv.Itoa(head.arity)
		}
	}
	return nil
}

func isNoBracket(t scan.Token) bool { return t.Kind < scan.LParen || t.Kind > scan.Comma }
