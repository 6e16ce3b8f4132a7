package makefile

import "strings"

const blanks = " \t\n"

var closers = map[byte]byte{'(': ')', '{': '}'}

func trimLeft(text string) string { return strings.TrimLeft(text, blanks) }

// cutWord returns the first word of a text, and what follows the blanks after it.
func cutWord(text string) (word, rest string) {
	text = trimLeft(text)
	end := strings.IndexAny(text, blanks)
	if end < 0 {
		return text, ""
	}
	return text[:end], trimLeft(text[end:])
}

// closing returns the index of the bracket that closes the one with which text starts, or -1.
func closing(text string) int {
	opener, closer := text[0], closers[text[0]]
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// referenceLength returns the length of the reference with which text starts, or -1 if it has no end.
func referenceLength(text string) int {
	if len(text) < 2 || text[1] != '(' && text[1] != '{' {
		return min(2, len(text))
	}
	end := closing(text[1:])
	if end < 0 {
		return -1
	}
	return end + 2
}

// indexOutside returns the index of the first of some characters that is in no reference, or -1.
func indexOutside(text, chars string) int {
	for i := 0; i < len(text); {
		length := 1
		if text[i] == '$' {
			length = referenceLength(text[i:])
		} else if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
		if length < 0 {
			break
		}
		i += length
	}
	return -1
}

// splitArguments splits a text into at most limit parts, at the commas that are in no brackets of one kind.
func splitArguments(text string, opener byte, limit int) (args []string) {
	closer := closers[opener]
	depth := 0
	start := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == opener:
			depth++
		case c == closer:
			depth--
		case c == ',' && depth == 0 && len(args)+1 < limit:
			args = append(args, text[start:i])
			start = i + 1
		}
	}
	return append(args, text[start:])
}

func trailingBackslashes(text string) int { return len(text) - len(strings.TrimRight(text, `\`)) }

// withoutComment cuts a line at the first # that no backslash quotes. Those before a # quote each other too.
func withoutComment(line string) string {
	var kept strings.Builder
	for {
		at := indexOutside(line, "#")
		if at < 0 {
			return kept.String() + line
		}
		backslashes := trailingBackslashes(line[:at])
		kept.WriteString(line[:at-(backslashes+1)/2])
		if backslashes%2 == 0 {
			return kept.String()
		}
		kept.WriteByte('#')
		line = line[at+1:]
	}
}
