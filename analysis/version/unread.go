package version

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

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
func (in *Inputs) unreadBy(m *snapshot.Module) []unreadText {
	if len(in.unread) == 0 || m.IsBeam() {
		return nil
	}
	used := map[string]bool{}
	for _, f := range m.Tree.Files.Files() {
		for _, macro := range captures(macroUse, f.Text) {
			used[macro] = macro != "TEST"
		}
	}
	read := m.TestOptions().Defines
	return slices.DeleteFunc(slices.Clone(in.unread), func(u unreadText) bool {
		return !slices.ContainsFunc(u.macros, func(macro string) bool {
			_, isRead := read[macro]
			return used[macro] && (u.isScript || !isRead)
		})
	})
}

// digestOf returns "" for no texts. Their layout makes no difference.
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
