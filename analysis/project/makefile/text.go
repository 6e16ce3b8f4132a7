package makefile

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A textFunction is one whose result follows from its expanded arguments alone. The last is the text that it works on.
type textFunction struct {
	arity        int
	keepsUnknown bool // what is Unknown in the text can stay in its place
	apply        func(args []string) string
}

var textFunctions = map[string]textFunction{
	"subst":      {3, true, subst},
	"patsubst":   {3, true, wordwise(patsubst)},
	"strip":      {1, true, wordwise(func(word string, _ []string) string { return word })},
	"filter":     {2, false, filter(true)},
	"filter-out": {2, true, filter(false)},
	"findstring": {2, false, findstring},
	"sort":       {1, true, sortWords},
	"words":      {1, false, func(args []string) string { return strconv.Itoa(len(strings.Fields(args[0]))) }},
	"word":       {2, false, func(args []string) string { return wordlist([]string{args[0], args[0], args[1]}) }},
	"wordlist":   {3, false, wordlist},
	"firstword":  {1, true, func(args []string) string { return wordlist([]string{"1", "1", args[0]}) }},
	"lastword":   {1, true, lastword},
	"dir":        {1, false, wordwise(dir)},
	"notdir":     {1, false, notdir},
	"suffix":     {1, false, wordwise(func(word string, _ []string) string { return path.Ext(word) })},
	"basename":   {1, true, wordwise(func(word string, _ []string) string { return strings.TrimSuffix(word, path.Ext(word)) })},
	"addprefix":  {2, true, wordwise(func(word string, args []string) string { return args[0] + word })},
	"addsuffix":  {2, true, wordwise(func(word string, args []string) string { return word + args[0] })},
	"join":       {2, false, join},
}

func (m *Makefile) apply(f textFunction, args []string) string {
	if len(args) < f.arity {
		m.fail("too few arguments to a function")
		return ""
	}
	others := strings.Join(args[:f.arity-1], "")
	text := args[f.arity-1]
	// The other arguments are used once for each word, or by subst for each occurrence.
	uses := max(len(strings.Fields(text)), strings.Count(text, args[0]))
	switch {
	case !m.afford(len(text) + uses*len(others)):
		return ""
	case !IsKnown(others), !IsKnown(text) && !f.keepsUnknown:
		return Unknown
	}
	return f.apply(args[:f.arity])
}

// Match reports whether a word fits a pattern, in which the first % stands for any text.
func Match(pattern, word string) bool {
	_, ok := stem(pattern, word)
	return ok
}

// stem returns the part of a word that the % of a pattern stands for.
func stem(pattern, word string) (string, bool) {
	prefix, suffix, hasStem := strings.Cut(pattern, "%")
	if !hasStem {
		return "%", pattern == word
	}
	word, hasPrefix := strings.CutPrefix(word, prefix)
	word, hasSuffix := strings.CutSuffix(word, suffix)
	return word, hasPrefix && hasSuffix
}

// wordwise makes a function that maps each word of the text, and drops those that become empty.
func wordwise(f func(word string, args []string) string) func([]string) string {
	return func(args []string) string {
		var results []string
		for word := range strings.FieldsSeq(args[len(args)-1]) {
			if result := f(word, args); result != "" {
				results = append(results, result)
			}
		}
		return strings.Join(results, " ")
	}
}

func subst(args []string) string {
	if args[0] == "" {
		return args[2] + args[1]
	}
	return strings.ReplaceAll(args[2], args[0], args[1])
}

func patsubst(word string, args []string) string {
	if part, ok := stem(args[0], word); ok {
		return strings.Replace(args[1], "%", part, 1)
	}
	return word
}

func filter(keep bool) func([]string) string {
	return func(args []string) string {
		patterns := strings.Fields(args[0])
		return strings.Join(slices.DeleteFunc(strings.Fields(args[1]), func(word string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, word) }) != keep
		}), " ")
	}
}

func findstring(args []string) string {
	if strings.Contains(args[1], args[0]) {
		return args[0]
	}
	return ""
}

func sortWords(args []string) string {
	return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(args[0]))), " ")
}

func wordlist(args []string) string {
	words := strings.Fields(args[2])
	first, _ := strconv.Atoi(strings.TrimSpace(args[0])) // what is no number selects nothing
	last, _ := strconv.Atoi(strings.TrimSpace(args[1]))
	last = min(last, len(words))
	if first < 1 || first > last {
		return ""
	}
	return strings.Join(words[first-1:last], " ")
}

func lastword(args []string) string {
	text := strings.TrimRight(args[0], blanks)
	return text[strings.LastIndexAny(text, blanks)+1:]
}

func dir(word string, _ []string) string {
	folder, _ := path.Split(word)
	return cmp.Or(folder, "./")
}

func notdir(args []string) string {
	words := strings.Fields(args[0])
	for i, word := range words {
		_, words[i] = path.Split(word)
	}
	return strings.Join(words, " ")
}

func join(args []string) string {
	words := strings.Fields(args[0])
	for i, word := range strings.Fields(args[1]) {
		if i < len(words) {
			words[i] += word
		} else {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
