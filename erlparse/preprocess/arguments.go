package preprocess

import (
	"erlflow/erlparse/scan"
	"erlflow/erlparse/syntax"
)

// A splitter finds the arguments of macro calls. They need not be expressions:
// a comma separates two unless a bracket or a keyword has left something open.
type splitter struct {
	args    [][]scan.Token // those of the last call
	closers []scan.Kind
}

// split reads a call from its name on, and returns how many tokens it has.
func (s *splitter) split(tokens []scan.Token) (call signature, length int, err *syntax.Error) {
	name := &tokens[0]
	s.args = s.args[:0]
	switch {
	case !matches(tokens[1:], scan.LParen):
		return signature{name.Text, noArguments}, 1, nil
	case matches(tokens[2:], scan.RParen):
		return signature{name.Text, 0}, 3, nil
	}
	for start := 2; ; {
		end := start + s.argument(tokens[start:])
		if end == start || end == len(tokens) {
			return call, end, syntax.ErrorAt(*name, "badly formed argument for macro '%s'", name.Text)
		}
		s.args = append(s.args, tokens[start:end])
		start = end + 1
		if tokens[end].Kind == scan.RParen {
			return signature{name.Text, len(s.args)}, start, nil
		}
	}
}

// argument returns the length of the argument that the tokens start with.
func (s *splitter) argument(tokens []scan.Token) int {
	s.closers = s.closers[:0]
	for i := range tokens {
		kind := tokens[i].Kind
		// Only what follows the parentheses of "fun (...)" tells a fun, which has an end, from a type.
		if s.awaits(scan.Fun) && kind != scan.LParen {
			s.closers = s.closers[:len(s.closers)-1]
			if kind == scan.Arrow || kind == scan.When {
				s.closers = append(s.closers, scan.End)
			}
		}
		switch closer := closerOf(tokens[i:]); {
		case closer != scan.EOF:
			s.closers = append(s.closers, closer)
		case s.awaits(kind):
			s.closers = s.closers[:len(s.closers)-1]
		case len(s.closers) == 0 && (kind == scan.Comma || kind == scan.RParen):
			return i
		}
	}
	return len(tokens)
}

func (s *splitter) awaits(kind scan.Kind) bool {
	return len(s.closers) > 0 && s.closers[len(s.closers)-1] == kind
}

// closerOf returns what closes the construct that the tokens start: Fun if that is not yet known, and EOF if they start none.
func closerOf(tokens []scan.Token) scan.Kind {
	switch tokens[0].Kind {
	case scan.LParen:
		return scan.RParen
	case scan.LBracket:
		return scan.RBracket
	case scan.LBrace:
		return scan.RBrace
	case scan.LBinary:
		return scan.RBinary
	case scan.Begin, scan.If, scan.Case, scan.Maybe, scan.Receive, scan.Try, scan.Cond:
		return scan.End
	case scan.Fun:
		if matches(tokens[1:], scan.LParen) {
			return scan.Fun
		}
		if matches(tokens[1:], scan.Var, scan.LParen) {
			return scan.End
		}
	default:
	}
	return scan.EOF
}
