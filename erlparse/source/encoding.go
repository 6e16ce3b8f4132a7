package source

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// codingComment matches the declaration of an encoding in one of the first two lines.
var codingComment = regexp.MustCompile(`^(?:.*\n)??.*?%.*?coding *[:=] *([a-zA-Z0-9-]*)`)

// Decode returns the bytes of a source file as UTF-8, without a byte-order mark.
//
// They are Latin-1 if a coding comment says so. Otherwise any byte that is no
// UTF-8 is taken as Latin-1, and invalid is the offset of the first in text. It is -1 if there is none.
func Decode(data string) (text string, invalid int) {
	data = strings.TrimPrefix(data, "\uFEFF")
	latin1 := declaresLatin1(data)
	if !latin1 && utf8.ValidString(data) {
		return data, -1
	}
	buf := make([]byte, 0, len(data))
	invalid = -1
	for len(data) > 0 {
		r, size := utf8.DecodeRuneInString(data)
		if latin1 || r == utf8.RuneError && size == 1 {
			r = rune(data[0])
			size = 1
			if !latin1 && invalid < 0 {
				invalid = len(buf)
			}
		}
		buf = utf8.AppendRune(buf, r)
		data = data[size:]
	}
	return string(buf), invalid
}

// Garbled returns why a decoded text does not read as it looks in an editor, and where that starts. The cause is "" if it does.
func Garbled(text string) (offset int, cause string) {
	if strings.HasPrefix(text, "ÿþ") || strings.HasPrefix(text, "þÿ") { // its byte-order mark, taken as Latin-1
		return 0, "the file is in UTF-16; save it as UTF-8"
	}
	if cr := strings.IndexByte(text, '\r'); cr >= 0 && !strings.Contains(text[cr:], "\n") {
		return cr, "lines end in a carriage return alone, so a comment runs to the end of the file"
	}
	return 0, ""
}

func declaresLatin1(data string) bool {
	const reach = 512 // epp looks no further
	head := data[:min(len(data), reach)]
	if !strings.Contains(head, "coding") {
		return false
	}
	match := codingComment.FindStringSubmatch(head)
	return match != nil && strings.HasPrefix(strings.ToLower(match[1])+"-", "latin-1-")
}

// Encode is the inverse of Decode: it returns the bytes that an editor would
// save for a text. A character that the declared encoding lacks becomes "?".
func Encode(text string) string {
	if !declaresLatin1(text) || !utf8.ValidString(text) {
		return text
	}
	data := make([]byte, 0, len(text))
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			r = '?'
		}
		data = append(data, byte(r))
	}
	return string(data)
}
