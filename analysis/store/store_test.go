package store

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain fixes the seed of the property tests, which -rapid.seed can still change.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// run returns the data of one test that met the keys, on a version of the module m.
func run(version, test string, keys ...Key) *Data {
	layer := &Layer{Scope: "app", Runners: []string{"beam"}, Modules: []Module{{
		Name: "m", Hash: version, Tree: []byte("tree " + version), Sources: []Source{{Path: "m.erl", Hash: version}},
	}}}
	d := &Data{Layers: []*Layer{layer}}
	index := d.AddTest(Test{TestID{"eunit", "m_tests", test}, Passed, time.Second})
	for _, key := range keys {
		layer.Criterion("nodes").Add(key, Tally{1, []uint32{index}})
	}
	return d
}

func sum(all ...*Data) *Data {
	total := new(Data)
	for _, d := range all {
		total.Add(d)
	}
	return total
}

func encode(t require.TestingT, d *Data) []byte {
	var out bytes.Buffer
	require.NoError(t, d.Encode(&out))
	return out.Bytes()
}

func save(t *testing.T, path string, mode Mode, d *Data) {
	t.Helper()
	u, err := Begin(path, mode)
	require.NoError(t, err)
	_, err = u.Commit(d)
	require.NoError(t, err)
}

func requireHolds(t *testing.T, path string, want ...*Data) {
	t.Helper()
	got, err := Read(path)
	require.NoError(t, err)
	require.Equal(t, encode(t, sum(want...)), encode(t, got))
}

var anyRun = rapid.Custom(func(t *rapid.T) *Data {
	word := rapid.SampledFrom([]string{"a", "b", "c"})
	d := run(word.Draw(t, "version"), word.Draw(t, "test"), rapid.SliceOf(rapid.SampledFrom([]Key{"x", "y", "x\ty"})).Draw(t, "keys")...)
	d.Tests[0].Outcome = rapid.SampledFrom([]Outcome{Passed, Failed, Skipped}).Draw(t, "outcome")
	d.Tests[0].Duration = time.Duration(rapid.IntRange(0, 9).Draw(t, "duration"))
	d.Layers[0].Incomplete = rapid.SliceOfN(word, 0, 2).Draw(t, "incomplete")
	d.Layers[0].Modules[0].Tree = []byte(word.Draw(t, "folder"))
	return d
})

func TestMergingIsTheSameInAnyOrderAndGrouping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := rapid.SliceOfN(anyRun, 1, 8).Draw(t, "runs")
		shuffled := rapid.Permutation(runs).Draw(t, "order")
		cut := rapid.IntRange(0, len(runs)).Draw(t, "cut")
		stored, err := Decode(encode(t, sum(shuffled[:cut]...)))
		require.NoError(t, err)
		stored.Add(sum(shuffled[cut:]...))
		require.Equal(t, encode(t, sum(runs...)), encode(t, stored))
	})
}

func TestVersionsAreNeverMixed(t *testing.T) {
	d := sum(run("new", "t1", "x"), run("old", "t2", "y"), run("new", "t3", "x"))
	require.Len(t, d.Layers, 2)
	assert.Equal(t, map[Key]Tally{"x": {2, []uint32{0, 2}}}, maps.Collect(d.Layers[0].Criteria["nodes"].All()))
	assert.Equal(t, map[Key]Tally{"y": {1, []uint32{1}}}, maps.Collect(d.Layers[1].Criteria["nodes"].All()))
}

func TestAFailureOutlastsASuccess(t *testing.T) {
	failed := run("v", "t")
	failed.Tests[0].Outcome = Failed
	assert.Equal(t, Failed, sum(run("v", "t"), failed, run("v", "t")).Tests[0].Outcome)
}

// The file was written by the first release, and must never be written again.
func TestVersion1StillOpens(t *testing.T) {
	requireHolds(t, "testdata/version1", run("new", "t1", "x", "x\ty"), run("old", "t2", "y"), run("new", "t3", "x"))
}

func TestReplaceAndAppend(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "coverage")
	a, b, c := run("v", "a", "x"), run("v", "b", "y"), run("v", "c", "x")
	save(t, path, Append, a)
	save(t, path, Replace, b)
	requireHolds(t, path, b)
	save(t, path, Append, c)
	requireHolds(t, path, b, c)
}

func TestOverlappingRunsAllCount(t *testing.T) {
	path := filepath.Join(t.TempDir(), "coverage")
	save(t, path, Replace, run("v", "old", "old"))
	var runs []*Data
	var updates []*Update
	for i := range 16 {
		u, err := Begin(path, Replace)
		require.NoError(t, err)
		runs = append(runs, run("v", strconv.Itoa(i), "x"))
		updates = append(updates, u)
	}
	var group sync.WaitGroup
	for i, u := range updates {
		group.Go(func() {
			_, err := u.Commit(runs[i])
			assert.NoError(t, err)
		})
	}
	group.Wait()
	requireHolds(t, path, runs...)
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "coverage")
	old := run("v", "old", "x")
	save(t, path, Replace, old)
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".coverage.new"), []byte("left by a killed run"), 0o666))
	err := replaceFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, magic)
		return errors.Join(err, syscall.ENOSPC)
	})
	require.ErrorIs(t, err, syscall.ENOSPC)
	requireHolds(t, path, old)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestAnUpdateThatIsNotCommittedLeavesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "coverage")
	_, err := Begin(path, Replace)
	require.NoError(t, err)
	assert.NoFileExists(t, path)
	_, err = Read(path)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestOtherFilesAreNotOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.erl")
	require.NoError(t, os.WriteFile(path, []byte("-module(m)."), 0o666))
	_, err := Begin(path, Replace)
	require.ErrorIs(t, err, ErrNotCoverage)
	_, err = Begin(filepath.Dir(path), Replace)
	assert.ErrorContains(t, err, "not a regular file")
}

func TestDamageIsFound(t *testing.T) {
	file := encode(t, run("v", "t", "x"))
	for size := len(magic); size < len(file); size++ {
		_, err := Decode(file[:size])
		require.ErrorIs(t, err, ErrDamaged, "cut to %d bytes", size)
	}
	file[len(file)-8] ^= 1
	_, err := Decode(file)
	require.ErrorIs(t, err, ErrDamaged)
	_, err = Decode([]byte(magic + "2\n"))
	assert.ErrorIs(t, err, ErrTooNew)
}

func FuzzDecodeBody(f *testing.F) {
	_, frame, _ := bytes.Cut(encode(f, sum(run("a", "t", "x"), run("b", "u", "y"))), []byte("\n"))
	body, err := zstd.DecodeTo(nil, frame)
	require.NoError(f, err)
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		if d, err := decodeBody(body); err == nil {
			_, err = Decode(encode(t, sum(d, d)))
			require.NoError(t, err)
		}
	})
}

// Each shard has 20,000 of 100,000 requirements.
func BenchmarkMerge100Shards(b *testing.B) {
	var shards [][]byte
	for shard := range 100 {
		keys := make([]Key, 20_000)
		for i := range keys {
			n := (shard*1000 + i) % 100_000
			keys[i] = Key(fmt.Sprintf("m:f%d/2 %d:5-%[2]d:9 def X\tm:g/1 %[2]d:7-%[2]d:8 use Y", n/100, n))
		}
		shards = append(shards, encode(b, run("v", strconv.Itoa(shard), keys...)))
	}
	for b.Loop() {
		total := new(Data)
		for _, shard := range shards {
			d, err := Decode(shard)
			require.NoError(b, err)
			total.Add(d)
		}
		encode(b, total)
	}
}
