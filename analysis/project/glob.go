package project

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"erlflow/internal/distinct"
)

// search returns the paths that match a pattern, in which ** stands for any
// folders. A relative pattern starts at dir, whose own name is not a pattern.
// It also returns the errors of the folders that it could not list.
func (t *tree) search(dir, pattern string) (paths []string, faults []error) {
	if filepath.IsAbs(pattern) {
		dir = "/"
	}
	paths = []string{dir}
	for part := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, path := range paths {
			found, more := t.match(path, part)
			next = append(next, found...)
			faults = append(faults, more...)
		}
		paths = distinct.Stable(next)
	}
	return paths, faults
}

// match returns the paths in dir that match one part of a pattern.
func (t *tree) match(dir, part string) (paths []string, faults []error) {
	switch {
	case part == "**":
		faults = t.walk(dir, func(inner string, _ []entry) bool {
			own := inner == dir || !isForeign(inner)
			if own {
				paths = append(paths, inner)
			}
			return own
		})
	case strings.ContainsAny(part, "*?["):
		entries, err := t.list(dir)
		if err != nil {
			faults = append(faults, err)
		}
		for _, e := range entries {
			if ok, _ := filepath.Match(part, e.name); ok {
				paths = append(paths, filepath.Join(dir, e.name))
			}
		}
	default:
		_, _, err := t.stat(filepath.Join(dir, part))
		if err == nil {
			paths = append(paths, filepath.Join(dir, part))
		} else if !isAbsent(err) {
			faults = append(faults, &fs.PathError{Op: "open", Path: filepath.Join(dir, part), Err: err})
		}
	}
	return paths, faults
}

// glob is search for those to whom what cannot be listed matches nothing.
func (t *tree) glob(dir, pattern string) []string {
	paths, _ := t.search(dir, pattern)
	return paths
}

// subdirs returns the folders below dir that match a pattern.
func (t *tree) subdirs(dir, pattern string) []string {
	return slices.DeleteFunc(t.glob(dir, pattern), func(path string) bool { return !t.isDir(path) })
}

var braces = regexp.MustCompile(`\{[^{}]*\}`)

// maxAlternatives bounds the bytes of the patterns that one stands for, since braces multiply.
const maxAlternatives = 1 << 16

// withoutBraces returns the patterns that one with {a,b} stands for, as in filelib:wildcard.
func withoutBraces(pattern string) (plain []string) {
	left := maxAlternatives
	for queue := []string{pattern}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		at := braces.FindStringIndex(next)
		if at == nil {
			plain = append(plain, next)
			continue
		}
		for omissions := range strings.SplitSeq(next[at[0]+1:at[1]-1], ",") {
			left -= len(next)
			if left < 0 {
				return []string{"**"} // more folders, rather than fewer
			}
			queue = append(queue, next[:at[0]]+omissions+next[at[1]:])
		}
	}
	return plain
}
