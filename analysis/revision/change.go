package revision

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"erlflow/analysis/project"
)

// Changes are the lines of a project that differ from an earlier revision.
type Changes struct {
	Since string // the revision, as the user named it

	project *project.Project
	files   map[string][]Lines // by path from the project's root; in order
}

// A Lines includes both its ends.
type Lines struct{ First, Last int }

// ChangesSince asks git what the work tree has changed since it parted from a
// revision, as a pull request against that revision shows it. Untracked files are all new.
func ChangesSince(ctx context.Context, p *project.Project, revision string) (*Changes, error) {
	repo, err := openRepository(ctx, p, revision)
	if err != nil {
		return nil, err
	}
	diff, err := repo.git("diff", "--relative", "--unified=0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "--text",
		"--find-renames", "--src-prefix=a/", "--dst-prefix=b/", "--ignore-cr-at-eol", repo.base, "--", "*.erl", "*.hrl")
	if err != nil {
		return nil, err
	}
	untracked, err := repo.git("ls-files", "--others", "--exclude-standard", "-z", "--", "*.erl", "*.hrl")
	if err != nil {
		return nil, err
	}
	c := &Changes{Since: revision, project: p, files: parseDiff(diff)}
	for path := range strings.SplitSeq(untracked, "\x00") {
		c.files[path] = []Lines{{1, math.MaxInt}}
	}
	return c, nil
}

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// parseDiff returns the lines that a unified diff without context adds, by file.
func parseDiff(diff string) map[string][]Lines {
	files := map[string][]Lines{}
	path := ""
	inHeader := false
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "diff ") {
			inHeader = true
		} else if name, ok := strings.CutPrefix(line, "+++ "); ok && inHeader { // in a hunk it is an added "++ "
			name = strings.TrimRight(name, "\t\n")
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			path = strings.TrimPrefix(name, "b/")
			inHeader = false
		} else if hunk := hunkHeader.FindStringSubmatch(line); hunk != nil {
			first, _ := strconv.Atoi(hunk[1])
			count, err := strconv.Atoi(hunk[2])
			if err != nil { // git leaves out a count of 1
				count = 1
			}
			if count > 0 {
				files[path] = append(files[path], Lines{first, first + count - 1})
			}
		}
	}
	return files
}

// In returns the test for whether any of some lines of a file has changed.
func (c *Changes) In(path string) func(Lines) bool {
	ranges := c.files[c.project.Rel(path)]
	return func(lines Lines) bool {
		i, _ := slices.BinarySearchFunc(ranges, lines.First, func(r Lines, line int) int { return r.Last - line })
		return i < len(ranges) && ranges[i].First <= lines.Last
	}
}

// Touches reports whether any line of a file has changed.
func (c *Changes) Touches(path string) bool { return len(c.files[c.project.Rel(path)]) > 0 }
