//go:build !race

// The race detector's own memory would not fit under the cap.

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/store"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
)

// capped runs erlflow in dir with 1 GiB of memory and 20 seconds of CPU, and
// returns what it prints. macOS does not enforce the first.
func capped(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -d 1048576; ulimit -t 20; exec erlflow "$@" --otp 29`, "sh"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOMAXPROCS=2")
	out, _ := cmd.CombinedOutput()
	require.True(t, cmd.ProcessState.Exited(), "%v: %.500s", cmd.ProcessState, out)
	require.False(t, bytes.Contains(out, []byte("goroutine ")), "%.500s", out)
	return string(out)
}

// folderWith returns a new folder with a file, beside the sound module other.
func folderWith(t *testing.T, name, text string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "other.erl"), []byte("-module(other).\nsound(X) -> X.\n"), 0o666))
	return dir
}

func TestLimitsOfSourceCostOneForm(t *testing.T) {
	for name, c := range map[string]struct{ text, message string }{
		"nesting":       {"f() -> " + strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + ".", "nested too deeply"},
		"operators":     {"f() -> 1" + strings.Repeat("+1", 1e6) + ".", "nested too deeply"},
		"digits":        {"f() -> " + strings.Repeat("9", 1e7) + ".", "number"},
		"name":          {"f() -> " + strings.Repeat("a", 1e7) + ".", "illegal atom"},
		"include depth": {`-include("self.hrl").`, "include too deep"},
		"included":      {`-include("many.hrl").`, "too much is included"},
		"expansion":     {"-define(M0, 1).\n" + steps("-define(M%d, {?M%d, ?M%[2]d}).", 60) + "f() -> ?M60.", "too large"},
		"macro chain":   {steps("-define(M%d, ?M%d).", 20_000) + "f() -> ?M20000.", "too large"},
		"literal bits":  {"-if(<<0:100000000000>> =/= <<>>).\n-else.\n-error(taken_as_false).\n-endif.", "taken_as_false"},
		"record depth":  {"-record(r0, {a}).\n" + steps("-record(r%d, {a = #r%d{}}).", 100) + "f() -> #r100{}.", "too much code"},
		"record size":   {"-record(r0, {a}).\n" + steps("-record(r%d, {a = #r%d{}, b = #r%[2]d{}}).", 40) + "f() -> #r40{}.", "too much code"},
		"record calls":  {"-record(r0, {a = self()}).\n" + steps("-record(r%d, {a = #r%d{}, b = #r%[2]d{}}).", 40) + "f() -> #r40{}.", "too much code"},
		"condition":     {"-if(1 bsl 100000000000 > 0).\n-else.\n-error(taken_as_false).\n-endif.", "taken_as_false"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, "m.erl", "-module(m).\n"+c.text+"\nlast(X) -> X.\n")
			require.NoError(t, os.WriteFile(filepath.Join(dir, "self.hrl"), []byte("-include(\"self.hrl\").\n"), 0o666))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "many.hrl"), bytes.Repeat([]byte("-include(\"many.hrl\").\n"), 20), 0o666))
			out := capped(t, dir, "show")
			assert.Contains(t, out, c.message)
			assert.Contains(t, out, "last(")
		})
	}
}

func TestHugeFilesAreNotRead(t *testing.T) {
	for name, c := range map[string]struct {
		args    []string
		message string
	}{
		"m.erl":          {[]string{"check"}, source.ErrTooLarge.Error()},
		"m.beam":         {[]string{"check", "m.beam"}, source.ErrTooLarge.Error()},
		"rebar.config":   {[]string{"check"}, source.ErrTooLarge.Error()},
		"erlflow.config": {[]string{"flows"}, source.ErrTooLarge.Error()},
		"read":           {[]string{"report", "--data", "read"}, store.ErrNotCoverage.Error()},
		"written":        {[]string{"cover", "--data", "written", "--runner", "embedded", "--eunit"}, store.ErrNotCoverage.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, name, "")
			require.NoError(t, os.Truncate(filepath.Join(dir, name), 8<<30)) // a hole, which takes no room
			assert.Contains(t, capped(t, dir, c.args...), c.message)
		})
	}
}

func TestPackedFilesAreNotUnpackedPastTheirLimits(t *testing.T) {
	tarball := func(name string, size int64) []byte {
		var b bytes.Buffer
		require.NoError(t, tar.NewWriter(&b).WriteHeader(&tar.Header{Name: name, Size: size}))
		return b.Bytes()
	}
	beam := func(term ...[]byte) []byte {
		chunk := func(id string, body []byte) []byte {
			return slices.Concat(binary.BigEndian.AppendUint32([]byte(id), uint32(len(body))), body, make([]byte, -len(body)&3))
		}
		return chunk("FOR1", append([]byte("BEAM"), chunk("Dbgi", slices.Concat(term...))...))
	}
	zeros := func(size int, packer func(io.Writer) io.WriteCloser) []byte {
		var b bytes.Buffer
		w := packer(&b)
		_, err := w.Write(make([]byte, size))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return b.Bytes()
	}
	gzipped := zeros(1<<20, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
	deflated := zeros(1<<20, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
	const list, empty, compressed = "l\x00\x00\x00\x01", "j", "\x83P"
	const zstdFrame = "\x28\xb5\x2f\xfd\xe0" // which then states its size

	for name, c := range map[string]struct {
		contents []byte
		message  string
	}{
		"whole.tar":   {tarball("notes", 2<<30+1), "unpacks to more than"},
		"member.tar":  {tarball("m.erl", source.MaxFileSize+1), source.ErrTooLarge.Error()},
		"gzip.beam":   {bytes.Repeat(gzipped, 4096), "takes more than"},
		"stated.beam": {beam(binary.BigEndian.AppendUint32([]byte(compressed), etf.MaxSize+1), deflated), "takes more than"},
		"deep.beam":   {beam([]byte("\x83"), bytes.Repeat([]byte(list), 1e6), bytes.Repeat([]byte(empty), 1e6+1)), "deep"},
		"coverage":    {binary.LittleEndian.AppendUint64([]byte("erlflow coverage 1\n"+zstdFrame), store.MaxSize+1), "size exceed"},
	} {
		t.Run(name, func(t *testing.T) {
			args := []string{"check", name}
			if name == "coverage" {
				args = []string{"report", "--data", name}
			}
			assert.Contains(t, capped(t, folderWith(t, name, string(c.contents)), args...), c.message)
		})
	}
}
