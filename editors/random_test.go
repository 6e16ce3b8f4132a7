package editors_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/server/workspace"
)

// The second header hides the first, and neither it nor the last module is on disk.
var editable = []string{mail, box, header, "src/mail.hrl", "src/extra.erl"}

var newFiles = map[string]string{
	"src/mail.hrl":  "-define(FALLBACK, somebody).\n-record(letter, {body, to}).\n",
	"src/extra.erl": "-module(extra).\n-export([f/1]).\nf(Word) -> mail:send(Word, box:check(Word)).\n",
}

var (
	variable  = regexp.MustCompile(`\b[A-Z]\w*`)
	insertion = []string{"\n", "% é\n", `"`, ".", "(", " end", "ok, ", "-define(FALLBACK, 1).\n", "twice(X) -> {X, X}.\n"}
)

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// mutate makes an edit such as people make, which may or may not leave the text well formed.
func mutate(random *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	line := random.IntN(len(lines))
	variables := variable.FindAllStringIndex(text, -1)
	switch choice := random.IntN(4); {
	case choice == 0 && variables != nil:
		at, other := pick(random, variables), pick(random, variables)
		return text[:at[0]] + text[other[0]:other[1]] + text[at[1]:]
	case choice == 1:
		return strings.Join(slices.Delete(lines, line, line+1), "")
	default:
		return strings.Join(slices.Insert(lines, line, pick(random, insertion)), "")
	}
}

// questions returns some about a text, most of them at its variables.
func questions(random *rand.Rand, text string) []string {
	all := []string{"diagnostics", "marks"}
	variables := variable.FindAllStringIndex(text, -1)
	for range min(len(variables), 3) {
		before := text[:pick(random, variables)[0]]
		at := fmt.Sprintf("&columns=utf-8&line=%d&column=%d", strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n'))
		relation := pick(random, []string{"callees", "callers", "receives", "sends", "handlers", "throws"})
		all = append(all, "origins?chains=true"+at, "destinations?chains=true"+at, "edges?to="+relation+at)
	}
	return all
}

// After each edit, the answers must be those of a new session that gets the same
// buffers at once. Now and then they must also be those of a new server that finds the texts on disk.
func TestEditsAnswerAsAFreshStartDoes(t *testing.T) {
	for seed, root := range []string{coveredMail(t), copyMail(t)} {
		random := rand.New(rand.NewPCG(uint64(seed), 7))
		e := serve(t, root)
		buffers := map[string]string{}
		textOf := func(file string) string {
			if text, ok := buffers[file]; ok {
				return text
			} else if text, ok := newFiles[file]; ok {
				return text
			}
			return e.saved(file)
		}
		located := 0
		for step := range 60 {
			file := pick(random, editable)
			if random.IntN(5) < 2 {
				delete(buffers, file)
				e.buffer(http.MethodDelete, file, "")
			} else {
				buffers[file] = mutate(random, textOf(file))
				e.put(file, buffers[file])
			}
			var fresh *editor
			if hasCoverage := seed == 0; hasCoverage || step%3 != 0 { // saving would make coverage stale
				fresh = e.another()
				for file, text := range buffers {
					fresh.put(file, text)
				}
			} else {
				saved := copyMail(t)
				for file, text := range buffers {
					require.NoError(t, os.WriteFile(filepath.Join(saved, file), []byte(text), 0o600))
				}
				fresh = serve(t, saved)
			}
			for _, file := range editable {
				for _, question := range questions(random, textOf(file)) {
					want, got := fresh.anywhere(file, question), e.anywhere(file, question)
					require.Equal(t, want, got, "step %d: %s of %s, with %q", step, question, file, buffers)
					require.NotContains(t, got, `"status":500`)
					located += strings.Count(got, `"node_kind"`)
				}
			}
		}
		assert.Greater(t, located, 1000, "the edits left too little to ask about")
	}
}

// anywhere returns an answer without the project's folder.
func (e *editor) anywhere(file, question string) string {
	_, answer := e.get(file, question)
	return strings.ReplaceAll(answer, filepath.Dir(e.root), "")
}

// bareSession returns a session below the API, where a test can see into it.
func (e *editor) bareSession() (*workspace.Session, *workspace.State) {
	state, err := e.server.Home.Current(e.Context())
	require.NoError(e, err)
	session, err := new(workspace.Sessions).Find("", "")
	require.NoError(e, err)
	return session, state
}

func TestAnEditCancelsStaleWork(t *testing.T) {
	e := serve(t, copyMail(t))
	session, state := e.bareSession()
	err := session.Ask(t.Context(), state, func(ctx context.Context, _ *workspace.Overlay) error {
		require.NoError(t, session.Put(filepath.Join(e.root, mail), "-module(mail)."))
		<-ctx.Done()
		return ctx.Err()
	})
	require.ErrorIs(t, err, workspace.ErrSuperseded)
}

func TestAnEditRedoesOnlyWhatItTouches(t *testing.T) {
	e := serve(t, copyMail(t))
	session, state := e.bareSession()
	last := state.Source
	redone := func(file string) (names []string) {
		require.NoError(t, session.Put(filepath.Join(e.root, file), "%\n"+e.saved(file)))
		require.NoError(t, session.Ask(t.Context(), state, func(_ context.Context, view *workspace.Overlay) error {
			for _, m := range view.Modules {
				if m.Code != last.Module(m.Name).Code {
					names = append(names, m.Name)
				}
			}
			last = view.Snapshot
			return nil
		}))
		return names
	}
	assert.Equal(t, []string{"mail"}, redone(mail))
	assert.Equal(t, []string{"box"}, redone(box))
	assert.Equal(t, []string{"box", "mail"}, redone(header))
}
