package preprocess

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

func (r *reader) undef(tokens []scan.Token) *syntax.Error {
	r.pastPrefix = true
	if err := expect(tokens, scan.LParen, anyName, scan.RParen, scan.Dot); err != nil {
		return err
	}
	delete(r.macros.byName, tokens[3].Text)
	return nil
}

// renumber obeys -file.
func (r *reader) renumber(tokens []scan.Token) *syntax.Error {
	tokens, err := r.expand(tokens)
	if err != nil {
		return err
	}
	tokens = joinStrings(tokens)
	if err := expect(tokens, scan.LParen, scan.String, scan.Comma, scan.Integer, scan.RParen, scan.Dot); err != nil {
		return err
	}
	form, err := r.parser.Form(tokens)
	if err != nil {
		return err
	}
	mark := form.(*ast.FileMark)
	r.in.alias = mark.Path
	r.in.shift += mark.Line - r.in.line(mark.At)
	r.add(mark)
	return nil
}

// announce obeys -error and -warning.
func (r *reader) announce(severity source.Severity, tokens []scan.Token) *syntax.Error {
	r.pastPrefix = true
	if err := expect(tokens, scan.LParen); err != nil {
		return err
	}
	value, err := r.expand(tokens[2:])
	if err != nil {
		return badlyFormed(tokens, 1)
	}
	term, err := r.parser.Term(value)
	if err != nil {
		return badlyFormed(tokens, 1)
	}
	r.report(severity, syntax.ErrorAt(tokens[1], "-%s(%s).", tokens[1].Text, format.Expr(term)))
	return nil
}

// A feature is a part of the language that a module can turn on or off (EEP 60).
type feature struct {
	name     string
	since    int // the first release that has it
	approved int // the first in which it is on by default, or 0
}

var (
	maybeExpr = feature{"maybe_expr", 25, 27}
	features  = []feature{{"compr_assign", 29, 0}, maybeExpr}
)

func (r *reader) available(f feature) bool { return r.Release >= f.since }

func (r *reader) enabled(f feature) bool {
	on, chosen := r.module.Features[f.name]
	return r.available(f) && (on || !chosen && f.approved != 0 && r.Release >= f.approved)
}

func (r *reader) applyFeatures() {
	r.parser.Dialect = scan.Dialect{Release: r.Release, Maybe: r.enabled(maybeExpr)}
	r.macros.set(featureTest("FEATURE_AVAILABLE", r.available))
	r.macros.set(featureTest("FEATURE_ENABLED", r.enabled))
}

// feature obeys -feature.
func (r *reader) feature(tokens []scan.Token) *syntax.Error {
	if expect(tokens, scan.LParen, scan.Atom, scan.Comma, scan.Atom, scan.RParen, scan.Dot) != nil {
		return badlyFormed(tokens, 2)
	}
	name, choice := tokens[3].Text, tokens[5].Text
	switch {
	case r.pastPrefix:
		return syntax.ErrorAt(tokens[1], "feature directive not allowed after exports or record definitions")
	case choice != "enable" && choice != "disable":
		return badlyFormed(tokens, 2)
	case !slices.ContainsFunc(features, func(f feature) bool { return f.name == name && r.available(f) }):
		return syntax.ErrorAt(tokens[1], "the feature '%s' does not exist.", name)
	}
	r.module.Features[name] = choice == "enable"
	r.applyFeatures()
	return nil
}

// allowedInPrefix reports whether -feature may still follow an attribute of the name.
func (r *reader) allowedInPrefix(name string) bool {
	return name == "module" || r.Release >= 27 && (name == "doc" || name == "moduledoc")
}
