package beam

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

//go:embed shim
var shimFiles embed.FS

// agentModules returns the parts of the shim that a measured VM needs: all but the main modules of our own VMs.
func agentModules() (modules []string) {
	paths, _ := fs.Glob(shimFiles, "shim/*.erl")
	for _, path := range paths {
		if module := strings.TrimSuffix(filepath.Base(path), ".erl"); module != "erlflow_compiler" && module != "erlflow_run" {
			modules = append(modules, module)
		}
	}
	return modules
}

// A shim is our Erlang code, unpacked into the cache. Each VM compiles it there for its own release.
type shim struct {
	dir  string
	hash string
	eval string // the expression that loads it, with gaps
}

func unpackShim(c cache) (*shim, error) {
	names, _ := fs.Glob(shimFiles, "shim/*")
	contents := make([][]byte, len(names))
	for i, name := range names {
		contents[i], _ = shimFiles.ReadFile(name)
	}
	s := &shim{hash: digest(contents...)}
	folder := "shim-" + s.hash
	for i, name := range names {
		entry := filepath.Join(folder, filepath.Base(name))
		if !bytes.Equal(c.get(entry), contents[i]) {
			if err := c.put(entry, contents[i]); err != nil {
				return nil, fmt.Errorf("cannot write to the cache (set ERLFLOW_CACHE to another folder): %w", err)
			}
		}
	}
	s.dir = c.path(folder)
	boot, _ := shimFiles.ReadFile("shim/boot.eval")
	for line := range strings.Lines(string(boot)) {
		if !strings.HasPrefix(line, "%") {
			s.eval += strings.TrimSpace(line) + " "
		}
	}
	return s, nil
}

// boot returns an expression that loads some of the shim's modules and then makes a call.
func (s *shim) boot(call string, modules ...string) string {
	return strings.NewReplacer("MODULES", `["`+strings.Join(modules, `","`)+`"]`, "START", call).Replace(s.eval)
}

// env returns the setting that a boot expression reads.
func (s *shim) env() string { return "ERLFLOW_SHIM=" + s.dir }

// ownVM returns the command for a VM that runs the main function of one of the shim's modules.
func (s *shim) ownVM(erl, module string) []string {
	flags := strings.Fields("+B +fnu -boot no_dot_erlang -noshell -enable-feature all")
	return append(append([]string{erl}, flags...), "-eval", s.boot(module+":main()", module), "-eval", "halt(1)")
}
