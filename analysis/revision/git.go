package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"erlflow/analysis/project"
)

// A repository compares a project's work tree with the commit at which it parted from a revision.
type repository struct {
	ctx            context.Context
	root           string
	revision, base string
}

func openRepository(ctx context.Context, p *project.Project, revision string) (*repository, error) {
	r := &repository{ctx: ctx, root: p.Root, revision: revision}
	base, err := r.git("merge-base", "--end-of-options", revision, "HEAD")
	r.base = strings.TrimSpace(base)
	return r, err
}

func (r *repository) git(args ...string) (string, error) {
	out, err := exec.CommandContext(r.ctx, "git", append([]string{"-C", r.root}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	} else if ok {
		err = errors.New("git finds no commit in common; a shallow clone needs more history")
	}
	if err != nil {
		return "", fmt.Errorf("cannot compare with %s: %w", r.revision, err)
	}
	return string(out), nil
}

// A ChangedFile is a file that differs from an earlier revision.
type ChangedFile struct {
	Path      string // from the project's root, with slashes; it may lead out of it
	Added     bool
	Untracked bool
	Before    string // the earlier text, if the file is Erlang source
}

// IsErlang reports whether the file is a module or a header.
func (f ChangedFile) IsErlang() bool {
	return filepath.Ext(f.Path) == ".erl" || filepath.Ext(f.Path) == ".hrl"
}

// ChangedFiles is like ChangesSince, but lists whole files of any kind, from all of the repository.
func ChangedFiles(ctx context.Context, p *project.Project, revision string) ([]ChangedFile, error) {
	repo, err := openRepository(ctx, p, revision)
	if err != nil {
		return nil, err
	}
	prefix, err := repo.git("rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	diff, err := repo.git("diff", "--name-status", "--no-relative", "--no-renames", "-z", repo.base, "--")
	if err != nil {
		return nil, err
	}
	var files []ChangedFile
	for fields := strings.Split(diff, "\x00"); len(fields) > 1; fields = fields[2:] {
		path, _ := filepath.Rel(strings.TrimSuffix(prefix, "\n"), fields[1]) // both are from the top of the repository
		f := ChangedFile{Path: filepath.ToSlash(path), Added: fields[0] == "A"}
		if f.IsErlang() && !f.Added {
			if f.Before, err = repo.git("cat-file", "blob", repo.base+":"+fields[1]); err != nil {
				return nil, err
			}
		}
		files = append(files, f)
	}
	untracked, err := repo.git("ls-files", "--others", "--exclude-standard", "-z")
	for path := range strings.FieldsFuncSeq(untracked, func(r rune) bool { return r == 0 }) {
		files = append(files, ChangedFile{Path: path, Added: true, Untracked: true})
	}
	return files, err
}
