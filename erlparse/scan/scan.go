// Package scan splits Erlang source into tokens, as erl_scan does.
//
// Scanning never fails: a fault becomes an Illegal token that carries erlc's
// message, and the scanner goes on behind it. Every token but EOF takes at
// least one byte. Names and most strings are substrings of the source, so
// scanning allocates next to nothing. The text must be valid UTF-8.
package scan

import (
	"iter"
	"strings"
	"unicode/utf8"

	"erlflow/erlparse/source"
)

// maxName is the most characters that an atom or a variable can have.
const maxName = 255

// A Scanner reads the tokens of a text. It holds no state but its place.
type Scanner struct {
	Dialect
	Text   string
	Base   source.Pos // the position of the text's first byte
	Offset int        // where the next token is looked for

	comments bool
}

// All yields every token of a text, comments included. Their positions are byte offsets.
func All(text string, d Dialect) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := Scanner{Dialect: d, Text: text, comments: true}
		for {
			var t Token
			s.next(&t)
			if t.Kind == EOF || !yield(t) {
				return
			}
		}
	}
}

// Form appends the next form's tokens to buf, up to its Dot or the end of the text.
func (s *Scanner) Form(buf []Token) []Token {
	for {
		buf = append(buf, Token{})
		t := &buf[len(buf)-1]
		s.next(t)
		if t.Kind == Dot {
			return buf
		}
		if t.Kind == EOF {
			return buf[:len(buf)-1]
		}
	}
}

// next reads a token into t, which must be zero.
func (s *Scanner) next(t *Token) {
	start := s.skipSpace()
	if start == len(s.Text) {
		return
	}
	t.Start = s.Base + source.Pos(start)
	t.At = t.Start
	switch c := s.Text[start]; {
	case classes[c]&letter != 0:
		s.name(t, c >= 'a')
	case classes[c]&lone != 0:
		s.take(t, startingWith[c][0], start+1)
	case classes[c]&digit != 0:
		s.number(t)
	case c == '"':
		s.string(t)
	case c == '\'':
		s.quotedAtom(t)
	case c == '$':
		s.char(t)
	case c == '~' && s.Release >= 27:
		s.sigil(t)
	case c == '%':
		s.take(t, Comment, s.lineEnd(start))
	case c >= utf8.RuneSelf:
		s.wide(t)
	default:
		s.symbol(t)
	}
	t.End = s.Base + source.Pos(s.Offset)
}

// take makes the text up to end the token's spelling.
func (s *Scanner) take(t *Token, kind Kind, end int) {
	t.Kind, t.Text = kind, s.Text[s.Offset:end]
	s.Offset = end
}

// reject makes t Illegal for a fault at the given offset. The first fault stands.
func (s *Scanner) reject(t *Token, offset int, message string) {
	if t.Kind != Illegal {
		t.Kind = Illegal
		t.Text = message
		t.At = s.Base + source.Pos(offset)
	}
}

// at returns the byte at an offset, or 0 past the end.
func (s *Scanner) at(offset int) byte {
	if offset < len(s.Text) {
		return s.Text[offset]
	}
	return 0
}

func (s *Scanner) lineEnd(offset int) int {
	if i := strings.IndexByte(s.Text[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(s.Text)
}

func (s *Scanner) skipSpace() int {
	text := s.Text
	i := s.Offset
	for i < len(text) {
		switch c := text[i]; {
		case c <= ' ':
			i++
		case c == '%' && !s.comments:
			i = s.lineEnd(i)
		case s.wideSpace(i):
			i += 2
		default:
			s.Offset = i
			return i
		}
	}
	s.Offset = i
	return i
}

// wideSpace reports whether one of U+0080 to U+00A0 is at the offset.
func (s *Scanner) wideSpace(offset int) bool {
	return s.Text[offset] == 0xC2 && s.at(offset+1) <= 0xA0
}

func isSpace(r rune) bool { return r <= ' ' || 0x80 <= r && r <= 0xA0 }

// The classes of ASCII bytes.
const (
	letter = 1 << iota // starts a name
	digit
	inName
	lone // a symbol that starts no longer one
)

var classes = func() (table [256]uint8) {
	for c := range byte(26) {
		table['a'+c], table['A'+c] = letter|inName, letter|inName
	}
	for c := range byte(10) {
		table['0'+c] = digit | inName
	}
	table['_'] = letter | inName
	table['@'] = inName
	for _, c := range "(){}[],;!*" {
		table[c] = lone
	}
	return table
}()

// isWideLetter reports whether r is a letter of Latin-1 beyond ASCII. Those from ß on are lower case.
func isWideLetter(r rune) bool { return 'À' <= r && r <= 'ÿ' && r != '×' && r != '÷' }

// nameEnd returns the end of the run of name characters that starts at i.
func (s *Scanner) nameEnd(i int) int {
	text := s.Text
	for {
		for i < len(text) && classes[text[i]]&inName != 0 {
			i++
		}
		if i == len(text) || text[i] < utf8.RuneSelf {
			return i
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !isWideLetter(r) {
			return i
		}
		i += size
	}
}

func (s *Scanner) name(t *Token, lowerCase bool) {
	start := s.Offset
	s.take(t, Var, s.nameEnd(start))
	if lowerCase {
		t.Kind = s.word(t.Text)
	}
	if len(t.Text) > maxName {
		s.limitName(t, start)
	}
}

func (s *Scanner) limitName(t *Token, start int) {
	switch {
	case utf8.RuneCountInString(t.Text) <= maxName:
	case t.Kind == Var:
		s.reject(t, start, "illegal var")
	default:
		s.reject(t, start, "illegal atom")
	}
}

// wide reads a token that starts beyond ASCII.
func (s *Scanner) wide(t *Token) {
	start := s.Offset
	r, size := utf8.DecodeRuneInString(s.Text[start:])
	if isWideLetter(r) {
		s.name(t, r >= 'ß')
		return
	}
	s.take(t, Other, start+size)
	if r > 'ÿ' {
		s.reject(t, start, illegalCharacter)
	}
}

func (s *Scanner) symbol(t *Token) {
	start := s.Offset
	rest := s.Text[start:]
	if rest[0] == '.' && (s.at(start+1) <= ' ' || rest[1] == '%' || s.wideSpace(start+1)) {
		s.take(t, Dot, start+1)
		return
	}
	second, third := s.at(start+1), s.at(start+2)
	for _, kind := range startingWith[rest[0]] {
		w := spellings[kind]
		if (len(w) < 2 || w[1] == second) && (len(w) < 3 || w[2] == third) && kind.since() <= s.Release {
			s.take(t, kind, start+len(w))
			return
		}
	}
	s.take(t, Other, start+1)
}
