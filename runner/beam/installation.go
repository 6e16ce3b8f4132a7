package beam

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"erlflow/erlparse"
	"erlflow/runner/beam/internal/message"
)

// An installation is the OTP that compiles for some VM.
type installation struct {
	release int
	version string // of the VM's runtime system
	erl     string
}

// installationFor finds the installation of a VM that has said hello. A release
// has a root of its own and as a rule no compiler, and may bring its own runtime.
func installationFor(hello message.Fields) (installation, error) {
	in := installation{release: int(hello.Int(1)), version: hello.Text(2)}
	if in.release < erlparse.OldestRelease {
		return in, fmt.Errorf("it runs OTP %d, and erlflow needs OTP %d or later", in.release, erlparse.OldestRelease)
	}
	root, programs := hello.Text(3), hello.Text(4)
	for _, dir := range []string{root, filepath.Join(programs, "..", "..")} {
		if canCompile(dir) {
			in.erl = filepath.Join(dir, "bin", "erl")
			return in, nil
		}
	}
	in.erl = erlOnPath()
	if in.erl == "" {
		return in, fmt.Errorf("its release has no compiler: put OTP %d on PATH", in.release)
	}
	return in, nil
}

func canCompile(root string) bool {
	for _, pattern := range []string{"bin/erl", "bin/no_dot_erlang.boot", "lib/compiler*"} {
		if found, _ := fs.Glob(os.DirFS(root), pattern); len(found) == 0 {
			return false
		}
	}
	return true
}

// root returns the folder of OTP's own files.
func (in installation) root() string { return filepath.Dir(filepath.Dir(in.erl)) }

// erlOnPath returns the file behind the command erl, or "".
func erlOnPath() string {
	erl, _ := exec.LookPath("erl")
	if target, err := filepath.EvalSymlinks(erl); err == nil && filepath.Base(target) == "erl" {
		return absolute(target)
	}
	return erl
}

// knowsErlOnPath reports whether nothing says that erl is of a release that we do not know.
func knowsErlOnPath() bool {
	entries, _ := os.ReadDir(filepath.Join(installation{erl: erlOnPath()}.root(), "releases"))
	for _, entry := range entries {
		release, err := strconv.Atoi(entry.Name())
		if err == nil && (release < erlparse.OldestRelease || release > erlparse.NewestRelease) {
			return false
		}
	}
	return true
}
