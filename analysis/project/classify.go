package project

import (
	"regexp"
	"slices"
	"strings"

	"erlflow/erlparse/ast"
)

// IsTestFunction reports whether a function is there only for tests: it needs
// the macro TEST, EUnit would take it for a test, or it is the test/0 that EUnit's parse transform adds.
func IsTestFunction(f *ast.Function) bool {
	return f.TestOnly || f.Arity == 0 && (strings.HasSuffix(f.Name, "_test") || strings.HasSuffix(f.Name, "_test_") || f.Name == "test" && f.At == 0)
}

// generatorNotice matches the comment with which tools such as asn1ct and gpb open their output.
var generatorNotice = regexp.MustCompile(`(?i)@generated\b|` +
	`^%+\s*(code |(automatically |auto-?))?generated (automatically )?(by|from|with)\b|` +
	`^%+\s*(automatically |auto-?)generated\b|` +
	`\bthis (file|module|code) (is|was|has been) (automatically |auto-?)?generated\b`)

// IsGenerated reports whether a tool wrote the module, given its tree. The signs
// are a -file attribute, a grammar of the same name beside it, and a notice in its opening comment.
func (m *Module) IsGenerated(tree *ast.Module) bool {
	if slices.ContainsFunc(tree.Forms, marksGenerated) {
		return true
	}
	if m.IsBeam() {
		return false
	}
	files, stem := m.App.project.files, strings.TrimSuffix(m.Path, ".erl")
	if files.exists(stem+".yrl") || files.exists(stem+".xrl") {
		return true
	}
	return slices.ContainsFunc(openingComment(tree), func(line string) bool {
		return strings.Contains(strings.ToLower(line), "generated") && generatorNotice.MatchString(line)
	})
}

func marksGenerated(form ast.Form) bool {
	switch form := form.(type) {
	case *ast.FileMark:
		return form.Explicit
	case *ast.Attribute:
		return form.Name == "asn1_info"
	}
	return false
}

// openingComment returns the lines before the module's first form.
func openingComment(tree *ast.Module) []string {
	var lines []string
	if files := tree.Files.Files(); len(files) > 0 {
		for line := range strings.Lines(files[0].Text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '%' {
				break
			}
			lines = append(lines, line)
		}
	}
	return lines
}
