package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"erlflow/internal/golden"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"erlflow": main}) }

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// runScripts runs each text archive in a folder. Beside testscript's own commands they have:
//
//	shop [DIR]            copies the project testdata/shop
//	status N COMMAND...   runs a program, which must exit with the status N
//	await FILE            waits for a background program to write a file
//	noerl                 takes all but erlflow off the PATH
func runScripts(t *testing.T, dir string) {
	shop, err := filepath.Abs("testdata/shop")
	require.NoError(t, err)
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true, UpdateScripts: golden.Updating(),
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("ERLFLOW_CACHE", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"shop": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(filepath.Join(args...)), os.DirFS(shop)))
			},
			"status": status,
			"await":  await,
			"noerl": func(ts *testscript.TestScript, _ bool, _ []string) {
				erlflow, err := exec.LookPath("erlflow")
				ts.Check(err)
				ts.Setenv("PATH", filepath.Dir(erlflow))
			},
		},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // it comes straight from Wait
		if !ok {
			ts.Check(err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, not %s", got, args[0])
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		require.Contains(t, cmd.Example, "erlflow "+cmd.Name())
		require.NotEmpty(t, cmd.GroupID, cmd.Name())
		for _, sub := range cmd.Commands() {
			require.Contains(t, sub.Example, sub.CommandPath())
		}
	}
}
