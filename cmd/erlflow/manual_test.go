//go:build rebar3

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/server/servertest"
)

// A reader follows the manual in a copy of the demo shop.
type reader struct {
	*testing.T
	dir string
	env []string
}

func newReader(t *testing.T) *reader {
	t.Parallel()
	r := &reader{T: t, dir: filepath.Join(t.TempDir(), "shop")}
	home := t.TempDir()
	r.env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME=", "ERLFLOW_CACHE="+servertest.CacheDir,
		"GITHUB_STEP_SUMMARY="+filepath.Join(home, "summary"), "N=1", "SUITES=test/shop_SUITE")
	require.NoError(t, os.CopyFS(r.dir, os.DirFS("../../server/demo/shop")))
	additions, err := txtar.ParseFile("testdata/manual.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(additions, r.dir))
	r.run("git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm start && git branch origin/main")
	return r
}

func (r *reader) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "bash", "-o", "pipefail", "-c", line)
	cmd.Dir = r.dir
	cmd.Env = r.env
	return cmd
}

// run returns what a command prints. It must succeed.
func (r *reader) run(line string) string {
	out, err := r.command(line).CombinedOutput()
	require.NoError(r, err, "%s\n%s", line, out)
	return string(out)
}

func (r *reader) write(name, text string) {
	require.NoError(r, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666))
}

// script runs each line of a block of shell.
func (r *reader) script(block string) {
	for line := range strings.Lines(block) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		switch {
		case strings.HasPrefix(line, "make "): // one of them runs this test
			root, err := filepath.Abs("../..")
			require.NoError(r, err)
			r.run("cd '" + root + "' && " + line + " --dry-run")
		case strings.HasPrefix(line, "erlflow serve"):
			r.serve(line)
		default:
			r.run(line)
		}
	}
}

// serve starts a server, on a free port whatever the line says, and ends it.
func (r *reader) serve(line string) {
	cmd := r.command("exec " + line + " --listen 127.0.0.1:0")
	out, err := cmd.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, cmd.Start())
	first, _ := bufio.NewReader(out).ReadString('\n')
	require.Contains(r, first, "Serving", line)
	require.NoError(r, cmd.Process.Signal(os.Interrupt))
	require.NoError(r, cmd.Wait())
}

// session runs the commands of a console block. Each must print what is shown, in which "..." stands for any text.
func (r *reader) session(block string) {
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		cmd := r.command(line)
		out, _ := cmd.CombinedOutput()
		require.Contains(r, []int{0, statusFailed}, cmd.ProcessState.ExitCode(), "%s\n%s", line, out)
		rest := string(out)
		for part := range strings.SplitSeq(shown, "...") {
			_, after, found := strings.Cut(rest, strings.Trim(part, "\n"))
			require.True(r, found, "%s does not print\n%s\nbut\n%s", line, part, out)
			rest = after
		}
	}
}

// blocks returns the language and the text of each block of code on a page.
func blocks(t *testing.T, page string) (found [][2]string) {
	t.Helper()
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	require.NotRegexp(t, "(?m)^(    |```\n)(\\$ )?erlflow ", string(text), "an example needs a fence that says sh or console")
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
		found = append(found, [2]string{block[1], block[2]})
	}
	return found
}

func TestManualsExamples(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			r := newReader(t)
			for _, block := range blocks(t, page) {
				language, text := block[0], block[1]
				switch {
				case strings.HasPrefix(text, "api()"): // the server's own tests have these
				case language == "sh":
					r.script(text)
				case language == "console":
					r.session(text)
				case strings.HasPrefix(text, "%% erlflow.config"):
					r.write("erlflow.config", text)
					r.run("erlflow flows")
				}
			}
		})
	}
}

func TestReadmesFaultEscapesLineCoverage(t *testing.T) {
	r := newReader(t)
	r.run("erlflow cover --eunit --only stock --fail-under lines=100,branches=100")

	text, err := os.ReadFile(filepath.Join(r.dir, "src/stock.erl"))
	require.NoError(t, err)
	lines := strings.Split(string(text), "\n")
	require.Contains(t, lines[59-1], "waiting = Others")
	lines[59-1] = strings.Replace(lines[59-1], "waiting = Others", "waiting = []", 1)
	r.write("src/stock.erl", strings.Join(lines, "\n"))
	assert.Contains(t, r.run("rebar3 eunit"), " 0 failures")
}

func TestManualsFirstFlowIsAGap(t *testing.T) {
	r := newReader(t)
	r.write("src/m.erl", `-module(m).
		-behaviour(gen_server).
		-export([run/0, init/1, handle_call/3]).
		-record(state, {queue = []}).
		run() -> {ok, S} = gen_server:start(m, [], []), 0 = gen_server:call(S, size), gen_server:call(S, fill).
		init([]) -> {ok, #state{}}.
	`+blocks(t, "../../docs/flows.md")[0][1])
	r.run("erlflow cover --only m --runner embedded --call 'm:run()' --fail-under lines=100")
	assert.Contains(t, r.run("erlflow gaps --only m"), "Full never reached Queue")
}
