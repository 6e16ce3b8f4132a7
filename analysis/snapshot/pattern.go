package snapshot

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A PlacePattern is a place as a user names it: a line, and perhaps a column or a variable on it. The zero pattern matches anywhere.
type PlacePattern struct {
	File   string // a path, the end of one, or the name of a module
	Line   int
	Column int
	Var    string
}

var placeSyntax = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?::(?:([1-9]\d{0,8})|([^\d:][^:]*)))?$`)

// ParsePlacePattern reads FILE:LINE, FILE:LINE:COLUMN or FILE:LINE:VARIABLE.
func ParsePlacePattern(text string) (PlacePattern, error) {
	parts := placeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return PlacePattern{}, fmt.Errorf("%q is no place: write FILE:LINE, and perhaps :COLUMN or :VARIABLE after it", text)
	}
	s := PlacePattern{File: filepath.Clean(parts[1]), Var: parts[4]}
	s.Line, _ = strconv.Atoi(parts[2]) // the syntax allows only what fits
	s.Column, _ = strconv.Atoi(parts[3])
	return s, nil
}

// Matches reports whether a place starts where the pattern says.
func (s PlacePattern) Matches(p Place) bool {
	return s == PlacePattern{} || s.Line == p.Line && (s.Column == 0 || s.Column == p.Column) && (s.Var == "" || s.Var == p.Var) && s.InFile(p.Module, p.File)
}

// MatchesAny reports whether one of the places starts where the pattern says.
func (s PlacePattern) MatchesAny(places []Place) bool { return slices.ContainsFunc(places, s.Matches) }

// InFile reports whether the pattern names a file, which is a module's own or one of its headers.
func (s PlacePattern) InFile(m *Module, path string) bool {
	const slash = string(filepath.Separator)
	p := m.Project()
	return s.File == m.Name && path == m.Path || strings.HasSuffix(slash+path, slash+s.File) || p.Rel(s.File) == p.Rel(path)
}
