package version

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"erlflow/analysis/snapshot"
)

// An unreadText is a part of a build file that may define macros, unknown to our reading of the build.
type unreadText struct {
	path   string
	text   string
	macros []string // those that it names
	// isScript is set for a whole rebar.config.script. Any other text is a line that may be in another profile.
	isScript bool
}

const scriptSuffix = ".script"

var (
	definition = regexp.MustCompile(`\{\s*d\s*,\s*'?(\w+)`)
	quotedAtom = regexp.MustCompile(`'(\w+)'`)
	macroUse   = regexp.MustCompile(`(?:\?|def\s*\(|defined\s*\()\s*'?(\w+)`)
)

func captures(pattern *regexp.Regexp, text string) (names []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// unreadTexts returns those of a build file and of its script.
func (in *Inputs) unreadTexts(path, text string) (texts []unreadText) {
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "%")
		if macros := captures(definition, code); macros != nil {
			texts = append(texts, unreadText{path: path, text: code, macros: macros})
		}
	}
	path += scriptSuffix
	if script, err := in.project.ReadFile(path); err == nil {
		macros := append(captures(definition, script), captures(quotedAtom, script)...)
		texts = append(texts, unreadText{path: path, text: script, macros: macros, isScript: true})
	}
	return texts
}

// unreadBy returns the texts that may give a test build of the module a macro that it uses.
func (in *Inputs) unreadBy(m *snapshot.Module) (texts []unreadText) {
	if len(in.unread) == 0 || m.IsBeam() {
		return nil
	}
	read := m.TestOptions().Defines
	used := sync.OnceValue(func() map[string]bool { return macrosOf(m) }) // most builds are read whole, and need no search
	for _, u := range in.unread {
		isUnknown := func(macro string) bool {
			_, isRead := read[macro]
			return (u.isScript || !isRead) && used()[macro]
		}
		if slices.ContainsFunc(u.macros, isUnknown) {
			texts = append(texts, u)
		}
	}
	return texts
}

// macrosOf returns those that a module's files name, but for TEST, which every test build has.
func macrosOf(m *snapshot.Module) map[string]bool {
	macros := map[string]bool{}
	for _, f := range m.Tree.Files.Files() {
		for _, macro := range captures(macroUse, f.Text) {
			macros[macro] = macro != "TEST"
		}
	}
	return macros
}

// digestOf returns "" for no texts. White space makes no difference.
func digestOf(texts []unreadText) string {
	if len(texts) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, u := range texts {
		sum.Write([]byte(strings.Join(strings.Fields(u.text), "")))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// changedUnread returns a build file that may have changed a macro of the module, or "".
func (in *Inputs) changedUnread(m *snapshot.Module, digest string) string {
	texts := in.unreadBy(m)
	switch {
	case digestOf(texts) == digest:
		return ""
	case len(texts) > 0:
		return texts[len(texts)-1].path
	default:
		return in.firstBuildFile(m)
	}
}
