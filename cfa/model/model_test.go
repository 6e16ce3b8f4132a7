package model_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/cfa/model"
	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
)

// ask calls a checker in testdata, which returns a description of each disagreement with the real library.
func ask(t *testing.T, call string, input etf.Term) {
	t.Helper()
	dir, err := filepath.Abs("testdata")
	require.NoError(t, err)
	faults := erltest.Eval(t, `{Dir, Input} = In,
		logger:set_primary_config(level, none),
		[begin {ok, M, Beam} = compile:file(File, [binary, report]), code:load_binary(M, File, Beam) end
		 || File <- filelib:wildcard(Dir ++ "/*.erl")],
		[lists:flatten(io_lib:format("~p", [Fault])) || Fault <- `+call+`(Input)]`, etf.Tuple{etf.String(dir), input})
	require.IsType(t, etf.List{}, faults)
	for _, fault := range faults.(etf.List) {
		assert.Fail(t, erltest.Text(t, fault))
	}
}

func hasEffect(m *model.Model) bool {
	ofProcess := func(v *model.Value) bool { return v.Op == model.Self || v.Op == model.Whereis || v.Op == model.MakeFun }
	startsProcess := len(m.Result.Kids) == 2 && m.Result.Kids[1].Op == model.Spawned
	return m.Apply != nil || m.Message != nil || m.Register != nil || m.Enter != nil || ofProcess(m.Result) || startsProcess
}

func models(effects bool) (all etf.List) {
	for name, m := range model.All() {
		if hasEffect(m) == effects {
			all = append(all, etf.Tuple{etf.Atom(name.Module), etf.Atom(name.Name), name.Arity, encode(m)})
		}
	}
	return all
}

func TestPureModelsAgreeWithTheLibrary(t *testing.T) { ask(t, "pure:check", models(false)) }

func TestEffectsAgreeWithTheLibrary(t *testing.T) { ask(t, "effects:check", models(true)) }

func TestBehavioursAgreeWithTheLibrary(t *testing.T) {
	var cases etf.List
	for _, b := range model.Servers {
		for _, callback := range b.Callbacks {
			for channel, name := range channels {
				for _, r := range callback.Returns {
					if callback.On&channel != 0 {
						cases = append(cases, etf.Tuple{etf.Atom(b.Name), etf.Atom(callback.Name), name, encodeRoles(callback.Params), encodeReturn(r), encodeTags(b, channel)})
					}
				}
			}
		}
	}
	require.NotEmpty(t, cases)
	ask(t, "callbacks:check", cases)
}
