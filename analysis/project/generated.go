package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"erlflow/erlparse/ast"
)

// IsGenerated reports whether a tool wrote the module, given its tree. The signs are a -file
// attribute that names another source, a grammar of the same name beside it, and a notice in its opening comment.
func (m *Module) IsGenerated(tree *ast.Module) bool {
	if hasGeneratorsMark(tree) {
		return true
	}
	if m.IsBeam() {
		return false
	}
	files := m.App.project.files
	stem := strings.TrimSuffix(m.Path, ".erl")
	return files.exists(stem+".yrl") || files.exists(stem+".xrl") || hasGeneratorsNotice(openingComment(tree))
}

// hasGeneratorsMark looks at the module's own file, since one written by hand may include a generated header.
func hasGeneratorsMark(tree *ast.Module) bool {
	var own, current string
	for _, form := range tree.Forms {
		switch form := form.(type) {
		case *ast.FileMark:
			if !form.Explicit {
				own = cmp.Or(own, form.Path)
				current = form.Path
			} else if current == own && filepath.Base(form.Path) != filepath.Base(own) {
				return true
			}
		case *ast.Attribute:
			if form.Name == "asn1_info" {
				return true
			}
		}
	}
	return false
}

const (
	automatically = `(automatically |auto-?)`
	// These words tell how the file came to be. Others, as in "generated keys", tell what it deals with.
	provenance = `( (automatically|by|from|with|using|file|code|module|do not)\b|\s*([-,.:;!(]|$))`
)

var (
	// A sentence that starts so is a notice, as those of asn1ct and gpb.
	noticeOpening = regexp.MustCompile(`(?i)^(@generated\b|(code |` + automatically + `)?generated (automatically )?(by|from|with)\b|` +
		automatically + `generated` + provenance + `)`)
	noticeAnywhere = regexp.MustCompile(`(?i)\bthis (file|module|code) (is|was|has been) ` + automatically + `?generated\b|\s@generated$`)
	// A line of prose that ends in a word, whose sentence the next line may continue.
	unfinishedProse = regexp.MustCompile(`\pL,?$`)
)

func hasGeneratorsNotice(comment []string) bool {
	for i, line := range comment {
		if !strings.Contains(strings.ToLower(line), "generated") {
			continue
		}
		continues := i > 0 && unicode.IsLower(rune(line[0])) && unfinishedProse.MatchString(comment[i-1])
		if !continues && noticeOpening.MatchString(line) || noticeAnywhere.MatchString(line) {
			return true
		}
	}
	return false
}

// openingComment returns the lines before the module's first form, without their percent signs.
func openingComment(tree *ast.Module) []string {
	var lines []string
	if files := tree.Files.Files(); len(files) > 0 {
		for line := range strings.Lines(files[0].Text) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '%' {
				break
			}
			lines = append(lines, strings.TrimLeft(line, "% \t"))
		}
	}
	return lines
}
