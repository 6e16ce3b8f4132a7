package scan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const illegalCharacter = "illegal character"

// The escapes of one letter, and the characters that they stand for.
const (
	escapeLetters = "nrtvbfesd"
	escapeValues  = "\n\r\t\v\b\f\x1b \x7f"
)

// The delimiters of sigils, pair by pair.
const (
	openers = "([{</|#`'\""
	closers = ")]}>/|#`'\""
)

func (s *Scanner) char(t *Token) {
	start := s.Offset
	rest := s.Text[start+1:]
	switch {
	case rest == "" || rest == `\`:
		s.Offset = len(s.Text)
		s.reject(t, start, "unterminated character")
	case rest[0] == '\\':
		r, size, ok := s.escape(rest)
		t.Kind = Char
		t.Text = string(r)
		s.Offset = start + 1 + size
		if !ok {
			s.reject(t, start, illegalCharacter)
		}
	default:
		_, size := utf8.DecodeRuneInString(rest)
		t.Kind = Char
		t.Text = rest[:size]
		s.Offset = start + 1 + size
	}
}

// escape decodes the escape sequence that text starts with, backslash included.
func (d Dialect) escape(text string) (r rune, size int, ok bool) {
	r, size = utf8.DecodeRuneInString(text[1:])
	switch i := strings.IndexRune(escapeLetters, r); {
	case size == 0:
		return 0, 1, false
	case i >= 0:
		return rune(escapeValues[i]), 2, true
	case '0' <= r && r <= '7':
		r, size = leadingDigits(text[1:], 8, 3)
	case r == 'x':
		return hexEscape(text)
	case r == '^':
		c, size := utf8.DecodeRuneInString(text[2:])
		if d.Release >= 26 && c == '?' {
			return 0x7F, 3, true
		}
		return c & 31, 2 + size, size > 0 && (d.Release < 26 || '@' <= c && c <= '_' || 'a' <= c && c <= 'z')
	}
	return r, 1 + size, true
}

// leadingDigits reads at most limit digits. A value too large for a character stays too large.
func leadingDigits(text string, base, limit int) (value rune, size int) {
	for ; size < min(limit, len(text)) && digitValue(text[size]) < base; size++ {
		value = min(value*rune(base)+rune(digitValue(text[size])), utf8.MaxRune+1)
	}
	return value, size
}

// hexEscape decodes \xHH or \x{H...}.
func hexEscape(text string) (r rune, size int, ok bool) {
	digits, braced := strings.CutPrefix(text, `\x{`)
	if !braced {
		r, size = leadingDigits(text[2:], 16, 2)
		return r, 2 + size, size == 2
	}
	r, size = leadingDigits(digits, 16, len(digits))
	if !strings.HasPrefix(digits[size:], "}") {
		return r, 3 + size, false
	}
	return r, 4 + size, size > 0 && utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}

// unescape appends the value of the text between two offsets to buf.
func (s *Scanner) unescape(t *Token, buf []byte, start, end int) []byte {
	for {
		i := strings.IndexByte(s.Text[start:end], '\\')
		if i < 0 {
			return append(buf, s.Text[start:end]...)
		}
		r, size, ok := s.escape(s.Text[start+i : end])
		if !ok {
			s.reject(t, start+i, illegalCharacter)
		}
		buf = utf8.AppendRune(append(buf, s.Text[start:start+i]...), r)
		start += i + size
	}
}

// delimited reads from the opening delimiter at s.Offset to the closing one.
// The token keeps its kind unless it turns out Illegal.
func (s *Scanner) delimited(t *Token, closer byte, escapes bool, what string) {
	start := s.Offset + 1
	escaped := false
	end := start
	for end < len(s.Text) && s.Text[end] != closer {
		size := 1
		if escapes && s.Text[end] == '\\' {
			_, size, _ = s.escape(s.Text[end:])
			escaped = true
		}
		end += size
	}
	if end == len(s.Text) {
		s.unterminated(t, start, what)
		return
	}
	s.Offset = end + 1
	value := s.Text[start:end]
	if escaped {
		value = string(s.unescape(t, make([]byte, 0, 128), start, end))
	}
	if t.Kind != Illegal {
		t.Text = value
	}
}

// unterminated rejects a literal whose content starts at the offset. It takes the
// rest of the text: to look for an end again and again would take quadratic time.
func (s *Scanner) unterminated(t *Token, start int, what string) {
	quote := byte('"')
	if t.Kind == Atom {
		quote = '\''
	}
	s.Offset = len(s.Text)
	head := fmt.Sprintf("%.16s", s.Text[start:])
	s.reject(t, start-1, "unterminated "+what+" starting with "+quoted(head, quote))
}

func (s *Scanner) quotedAtom(t *Token) {
	start := s.Offset
	t.Kind = Atom
	s.delimited(t, '\'', true, "atom")
	s.limitName(t, start)
}

func (s *Scanner) string(t *Token) {
	t.Kind = String
	if s.atTripleQuote() {
		s.tripleQuoted(t, false)
	} else {
		s.delimited(t, '"', true, "string")
	}
	if s.Release >= 27 && s.at(s.Offset) == '"' {
		s.reject(t, s.Offset, "adjacent string literals without intervening white space")
	}
}

func (s *Scanner) sigil(t *Token) {
	start := s.Offset
	s.Offset = s.nameEnd(start + 1)
	prefix := s.Text[start+1 : s.Offset]
	t.Kind = Sigil
	switch prefix {
	case "":
	case "b", "B", "s", "S":
		t.Prefix = prefix[0]
	default:
		s.reject(t, start, "illegal sigil prefix")
	}
	escapes := prefix == "b" || prefix == "s"
	switch i := strings.IndexByte(openers, s.at(s.Offset)); {
	case s.atTripleQuote():
		s.tripleQuoted(t, escapes)
	case i >= 0:
		s.delimited(t, closers[i], escapes || prefix == "", "sigil string")
	default:
		s.reject(t, s.Offset, "illegal string")
	}
	if end := s.nameEnd(s.Offset); end > s.Offset {
		s.reject(t, s.Offset, "illegal sigil suffix")
		s.Offset = end
	}
}

func (s *Scanner) atTripleQuote() bool {
	return s.Release >= 27 && strings.HasPrefix(s.Text[s.Offset:], `"""`)
}

// tripleQuoted reads a string between lines of three or more quotes (EEP 64).
func (s *Scanner) tripleQuoted(t *Token, escapes bool) {
	rest := s.Text[s.Offset:]
	quotes := rest[:len(rest)-len(strings.TrimLeft(rest, `"`))]
	opened := s.Offset + len(quotes)
	first := s.lineEnd(opened) + 1
	last, indent, ok := s.closingLine(first, quotes)
	if !ok {
		s.unterminated(t, opened, "triple-quoted string")
		return
	}
	s.Offset = last + len(indent) + len(quotes)
	if i := strings.IndexFunc(s.Text[opened:first], func(r rune) bool { return !isSpace(r) }); i >= 0 {
		s.reject(t, opened+i, "not white space after start of triple-quoted string")
	}
	content := strings.TrimSuffix(strings.TrimSuffix(s.Text[first:last], "\n"), "\r")
	if indent != "" || escapes {
		content = s.outdent(t, first, content, indent, escapes)
	}
	if t.Kind != Illegal {
		t.Text = content
	}
}

// closingLine finds the first line from the offset on that has only white space before the quotes.
func (s *Scanner) closingLine(offset int, quotes string) (line int, indent string, ok bool) {
	for offset < len(s.Text) {
		i := strings.Index(s.Text[offset:], quotes)
		if i < 0 {
			break
		}
		line = offset + strings.LastIndexByte(s.Text[offset:offset+i], '\n') + 1
		indent = s.Text[line : offset+i]
		if strings.TrimLeftFunc(indent, isSpace) == "" {
			return line, indent, true
		}
		offset = s.lineEnd(offset+i) + 1
	}
	return 0, "", false
}

// outdent removes the indent from each line of the content, which starts at the offset.
func (s *Scanner) outdent(t *Token, offset int, content, indent string, escapes bool) string {
	buf := make([]byte, 0, len(content))
	for line := range strings.Lines(content) {
		start, end := offset, offset+len(line)
		if strings.HasPrefix(line, indent) {
			start += len(indent)
		} else if line != "\n" && line != "\r\n" {
			s.reject(t, offset, "bad indentation in triple-quoted string")
		}
		if escapes {
			buf = s.unescape(t, buf, start, end)
		} else {
			buf = append(buf, s.Text[start:end]...)
		}
		offset = end
	}
	return string(buf)
}

// quoted writes text between quotes, as io_lib:write_string does.
func quoted(text string, quote byte) string {
	buf := []byte{quote}
	for _, r := range text {
		buf = appendEscaped(buf, r, quote)
	}
	return string(append(buf, quote))
}

func appendEscaped(buf []byte, r rune, quote byte) []byte {
	switch i := strings.IndexRune(escapeValues, r); {
	case r == rune(quote) || r == '\\':
		return append(buf, '\\', byte(r))
	case i >= 0 && r != ' ':
		return append(buf, '\\', escapeLetters[i])
	case r < ' ' || 0x80 <= r && r < 0xA0:
		return fmt.Appendf(buf, `\%03o`, r)
	default:
		return utf8.AppendRune(buf, r)
	}
}

// Canonical returns the token as Erlang prints its value, whatever its spelling
// was: 16#10 as 16 and 'a' as a. It is what ??X and syntax errors show.
func (d Dialect) Canonical(t Token) string {
	switch t.Kind {
	case Atom:
		s := Scanner{Dialect: d, Text: t.Text}
		var bare Token
		s.next(&bare)
		if bare.Kind == Atom && bare.Text == t.Text {
			return t.Text
		}
		return quoted(t.Text, '\'')
	case String, Sigil:
		return quoted(t.Text, '"')
	case Char:
		if t.Text == " " {
			return `$\s`
		}
		r, _ := utf8.DecodeRuneInString(t.Text)
		return string(appendEscaped([]byte{'$'}, r, '\\'))
	case Integer:
		small, large := IntegerValue(t.Text)
		if large != nil {
			return large.String()
		}
		return strconv.FormatInt(small, 10)
	case Float:
		return formatFloat(FloatValue(t.Text))
	default:
		return t.Text
	}
}
