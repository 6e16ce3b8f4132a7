// Package align finds the user's code in functions that a build has changed.
//
// Compiled forms say what runs, but give each node only a line and perhaps a
// column. The parsed source has exact spans, but not the work of parse
// transforms, nor of macros that only the build defines. So each parsed node
// is paired with the built one that it has become, its partner:
//
//  1. The children of partners are paired in place, as in Yang's top-down matching
//     ("Identifying syntactic differences between two programs").
//  2. A node that is not there whole may have moved. It is looked for on its
//     own line, the largest nodes first.
//  3. A built node that is left over comes from a macro, if nothing shows that a
//     transform has run and a macro is called on its line. Else it is synthetic.
//  4. Where a statement of the user's is one no more, the synthetic statement
//     that took its place stands in for it, so that its line still counts.
//
// A transform gives its code whatever annotations it likes, usually the
// user's. So none, not even the mark "generated", says who wrote a node.
package align

import (
	"regexp"
	"slices"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// Functions gives the nodes of the built functions the spans that they have in
// the parsed ones, and takes those of synthetic nodes away. All positions lie in
// files. Unchanged are the module's other functions, and transformed says that
// the build is known to run a parse transform.
//
// A built node keeps its line, and a function takes TestOnly from its partner.
func Functions(files *source.FileSet, parsed, built, unchanged []*ast.Function, transformed bool) {
	written, compiled := &forest{files: files}, &forest{files: files}
	byName := map[ast.FuncName][]*node{}
	for _, f := range parsed {
		byName[f.FuncName] = append(byName[f.FuncName], written.add(f))
	}
	read := map[line][]string{}
	for _, f := range slices.Concat(parsed, unchanged) {
		read[lineOf(files, f.At)] = append(read[lineOf(files, f.At)], f.Name)
	}
	for _, f := range built {
		namesakes := byName[f.FuncName]
		at := lineOf(files, f.At)
		i := slices.IndexFunc(namesakes, func(p *node) bool { return p.line == at })
		if i < 0 && isUnread(files, f, read[at]) {
			continue
		}
		b := compiled.add(f)
		if len(namesakes) > 0 {
			namesakes[max(i, 0)].inPlace = b
		}
	}
	match(written, compiled)
	attribute(written, compiled, transformed)
	standIn(written, compiled)
}

// isUnread reports whether the user wrote a function that the parser could not read, given the names
// of those that it did read on that line. The spans that the function has are then the best that there are.
func isUnread(files *source.FileSet, f *ast.Function, read []string) bool {
	file, offset := files.Locate(f.At)
	if file == nil {
		return false
	}
	text := strings.TrimSpace(file.Line(file.LineOf(offset)))
	if text == "" { // it is in a header that is not to be had, or else on no line of the source
		return !slices.ContainsFunc(files.Files(), func(other *source.File) bool {
			return other.Path == file.Path && strings.TrimSpace(other.Text) != ""
		})
	}
	if text[0] == '?' {
		return len(read) == 0
	}
	if slices.Contains(read, f.Name) { // the text is that of another arity
		return false
	}
	return strings.Contains(text, f.Name) && regexp.MustCompile(`(^|\.\s+)'?`+regexp.QuoteMeta(f.Name)+`'?\s*(\(|%|$)`).MatchString(text)
}
