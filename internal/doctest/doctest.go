// Package doctest reads the example in a package's documentation, so that a test can hold it to what it claims.
package doctest

import (
	"go/doc/comment"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Example returns the first two code blocks in the package comment of a file. The
// first is a program with numbered lines, and comes without the numbers. The second
// is a table, and comes as the rows below its heading, with single spaces between words.
func Example(t testing.TB, path string) (program string, table []string) {
	t.Helper()
	blocks := codeBlocks(t, path)
	require.GreaterOrEqual(t, len(blocks), 2)
	var code []string
	for i, line := range blocks[0] {
		text, numbered := strings.CutPrefix(strings.TrimSpace(line), strconv.Itoa(i+1)+" ")
		require.True(t, numbered, line)
		code = append(code, text)
	}
	for _, row := range blocks[1][1:] {
		table = append(table, strings.Join(strings.Fields(row), " "))
	}
	return strings.Join(code, "\n"), table
}

// codeBlocks returns the lines of each code block in the package comment of a file.
func codeBlocks(t testing.TB, path string) (blocks [][]string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
	require.NoError(t, err)
	for _, block := range new(comment.Parser).Parse(file.Doc.Text()).Content {
		if code, ok := block.(*comment.Code); ok {
			blocks = append(blocks, strings.Split(strings.TrimSuffix(code.Text, "\n"), "\n"))
		}
	}
	return blocks
}
