package preprocess

import (
	"slices"
	"strconv"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

// A section is an open conditional.
//
// Each condition is decided twice: for the build at hand, and for one without
// the macros TEST and EUNIT. What only the first one reads is test code.
type section struct {
	keyword      string // of the current branch
	build, plain branchState
	forTests     bool // the branch is that of -ifdef(TEST) or -ifdef(EUNIT)
}

// A branchState is where a build stands among the branches of a conditional.
type branchState struct {
	reached bool // it reads the text around the conditional
	active  bool // it reads the current branch
	passed  bool // it read the branch before
}

// next moves to the next branch, and asks for its condition only if that matters.
//
// Like epp, it remembers a taken branch for one -elif only: a second one is decided afresh.
func (c *branchState) next(keyword string, holds func() bool) {
	undecided := c.reached && !c.active && (keyword != "else" || !c.passed)
	c.passed = c.active
	c.active = undecided && holds()
}

// innermost returns the section that the input is in. Outside any, both builds are active.
func (in *input) innermost() section {
	switch {
	case len(in.sections) > 0:
		return in.sections[len(in.sections)-1]
	case in.parent != nil:
		return in.parent.innermost()
	}
	return section{build: branchState{active: true}, plain: branchState{active: true}}
}

func (in *input) skipping() bool {
	return len(in.sections) > 0 && !in.sections[len(in.sections)-1].build.active
}

// testOnly reports whether only a test build reads the current branch. Of one that is skipped, only its directive can tell.
func (in *input) testOnly() bool {
	if in.skipping() {
		return slices.ContainsFunc(in.sections, func(s section) bool { return s.forTests })
	}
	return !in.innermost().plain.active
}

// conditional obeys the directive of the given name, if it is a conditional one, and reports whether it is.
func (r *reader) conditional(name string, tokens []scan.Token) bool {
	in := r.in
	switch name {
	case "if", "ifdef", "ifndef":
		outer := in.innermost()
		in.sections = append(in.sections, section{build: branchState{reached: outer.build.active}, plain: branchState{reached: outer.plain.active}})
	case "elif", "else", "endif":
		if len(in.sections) == 0 {
			r.report(source.Error, syntax.ErrorAt(tokens[1], "unbalanced '-%s'", name))
			return true
		}
		if name != "elif" && !in.skipping() {
			r.report(source.Error, expect(tokens, scan.Dot))
		}
	default:
		return false
	}
	if name == "endif" {
		in.sections = in.sections[:len(in.sections)-1]
	} else {
		r.report(source.Error, r.branch(&in.sections[len(in.sections)-1], tokens))
	}
	return true
}

// branch starts the next branch of s. A faulty condition is false.
func (r *reader) branch(s *section, tokens []scan.Token) (err *syntax.Error) {
	keyword := tokens[1]
	if s.keyword == "else" && s.build.reached {
		s.build.active = false
		if keyword.Text == "else" {
			return syntax.ErrorAt(keyword, "repeated '-else'")
		}
		return syntax.ErrorAt(keyword, "'elif' following 'else'")
	}
	s.keyword = keyword.Text
	s.forTests = s.keyword == "ifdef" && len(tokens) > 3 && isTestMacro(tokens[3].Text)
	s.build.next(s.keyword, func() (holds bool) {
		holds, err = r.holds(tokens)
		return holds
	})
	s.plain.next(s.keyword, func() bool {
		r.withoutTests = true
		holds, _ := r.holds(tokens)
		r.withoutTests = false
		return holds
	})
	return err
}

// holds decides the condition of a branch.
func (r *reader) holds(tokens []scan.Token) (bool, *syntax.Error) {
	if err := illegal(tokens); err != nil {
		return false, err
	}
	switch keyword := tokens[1].Text; keyword {
	case "else":
		return true, nil
	case "ifdef", "ifndef":
		if err := expect(tokens, scan.LParen, anyName, scan.RParen, scan.Dot); err != nil {
			return false, err
		}
		d := r.lookup(tokens[3].Text)
		return (d != nil && !d.reserved) == (keyword == "ifdef"), nil
	}
	if !matches(tokens[2:], scan.LParen) {
		return false, syntax.ErrorAt(tokens[min(2, len(tokens)-1)], badCondition)
	}
	condition, err := r.expand(tokens[2:])
	if err != nil {
		return false, err
	}
	exprs, err := r.parser.Exprs(r.decideDefined(condition))
	if err != nil {
		return false, err
	}
	switch names := lint.NewNames(&ast.Module{Release: r.Release}); {
	case len(exprs) != 1:
	case names.IsGuardTest(exprs[0]), r.Release < 27 && callsUnknown(exprs[0], names):
		return evaluate(exprs[0]) == yes, nil
	}
	return false, syntax.ErrorAt(tokens[1], badCondition)
}

// callsUnknown reports whether e calls a function that is not built in. To an older epp that only raises.
func callsUnknown(e ast.Expr, names *lint.Names) (found bool) {
	ast.Walk(e, func(n ast.Node) bool {
		if call, ok := n.(*ast.Call); ok && !found {
			if name, ok := call.Callee.(*ast.Atom); ok {
				_, local := names.Resolve(name.Name, len(call.Args))
				found = local && name.Name != "defined"
			}
		}
		return !found
	})
	return found
}

const badCondition = "badly formed 'if'"

// decideDefined returns a copy of the tokens, with true or false for each defined(Name).
func (r *reader) decideDefined(tokens []scan.Token) (decided []scan.Token) {
	for len(tokens) > 0 {
		t := tokens[0]
		length := 1
		if t.Text == "defined" && matches(tokens, scan.Atom, scan.LParen, anyName, scan.RParen) {
			t.Text = strconv.FormatBool(r.lookup(tokens[2].Text) != nil)
			length = 4
		}
		decided = append(decided, t)
		tokens = tokens[length:]
	}
	return decided
}

// closeSections reports the conditionals that are open at the end of the input.
func (r *reader) closeSections() {
	end := at(r.in.base + source.Pos(len(r.in.Text)))
	for _, s := range slices.Backward(r.in.sections) {
		r.report(source.Error, &syntax.Error{Span: end.Span, Message: "unterminated '-" + s.keyword + "'"})
	}
}
