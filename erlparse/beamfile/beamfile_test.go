package beamfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
)

// compile returns one small module, built with each of the lists of options.
func compile(t testing.TB, optionLists string) (beams [][]byte) {
	t.Helper()
	for _, beam := range erltest.Eval(t, `ok = file:write_file("m.erl", "-module(m)."),
		[element(3, compile:file("m.erl", [binary | Options])) || Options <- [`+optionLists+`]]`, 0).(etf.List) {
		beams = append(beams, beam.(etf.Binary))
	}
	return beams
}

func TestForms(t *testing.T) {
	beams := compile(t, `[debug_info], [debug_info, compressed], [debug_info, deterministic],
		[], [{debug_info_key, "secret"}], [{debug_info, {elixir_erl, none}}]`)
	for i, want := range []error{nil, nil, nil, beamfile.ErrNoDebugInfo, beamfile.ErrEncrypted, beamfile.ErrNotErlang} {
		f, err := beamfile.Parse(beams[i])
		require.NoError(t, err)
		forms, err := f.Forms()
		require.ErrorIs(t, err, want)
		if want == nil {
			assert.Contains(t, forms, etf.Tuple{etf.Atom("attribute"), etf.Tuple{int64(1), int64(2)}, etf.Atom("module"), etf.Atom("m")})
		}
	}
}

func TestCompileInfo(t *testing.T) {
	f, err := beamfile.Parse(compile(t, `[{d, 'TEST'}, {d, 'V', {"1.0", [-2, 'A']}}, {i, "a"}, {i, "b"},
		{feature, maybe_expr, enable}, {other, self()}, inline]`)[0])
	require.NoError(t, err)
	info, err := f.CompileInfo()
	require.NoError(t, err)
	assert.Regexp(t, `^/.*/m\.erl$`, info.Source)
	assert.Equal(t, map[string]string{"TEST": "", "V": `{"1.0", [-2, 'A']}`}, info.Defines)
	assert.Equal(t, []string{"a", "b"}, info.Includes)
	assert.Equal(t, map[string]bool{"maybe_expr": true}, info.Features)
	assert.Contains(t, info.Options, etf.Atom("inline"))
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, beam := range compile(t, "[debug_info], [compressed]") {
		for size := range beam {
			_, err := beamfile.Parse(beam[:size])
			require.Error(t, err, "the first %d bytes", size)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, beam := range compile(f, `[debug_info, {d, 'V', 1}, {i, "a"}], [compressed]`) {
		f.Add(beam)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := beamfile.Parse(data)
		if err != nil {
			return
		}
		if forms, err := file.Forms(); err != nil {
			assert.Empty(t, forms)
		}
		if info, err := file.CompileInfo(); err != nil {
			assert.Empty(t, info.Options)
		}
	})
}
