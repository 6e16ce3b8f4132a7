package abstract_test

import (
	"bytes"
	"compress/zlib"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/internal/erltest"
)

func locations(m *ast.Module) (locs []ast.Loc) {
	for _, form := range m.Forms {
		ast.Walk(form, func(n ast.Node) bool {
			locs = append(locs, *n.Where())
			return true
		})
	}
	return locs
}

func TestStoreLosesNothing(t *testing.T) {
	for _, path := range cases(t) {
		m, _ := erlparse.Parse(path, erlparse.Options{})
		data := abstract.Encode(m)
		decoded, err := abstract.Decode(data)
		require.NoError(t, err, path)
		assert.Equal(t, erltest.Forms(m), erltest.Forms(decoded), path)
		assert.Equal(t, locations(m), locations(decoded), path)
		assert.Equal(t, data, abstract.Encode(decoded), path)
	}
}

func TestStoreKeepsFlags(t *testing.T) {
	m := parseText(t, "m.erl", "-module(m). -ifdef(TEST). f() -> ok. -endif.")
	function(m, "f").Broken = true
	m.Lost = []string{"g"}
	m.Features = map[string]bool{"on": true, "off": false}
	decoded, err := abstract.Decode(abstract.Encode(m))
	require.NoError(t, err)
	assert.True(t, function(decoded, "f").TestOnly)
	assert.True(t, function(decoded, "f").Broken)
	assert.Equal(t, m.Lost, decoded.Lost)
	assert.Equal(t, m.Features, decoded.Features)
	assert.Equal(t, m.Files.Files()[0].Text, decoded.Files.Files()[0].Text)
}

func TestDecodeRefusesDamage(t *testing.T) {
	data := abstract.Encode(parseText(t, "m.erl", "-module(m). f() -> ok."))
	for size := range data {
		_, err := abstract.Decode(data[:size])
		require.Error(t, err, "the first %d bytes", size)
	}
	_, err := abstract.Decode(bytes.Replace(data, []byte("tree "), []byte("tree 9"), 1))
	assert.ErrorIs(t, err, abstract.ErrVersion)
}

func TestHash(t *testing.T) {
	const text = `-module(m). f() -> ?FILE ":1".`
	hash := abstract.Hash(parseText(t, "/here/src/m.erl", text))
	assert.Equal(t, hash, abstract.Hash(parseText(t, "there/m.erl", text)))
	assert.NotEqual(t, hash, abstract.Hash(parseText(t, "/here/src/m.erl", "\n"+text)))
}

// The fuzzer works beneath the compression, whose checksum would stop it.
func FuzzDecode(f *testing.F) {
	header, body, _ := bytes.Cut(abstract.Encode(parseText(f, "m.erl", "-module(m). f([X]) -> {X, 1.0, 100000000000000000000}.")), []byte("\n"))
	r, err := zlib.NewReader(bytes.NewReader(body))
	require.NoError(f, err)
	seed, err := io.ReadAll(r)
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, plain []byte) {
		data := bytes.NewBufferString(string(header) + "\n")
		w, _ := zlib.NewWriterLevel(data, zlib.NoCompression)
		_, _ = w.Write(plain)
		require.NoError(t, w.Close())
		if m, err := abstract.Decode(data.Bytes()); err == nil {
			again, err := abstract.Decode(abstract.Encode(m))
			require.NoError(t, err)
			assert.Equal(t, abstract.Hash(m), abstract.Hash(again))
		}
	})
}
