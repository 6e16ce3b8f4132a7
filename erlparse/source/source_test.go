package source_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/erlparse/source"
)

func TestPositionsCountCodePoints(t *testing.T) {
	files := new(source.FileSet)
	for _, f := range []*source.File{{Path: "m.erl", Text: "aλ\r\n\n\t😀é.b"}, {Path: "empty.hrl"}, {Path: "h.hrl", Text: "é\n"}} {
		base := files.Add(f)
		want := source.Position{File: f.Path, Line: 1, Column: 1}
		for offset, r := range f.Text + "$" { // the end has a position too
			assert.Equal(t, want, files.Position(base+source.Pos(offset)))
			want.Column++
			if r == '\n' {
				want.Line, want.Column = want.Line+1, 1
			}
		}
	}
	assert.Zero(t, files.Position(0))
	assert.Equal(t, "aλ", files.Files()[0].Line(1))
	assert.Empty(t, files.Text(source.Span{Start: 1, End: 17}), "it lies in two files")
}
