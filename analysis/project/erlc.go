package project

import (
	"regexp"
	"strings"

	"erlflow/analysis/project/makefile"
	"erlflow/erlparse"
)

// erlcOptions reads erlc's flags from the part of a shell command that has them.
func erlcOptions(command string) (options []option) {
	words := shellWords(command)
	for i := 0; i < len(words); i++ {
		if term, ok := strings.CutPrefix(words[i], "+"); ok {
			terms, _ := erlparse.ParseTerms("", withStandIn(term)+" .") // erlc judges its own flags
			options = append(options, compilerOptions(terms)...)
			continue
		}
		flag := erlcFlag.FindString(words[i])
		argument := words[i][len(flag):]
		if flag != "" && argument == "" && i+1 < len(words) {
			i++
			argument = words[i]
		}
		switch flag {
		case "-D":
			options = append(options, macroOption(argument))
		case "-I":
			options = append(options, option{include: argument})
		case "-pa", "-pz":
			options = append(options, option{codePath: argument})
		case "-enable-feature", "-disable-feature":
			options = append(options, option{feature: argument, enable: flag == "-enable-feature"})
		}
	}
	return options
}

// erlcFlag matches the flags that take an argument, in the same word or as the next.
var erlcFlag = regexp.MustCompile(`^-(D|I|pa|pz|enable-feature|disable-feature)`)

// standIn takes the place of what a command would print, so that a macro with such a value is still defined.
const standIn = "unknown"

func withStandIn(text string) string { return strings.ReplaceAll(text, makefile.Unknown, standIn) }

func macroOption(definition string) option {
	name, value, _ := strings.Cut(definition, "=")
	if !makefile.IsKnown(value) {
		value = withStandIn(value)
		if _, err := erlparse.ParseTerms("", value+" ."); err != nil {
			value = standIn
		}
	}
	return option{macro: withStandIn(name), value: value}
}

const (
	shellSubstitution = "`[^`]*`" + `|\$\([^)]*\)|\$\{[^}]*\}|\$\w+`
	shellQuotation    = `'[^']*'|"(?:\\.|[^"\\])*"|\\.|` + shellSubstitution
)

var (
	shellWord      = regexp.MustCompile(`(?:` + shellQuotation + `|\S)+`)
	shellSpecial   = regexp.MustCompile(shellQuotation)
	inDoubleQuotes = regexp.MustCompile(`\\["\\$]|` + shellSubstitution)
)

// shellWords splits a command as the shell does. What the shell would substitute is unknown.
func shellWords(command string) []string {
	words := shellWord.FindAllString(command, -1)
	for i, word := range words {
		words[i] = shellSpecial.ReplaceAllStringFunc(word, unquote)
	}
	return words
}

func unquote(text string) string {
	switch text[0] {
	case '\\':
		return text[1:]
	case '\'':
		return text[1 : len(text)-1]
	case '"':
		return inDoubleQuotes.ReplaceAllStringFunc(text[1:len(text)-1], unquote)
	}
	return makefile.Unknown
}
