package beam

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"erlflow/erlparse/etf"
	"erlflow/runner/beam/internal/message"
)

// shimFiles are our Erlang code.
//
//go:embed shim
var shimFiles embed.FS

var shimHash = sync.OnceValue(func() string {
	names, _ := fs.Glob(shimFiles, "shim/*")
	contents := make([][]byte, len(names))
	for i, name := range names {
		contents[i], _ = shimFiles.ReadFile(name)
	}
	return digest(contents...)
})

// The main modules of our own VMs.
const (
	compilerModule = "erlflow_compiler"
	runModule      = "erlflow_run"
)

// A shim is our Erlang code, compiled for one installation: a list of {Module, Beam}.
type shim etf.List

// beam returns one of its modules.
func (s shim) beam(module string) []byte {
	for _, entry := range s {
		if f := message.Of(entry); f.Atom(0) == module {
			return f.Bytes(1)
		}
	}
	return nil
}

// forVM returns the modules that a measured VM loads, which may be one that we have started.
func (s shim) forVM(own bool) (modules etf.List) {
	for _, entry := range s {
		if name := message.Of(entry).Atom(0); name != compilerModule && (own || name != runModule) {
			modules = append(modules, entry)
		}
	}
	return modules
}

// loadShim takes the shim from the cache, or else compiles it.
func (c *compiler) loadShim(ctx context.Context) (shim, error) {
	key := c.key([]byte("shim"))
	encoded := c.cache.get(key)
	if encoded == nil {
		var err error
		if encoded, err = c.compileShim(ctx); err != nil {
			return nil, err
		}
		_ = c.cache.put(key, encoded) // a full disk costs only time
	}
	decoded, err := etf.Decode(encoded)
	modules, _ := decoded.(etf.List)
	return shim(modules), err
}

// compileShim returns the shim as an encoded term.
func (c *compiler) compileShim(ctx context.Context) ([]byte, error) {
	if err := os.CopyFS(c.dir, shimFiles); err != nil {
		return nil, err
	}
	cmd := c.command(ctx, "-eval", strings.ReplaceAll(expression("compile.eval"), "RELEASE", fmt.Sprint(c.release)))
	cmd.Dir = filepath.Join(c.dir, "shim")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s cannot compile erlflow's shim (%w): %s", c.erl, err, bytes.TrimSpace(output))
	}
	return os.ReadFile(filepath.Join(cmd.Dir, "compiled"))
}

// command returns a VM of the installation that is no part of the run.
func (in installation) command(ctx context.Context, args ...string) *exec.Cmd {
	argv := ownVM(in.erl, args...)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// The user's flags are for the tests' VM, and may name a node or start something.
	cmd.Env = append(os.Environ(), "ERL_FLAGS=", "ERL_AFLAGS=", "ERL_ZFLAGS=", "ERL_CRASH_DUMP_SECONDS=0")
	return cmd
}

// ownVM returns the command line of a VM that we start.
func ownVM(erl string, args ...string) []string {
	return append([]string{erl, "+B", "+fnu", "-boot", "no_dot_erlang", "-noshell", "-enable-feature", "all"}, args...)
}

// expression returns one of the shim's expressions on one line, without its comments.
func expression(name string) string {
	text, _ := shimFiles.ReadFile("shim/" + name)
	var code []string
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "%") {
			code = append(code, line)
		}
	}
	return strings.Join(code, " ")
}
