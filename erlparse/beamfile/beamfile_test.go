package beamfile_test

import (
	"strconv"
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

func TestFunctionsAreTheDisassemblers(t *testing.T) {
	modules := erltest.Eval(t, `[begin
		{_, Beam, _} = code:get_object_code(M),
		Calls = fun(Code) -> [{F, A, lists:member(element(1, I), [call_last, call_only, call_ext_last, call_ext_only])} ||
			I <- Code, is_tuple(I), lists:member(element(1, I), [call, call_last, call_only, call_ext, call_ext_last, call_ext_only]),
			[A, F | _] <- [lists:reverse(tuple_to_list(element(3, I)))]] end,
		{Beam, [{Name, Arity, Calls(Code)} || {function, Name, Arity, _, Code} <- element(6, beam_disasm:file(Beam))]}
		end || M <- [rand, base64, gen_statem, erl_scan]]`, 0)
	for _, module := range modules.(etf.List) {
		f, err := beamfile.Parse(module.(etf.Tuple)[0].(etf.Binary))
		require.NoError(t, err)
		functions, err := f.Functions()
		require.NoError(t, err)
		var got etf.List
		for _, function := range functions {
			calls := etf.List{}
			for _, c := range function.Calls {
				calls = append(calls, etf.Tuple{etf.Atom(c.Callee.Function), c.Callee.Arity, etf.Atom(strconv.FormatBool(c.Tail))})
			}
			got = append(got, etf.Tuple{etf.Atom(function.Function), function.Arity, calls})
		}
		assert.Equal(t, etf.Encode(module.(etf.Tuple)[1]), etf.Encode(got))
	}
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
		if functions, err := file.Functions(); err != nil {
			assert.Empty(t, functions)
		}
	})
}
