package project

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// libraries finds applications by name, as the code server would.
type libraries struct {
	dirs     map[string]string // those of the project and its dependencies; the first of a name wins
	searched map[string]bool
	files    *tree

	// These are found on first use, which many runs never come to.
	otp       func() installation
	installed func() map[string]string
}

// An installation is an OTP on disk. The zero value is none.
type installation struct {
	root    string
	version string // such as 25.2.3
}

func newLibraries(files *tree) *libraries {
	l := &libraries{dirs: map[string]string{}, searched: map[string]bool{}, files: files}
	l.otp = sync.OnceValue(files.findOTP)
	l.installed = sync.OnceValue(l.findInstalled)
	return l
}

func (l *libraries) name(app, dir string) {
	if _, known := l.dirs[app]; !known {
		l.dirs[app] = dir
	}
}

// search makes the applications in a folder known, and reports whether that was news.
func (l *libraries) search(lib string) bool {
	if l.searched[lib] {
		return false
	}
	l.searched[lib] = true
	for app, dir := range l.files.appsByName(lib) {
		l.name(app, dir)
	}
	return true
}

func (l *libraries) dir(app string) (string, bool) {
	if dir, ok := l.dirs[app]; ok {
		return dir, true
	}
	dir, ok := l.installed()[app]
	return dir, ok
}

func (l *libraries) findInstalled() map[string]string {
	dirs := map[string]string{}
	if !l.files.disk {
		return dirs
	}
	libs := filepath.SplitList(os.Getenv("ERL_LIBS"))
	if root := l.otp().root; root != "" {
		libs = append(libs, filepath.Join(root, "lib"))
	}
	for _, lib := range slices.Backward(libs) {
		maps.Copy(dirs, l.files.appsByName(lib))
	}
	return dirs
}

// appsByName returns the newest version of each application in a folder.
func (t *tree) appsByName(lib string) map[string]string {
	dirs := map[string]string{}
	versions := map[string][]int{}
	entries, _ := t.list(lib) // what cannot be listed has no applications
	for _, e := range entries {
		name, version := splitVersion(e.name)
		if e.dir && slices.Compare(version, versions[name]) >= 0 {
			dirs[name] = filepath.Join(lib, e.name)
			versions[name] = version
		}
	}
	return dirs
}

func (t *tree) appDirs(lib string) []string { return slices.Sorted(maps.Values(t.appsByName(lib))) }

// splitVersion splits a folder's name, such as stdlib-4.2, into the application and its version.
func splitVersion(folder string) (name string, version []int) {
	name, numbers, _ := strings.Cut(folder, "-")
	if numbers == "" || numbers[0] < '0' || numbers[0] > '9' {
		return folder, nil
	}
	for part := range strings.SplitSeq(numbers, ".") {
		n, _ := strconv.Atoi(part) // a part that is no number sorts first
		version = append(version, n)
	}
	return name, version
}

// isInstallation reports whether dir is the root of an OTP installation or of a release.
func (t *tree) isInstallation(dir string) bool {
	return t.isDir(dir, "releases") && t.isDir(dir, "lib") && !t.exists(dir, "rebar.config") && !t.exists(dir, "erlang.mk")
}

// ertsToOTP is what to add to the runtime's major version to get OTP's.
const ertsToOTP = 12

// otpVersion returns the version of OTP in an installation or a release, or "".
func (t *tree) otpVersion(root string) string {
	if found := t.glob(root, "releases/*/OTP_VERSION"); len(found) > 0 {
		if text, err := t.read(found[len(found)-1]); err == nil {
			return strings.TrimSpace(text)
		}
	}
	if text, err := t.read(filepath.Join(root, "releases", "start_erl.data")); err == nil && majorVersion(text) > 0 {
		return strconv.Itoa(majorVersion(text)+ertsToOTP) + ".0"
	}
	return ""
}

func majorVersion(version string) int {
	digits := len(version) - len(strings.TrimLeft(version, "0123456789"))
	major, _ := strconv.Atoi(version[:digits]) // 0 stands for unknown
	return major
}

// askLimit is how long erl may take to say where it is installed.
const askLimit = 10 * time.Second

// findOTP returns the installation of erl on PATH. Starting erl takes longer
// than most of our commands, so it is asked only if it is a version manager's shim.
func (t *tree) findOTP() installation {
	if !t.disk {
		return installation{}
	}
	erl, err := exec.LookPath("erl")
	if err != nil {
		return installation{}
	}
	prefix := filepath.Dir(filepath.Dir(t.identity(erl)))
	for _, root := range []string{prefix, filepath.Dir(prefix), filepath.Join(prefix, "lib", "erlang")} {
		if t.isInstallation(root) {
			return installation{root, t.otpVersion(root)}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), askLimit)
	defer cancel()
	out, err := exec.CommandContext(ctx, erl, "-boot", "no_dot_erlang", "-noinput", "-eval",
		`io:format("~s ~s", [erlang:system_info(otp_release), unicode:characters_to_binary(code:root_dir())]), halt().`).Output()
	if err != nil {
		return installation{}
	}
	release, root, _ := strings.Cut(string(out), " ")
	return installation{root, cmp.Or(t.otpVersion(root), release)}
}
