package upload

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type entry struct {
	name, content string
	link          bool // content is the target
}

func zipOf(t testing.TB, entries ...entry) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate}
		if e.link {
			header.SetMode(fs.ModeSymlink)
		}
		w, err := archive.CreateHeader(header)
		require.NoError(t, err)
		fmt.Fprint(w, e.content)
	}
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func tgzOf(t testing.TB, entries ...entry) []byte {
	var out bytes.Buffer
	stream := gzip.NewWriter(&out)
	archive := tar.NewWriter(stream)
	for _, e := range entries {
		if e.link {
			require.NoError(t, archive.WriteHeader(&tar.Header{Name: e.name, Typeflag: tar.TypeSymlink, Linkname: e.content}))
			continue
		}
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: e.name, Size: int64(len(e.content))}))
		fmt.Fprint(archive, e.content)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, stream.Close())
	return out.Bytes()
}

func TestUnpack(t *testing.T) {
	for name, pack := range map[string]func(testing.TB, ...entry) []byte{"a.ZIP": zipOf, "a.tar.gz": tgzOf} {
		unpack := func(data []byte) (map[string]string, error) {
			tree := NewTree(map[string]string{})
			return tree.Files, tree.Unpack(name, data)
		}
		whole := pack(t,
			entry{name: "./app/src/m.erl", content: "source"}, entry{name: "app/rebar.config"}, entry{name: "app/logo.png"},
			entry{name: "app/src/._m.erl"}, entry{name: "app/src/linked.hrl", content: "../../outside.hrl", link: true})
		files, err := unpack(whole)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"app/src/m.erl": "source", "app/rebar.config": ""}, files)

		_, err = unpack(whole[:len(whole)/2])
		require.ErrorContains(t, err, "cannot unpack "+name)
		_, err = unpack(pack(t, entry{name: "app/../../m.erl"}))
		require.ErrorContains(t, err, "within the project")

		// Entries of one name replace each other, so only the metering stops them.
		third := entry{name: "m.erl", content: string(make([]byte, MaxBytes/3+1))}
		_, err = unpack(pack(t, third, third, third))
		require.ErrorIs(t, err, ErrTooLarge)
	}
}

func TestFileLimit(t *testing.T) {
	tree := NewTree(map[string]string{})
	for i := range maxFiles {
		require.NoError(t, tree.Add(fmt.Sprint(i, ".erl"), ""))
	}
	require.NoError(t, tree.Add("0.erl", "again"))
	require.ErrorIs(t, tree.Add("more.erl", ""), ErrTooLarge)
}

func FuzzUnpack(f *testing.F) {
	f.Add("a.zip", zipOf(f, entry{name: "src/m.erl", content: "-module(m)."}))
	f.Add("a.tgz", tgzOf(f, entry{name: "src/m.erl", content: "-module(m)."}))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		tree := NewTree(map[string]string{})
		_ = tree.Unpack(name, data)
		for path := range tree.Files {
			require.True(t, fs.ValidPath(path), path)
		}
	})
}
