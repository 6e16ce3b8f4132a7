package makefile_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/project/makefile"
)

// disk is the host of a Makefile in the working folder.
type disk struct{}

func (disk) Include(m *makefile.Makefile, name string) {
	if text, err := os.ReadFile(name); err == nil {
		m.Read(name, string(text))
	}
}

func (disk) Glob(pattern string) []string {
	found, _ := filepath.Glob(pattern)
	return found
}

func (disk) Shell(string) string { return makefile.Unknown }

// mirror is the host for which every file has one text.
type mirror string

func (h mirror) Include(m *makefile.Makefile, name string) { m.Read(name, string(h)) }
func (mirror) Glob(pattern string) []string                { return []string{pattern} }
func (mirror) Shell(string) string                         { return makefile.Unknown }

const budget = 1 << 22

func read(text string, contrary bool) *makefile.Makefile {
	m := makefile.New(makefile.Options{Dir: "/work", Host: mirror(text), Budget: new(makefile.Budget(budget)), Contrary: contrary})
	m.Include("Makefile")
	return m
}

func cases(tb testing.TB) *txtar.Archive {
	tb.Helper()
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	require.NoError(tb, err)
	return archive
}

func TestValuesAreThoseOfMake(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, txtar.Write(cases(t), dir))
	t.Chdir(dir)
	require.NoError(t, os.WriteFile("show.mk", []byte("show: ; @:$(info $(OUT))\n"), 0o666))
	names := disk{}.Glob("cases/*")
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			command := exec.Command("make", "-f", name, "-f", "show.mk", "show")
			command.Env = []string{"GIVEN=given"}
			want, err := command.CombinedOutput()
			require.NoError(t, err, "%s", want)

			m := makefile.New(makefile.Options{Dir: dir, Environment: map[string]string{"GIVEN": "given"}, Host: disk{}, Budget: new(makefile.Budget(budget))})
			m.Include(name)
			m.Enter("show")
			assert.Equal(t, string(want), m.Value("OUT")+"\n")
			require.NoError(t, m.Err())
			assert.False(t, m.Guessed())
		})
	}
}

func TestWhatACommandPrintsIsUnknown(t *testing.T) {
	for text, want := range map[string]struct{ usual, contrary string }{
		"OUT != date": {"?", "?"},
		"OUT = $(filter-out b,a b -D$(shell date))":         {"a -D?", "a -D?"},
		"OUT = $(filter-out $(shell date),a b)":             {"?", "?"},
		"OUT = $(wildcard $(shell date)) $($(shell date))":  {"? ?", "? ?"},
		"OUT = $(if $(shell date),a,b) $(if x$(shell a),c)": {"a c", "b c"},
		"ifeq ($(shell date),1)\nOUT=a\nelse\nOUT=b\nendif": {"b", "a"},
		"D := $(shell date)\nifdef D\nOUT=a\nendif":         {"a", ""},
	} {
		for contrary, want := range map[bool]string{false: want.usual, true: want.contrary} {
			assert.Equal(t, want, strings.ReplaceAll(read(text, contrary).Value("OUT"), makefile.Unknown, "?"), text)
		}
	}
}

func TestEnvironment(t *testing.T) {
	m := read("export A = $(B)\r\nB = b\r\nC = c\r\nD = d\r\nexport C D\r\nunexport D\r\n", false)
	assert.Equal(t, map[string]string{"A": "b", "C": "c"}, m.Environment())
	assert.Equal(t, "b", read("export\nB = b", false).Environment()["B"])
}

var faulty = map[string]string{
	"ifdef A":          "missing 'endif'",
	"else":             "extraneous 'else'",
	"ifeq a b\nendif":  "invalid syntax",
	"define A":         "missing 'endef'",
	"A := $(B":         "unterminated",
	"A := $(subst a)":  "too few arguments",
	"A = $(A)\n$(A)":   "refers to itself",
	"include Makefile": "refers to itself",
	"A := x\n" + strings.Repeat("A := $A$A\n", 60): "too much work",
	"L = 1 2 3 4 5 6\n" + nestedLoops(30):          "too much work",
}

func nestedLoops(depth int) string {
	return strings.Repeat("$(foreach x,$L,", depth) + strings.Repeat(")", depth)
}

func TestFaults(t *testing.T) {
	for text, message := range faulty {
		assert.ErrorContains(t, read(text, false).Err(), message, text)
	}
}

// FuzzRead holds that any text is read to an end within the budget, and that only a guess makes two readings differ.
func FuzzRead(f *testing.F) {
	for _, file := range cases(f).Files {
		f.Add(string(file.Data))
	}
	for text := range faulty {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		usual, contrary := read(text, false), read(text, true)
		value := usual.Value("OUT")
		require.LessOrEqual(t, len(value), budget)
		if !usual.Guessed() {
			require.Equal(t, value, contrary.Value("OUT"))
		}
	})
}
