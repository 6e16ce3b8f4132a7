// Package infeasible keeps a tester's marks on the requirements that no test can meet.
//
// Which those are is undecidable, so a person says. Leaving them out gives the
// feasible variant of any criterion (Maldonado, Chaim and Jino, section 3).
//
// # Format
//
// Marks live in a text file that belongs in the project's repository:
//
//	erlflow infeasible 1
//
//	# A comment.
//	flow: a pool that is full has no worker to give
//	  pool:take/1 def Worker | {full, Worker} ->
//	  pool:give/2 use W 2/2 | gen_server:cast(W, {run, W})
//
// A mark is "flow" or the name of a criterion, a reason, and an [Anchor] for each entity.
//
// # Invariants
//
//   - A mark has no line numbers. It holds while its own lines are unchanged,
//     and otherwise matches nothing, rather than something else.
//   - A change to the file leaves all other lines as they were.
package infeasible

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"erlflow/analysis/criteria"
	"erlflow/erlparse/source"
)

// FileName is the name of the file of marks, in a project's root.
const FileName = "erlflow.infeasible"

const header = "erlflow infeasible 1"

// Flow is the Criterion of a mark on a flow, which holds at every level.
const Flow = "flow"

// A Mark says that no test can meet a requirement.
type Mark struct {
	Criterion string
	Reason    string
	Anchors   []Anchor
	Line      int // where the mark starts in its file

	end int // the line of its last anchor
}

// ID identifies what is marked, whatever the reason and the layout of the source.
func (m *Mark) ID() string {
	hash := sha256.New()
	fmt.Fprintln(hash, m.Criterion)
	for _, a := range m.Anchors {
		a.Text = compact(a.Text)
		fmt.Fprintln(hash, a)
	}
	return hex.EncodeToString(hash.Sum(nil)[:5])
}

// String returns the mark's lines in a file.
func (m *Mark) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", m.Criterion, strings.Join(strings.Fields(m.Reason), " "))
	for _, a := range m.Anchors {
		fmt.Fprintf(&text, "  %s\n", a)
	}
	return text.String()
}

// Parse reads the text of a file of marks. A fault costs the mark that it is in.
func Parse(path, text string) (marks []*Mark, faults []source.Diagnostic) {
	fail := func(line int, err error) {
		at := source.Position{File: path, Line: line, Column: 1}
		faults = append(faults, source.Diagnostic{Position: at, End: at, Severity: source.Error, Message: err.Error()})
	}
	if err := checkHeader(text); err != nil {
		fail(1, err)
		return nil, faults
	}
	text, _ = source.Decode(text)
	var current *Mark
	broken := map[*Mark]bool{}
	for i, line := range slices.Collect(strings.Lines(text)) {
		var err error
		switch content := strings.TrimSpace(line); {
		case i == 0 || content == "" || content[0] == '#':
		case line[0] != ' ' && line[0] != '\t':
			current, err = parseTitle(content)
			current.Line = i + 1
			marks = append(marks, current)
		case current == nil:
			err = errors.New("a site before the first mark")
		default:
			var anchor Anchor
			anchor, err = parseAnchor(content)
			current.Anchors = append(current.Anchors, anchor)
			current.end = i + 1
		}
		if err != nil {
			fail(i+1, err)
			broken[current] = true
		}
	}
	for _, m := range marks {
		if !broken[m] && len(m.Anchors) == 0 {
			fail(m.Line, errors.New("a mark needs its sites, each on an indented line"))
			broken[m] = true
		}
	}
	return slices.DeleteFunc(marks, func(m *Mark) bool { return broken[m] }), faults
}

func checkHeader(text string) error {
	text, _ = source.Decode(text)
	if _, cause := source.Garbled(text); cause != "" {
		return errors.New(cause)
	}
	first, _, _ := strings.Cut(text, "\n")
	if text != "" && strings.TrimSpace(first) != header {
		return fmt.Errorf("not a file of marks that this release can read: its first line must be %q", header)
	}
	return nil
}

func parseTitle(line string) (*Mark, error) {
	criterion, reason, _ := strings.Cut(line, ":")
	m := &Mark{Criterion: criterion, Reason: strings.TrimSpace(reason)}
	return m, m.check()
}

// errNoReason reports a mark that does not say why.
var errNoReason = errors.New("a mark needs a reason")

func (m *Mark) check() error {
	if _, err := criteria.Named(m.Criterion); err != nil && m.Criterion != Flow {
		return fmt.Errorf("%w, or %s", err, Flow)
	}
	if strings.TrimSpace(m.Reason) == "" {
		return errNoReason
	}
	return nil
}

// Add puts a mark in the file at path. Changes that overlap all count.
func Add(path string, m *Mark) error {
	if err := m.check(); err != nil { // before the file is made
		return err
	}
	return edit(path, func(text string) (string, error) { return With(text, m) })
}

// Remove takes the marks with the given IDs out of the file at path.
func Remove(path string, ids ...string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	return edit(path, func(text string) (string, error) { return Without(text, ids...) })
}

func edit(path string, change func(text string) (string, error)) error {
	return lockedfile.Transform(path, func(contents []byte) ([]byte, error) {
		text, err := change(string(contents))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return []byte(text), nil
	})
}

// With returns the text of a file with one more mark, in place of any other on the same requirement.
func With(text string, m *Mark) (string, error) {
	if err := cmp.Or(m.check(), checkHeader(text)); err != nil {
		return "", err
	}
	if rest, err := Without(text, m.ID()); err == nil {
		text = rest
	}
	added := "\n\n" + m.String()
	if strings.Contains(text, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return strings.TrimRight(cmp.Or(text, header), "\r\n") + added, nil
}

// Without returns the text of a file without the marks that have the given IDs.
func Without(text string, ids ...string) (string, error) {
	marks, _ := Parse("", text)
	lines := slices.Collect(strings.Lines(text))
	removed := map[string]bool{}
	for _, m := range slices.Backward(marks) {
		if id := m.ID(); slices.Contains(ids, id) {
			start := m.Line - 1
			if strings.TrimSpace(lines[start-1]) == "" {
				start--
			}
			lines = slices.Delete(lines, start, m.end)
			removed[id] = true
		}
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return !removed[id] }); i >= 0 {
		return "", fmt.Errorf("there is no mark %s", ids[i])
	}
	return strings.Join(lines, ""), nil
}
