package coverage

import (
	"slices"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/ast"
)

// unreadFiles returns the files with code that would count if it could be read, and that the filter may keep. No total has that code.
func unreadFiles(s *snapshot.Snapshot, filter snapshot.Filter) (paths []string) {
	for _, file := range s.Project.Modules {
		named := len(filter.Code) == 0 || slices.ContainsFunc(filter.Code, func(p project.Pattern) bool { return p.MatchesModule(file) })
		if !named || filter.Changes != nil && !filter.Changes.Touches(file.Path) {
			continue
		}
		if m := s.Module(file.Name); m == nil && file.Omitted() == "" || m != nil && m.Path == file.Path && lacksCode(m.Code) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// lacksCode reports whether a function that should be measured has errors.
func lacksCode(c *snapshot.Code) bool {
	if !c.Measured() {
		return false
	}
	for _, f := range c.Graph.Functions() {
		if f.Import == 0 && c.Omissions.Functions[ast.FuncName{Name: f.Name, Arity: f.Arity}] == "" {
			return true
		}
	}
	return len(c.Tree.Lost) > 0
}
