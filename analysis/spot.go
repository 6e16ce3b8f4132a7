package analysis

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"erlflow/analysis/flow"
)

// A Spot is a place as a user names it: a line, and perhaps a column or a variable on it. The zero Spot is anywhere.
type Spot struct {
	File   string // a path, the end of one, or the name of a module
	Line   int
	Column int
	Var    string
}

var spotSyntax = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?::(?:([1-9]\d{0,8})|([^\d:][^:]*)))?$`)

// ParseSpot reads FILE:LINE, FILE:LINE:COLUMN or FILE:LINE:VARIABLE.
func ParseSpot(text string) (Spot, error) {
	parts := spotSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Spot{}, fmt.Errorf("%q is no place: write FILE:LINE, and perhaps :COLUMN or :VARIABLE after it", text)
	}
	s := Spot{File: filepath.Clean(parts[1]), Var: parts[4]}
	s.Line, _ = strconv.Atoi(parts[2]) // the syntax allows only what fits
	s.Column, _ = strconv.Atoi(parts[3])
	return s, nil
}

// Matches reports whether a place starts at the spot.
func (s Spot) Matches(p Place) bool {
	return s == Spot{} || s.Line == p.Line && (s.Column == 0 || s.Column == p.Column) && (s.Var == "" || s.Var == p.Var) && s.InFile(p.Module, p.File)
}

// MatchesAny reports whether one of the places starts at the spot.
func (s Spot) MatchesAny(places []Place) bool { return slices.ContainsFunc(places, s.Matches) }

// InFile reports whether the spot names a file, which is a module's own or one of its headers.
func (s Spot) InFile(m *Module, path string) bool {
	const slash = string(filepath.Separator)
	p := m.Project()
	return s.File == m.Name && path == m.Path || strings.HasSuffix(slash+path, slash+s.File) || p.Rel(s.File) == p.Rel(path)
}

// FlowsBetween returns the flows of a level from a definition at one spot to a use at another.
func (c *Coverage) FlowsBetween(ctx context.Context, from, to Spot, level flow.Level) ([]Flow, error) {
	flows, err := c.Flows(ctx, level, Filter{})
	if err != nil {
		return nil, err
	}
	var found []Flow
	for f := range flows {
		if from.Matches(f.From) && to.Matches(f.To) {
			found = append(found, f)
		}
	}
	return found, nil
}
