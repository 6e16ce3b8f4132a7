package preprocess_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse/etf"
	"erlflow/erlparse/preprocess"
	"erlflow/internal/erltest"
)

// likeEpp holds that each text gives epp's forms and epp's messages, on epp's lines.
func likeEpp(t *testing.T, headers map[string]string, texts ...string) {
	t.Helper()
	opts := erltest.Options(t)
	dir := t.TempDir()
	for name, text := range headers {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	t.Setenv("HEADERS", filepath.Join(dir, "sub"))
	var cases etf.List
	for i, text := range texts {
		path := filepath.Join(dir, fmt.Sprintf("m%d.erl", i))
		require.NoError(t, os.WriteFile(path, []byte("-module(m).\n"+text+"\n"), 0o600))
		m, diagnostics := preprocess.Read(path, opts)
		var messages etf.List
		for _, d := range diagnostics {
			messages = append(messages, etf.Tuple{d.Line, etf.String(d.Message)})
		}
		cases = append(cases, etf.Tuple{etf.String(path), etf.String(text), erltest.Forms(m), messages})
	}
	assert.Empty(t, erltest.Text(t, erltest.Eval(t, `Compare = `+erltest.Compare+`,
		Check = fun(Path, Got, Ours) ->
			{ok, Want} = epp:parse_file(Path, `+erltest.EppOptions+`),
			Theirs = [{erl_anno:line(Place), lists:flatten(Module:format_error(Reason))}
				|| {Severity, {Place, Module, Reason}} <- Want, Severity =/= eof],
			Compare(Want, Got) ++ [io_lib:format("want ~0tp, got ~0tp", [Theirs, Ours]) || lists:usort(Theirs) =/= lists:usort(Ours)]
		end,
		lists:flatten([[Text, "\n\t", Fault, $\n] || {Path, Text, Got, Ours} <- In, Fault <- [Check(Path, Got, Ours)], Fault =/= []])`, cases)))
}

func TestMacros(t *testing.T) {
	likeEpp(t, nil,
		"-define(A, a). -define(A(), b). -define(A(X), X). f() -> {?A, ?A(), ?A(c)}. g() -> ?A(1, 2).",
		"-define(F, g). -define(B(X), X). -define(A, ?B). f() -> ?F(1). g() -> ?A(1).",
		"-define(Q, ?). -define(A, 1). f() -> ?Q A.",
		"-define(CALL(M), ?M(1)). -define(N(X), X + 1). f() -> ?CALL(N).",
		"-define(ID(X), X). f() -> ?ID(?ID(fun(A, B) when A, B -> A, B end)), ?ID(fun F(_) -> a, F end), ?ID(fun m:f/1).",
		"-define(OPEN, {a,). -define(HEAD(N), N(X) ->). ?HEAD(f) ?OPEN X}.",
		`-define(S(X), ??X). f() -> ?S(16#ff + 1.0e3 ++ "a\n" 'b c' 'd' 'case' $\s $a <<X:1>> ?LINE #r.f).`,
		"-define(S(X), {??X, ??Y}). f(Y) -> ?S(a).",
		"-define(L(X), {?LINE,\nX,\n?LINE}).\nf() -> ?L(\n?LINE\n), ?LINE.",
		"f([], _) -> {?FUNCTION_NAME, ?FUNCTION_ARITY}. g({a, b}, [c, d]) -> ?FUNCTION_ARITY. h() -> ?FUNCTION_ARITY.",
		"-a(?FUNCTION_NAME).\n?FUNCTION_NAME() -> ok.",
		"f() -> {?MODULE, ?MODULE_STRING, ?MACHINE, ?BEAM, ?OTP_RELEASE, ?FILE, ?FEATURE_AVAILABLE(x)}. g() -> ?BASE_MODULE.",
		"-define(A, 1).\n-define(A, 2).\n-undef(A).\n-define(A, 3).\n-define(LINE, 4).\n-undef(MACHINE).\nf() -> ?A.\ng() -> ?MACHINE.",
		"-define(A, ?B).\n-define(B, ?A).\n-define(C(X), ?C(X)).\nf() -> ?A.\ng() -> ?C(1).\n-undef(B).\n-define(B, 1).\nh() -> ?A.",
		"-define(A(X), X).\nf() -> ?A(,).\ng() -> ?A(1,).\nh() -> ?A.\ni() -> ?B(1).\nj() -> ?1.",
		"-define(1, 2).\n-define(A).\n-define(B(X, X), 1).\n-define(C(x), 1).\n-define(D(X) 1).\n-define(E, 1.\n-undef(1).",
		"-error(stop).\n-warning(\"text\").\n-error(X).\n-warning.",
		"-feature(maybe_expr, enable).\n-feature(absent, enable).\nf() -> maybe a end.\n-feature(maybe_expr, disable).",
	)
}

func TestIncludes(t *testing.T) {
	likeEpp(t, map[string]string{
		"sub/a.hrl": "-include(\"b.hrl\").\na() -> {?FILE, ?LINE}.\n", "sub/b.hrl": "-define(B, ?FILE).\n", "b.hrl": "wrong.",
		"open.hrl": "-ifdef(A).\n", "self.hrl": "-include(\"self.hrl\").\n", "doc.md": "Text.\n",
		"maybe.hrl": "-feature(maybe_expr, enable).\nf() -> maybe a end.\n",
	},
		"-include(\"sub/a.hrl\"). f() -> ?B.",
		"-include(\"./sub/\" \"../sub/a.hrl\").\n-include(\"sub/b.hrl\").",
		"-include(\"$HEADERS/a.hrl\").\n-include(\"$ABSENT/a.hrl\").",
		"-include_lib(\"kernel/include/file.hrl\").\n-include_lib(\"sub/b.hrl\").\n-include_lib(\"absent/a.hrl\").\n-include(a).",
		"-include(\"open.hrl\").\nf() -> ok.",
		"-include(\"self.hrl\").\nf() -> ok.",
		"-include(\"maybe.hrl\").\ng() -> maybe b end.",
		"-file(\"g.yrl\", 100).\nf() -> {?FILE, ?LINE}.\n-include(\"sub/a.hrl\").\ng() -> {?FILE, ?LINE}.",
		"-file(a, 1).",
		"-moduledoc({file, \"doc.md\"}).\n-doc {file, \"absent.md\"}.\nf() -> ?LINE.",
	)
}

func TestConditions(t *testing.T) {
	var texts []string
	for condition := range strings.SplitSeq(`1 + 2 * 3 =:= 7; 7 div -2 == -3.0; -7 rem 2 < 0; 1 / 0 > 0; 1 / 2 == 0.5; 1 =:= 1.0
		1 bsl 70 > 1.0e21; -8 bsr 1 =:= -4; bnot 5 band 7 bor 8 bxor 1 =:= 11; a + 1 > 0; abs(-2) =:= 2; float(1) =:= 1.0
		round(2.5) + trunc(-2.5) + floor(-0.5) + ceil(0.5) =:= 1; true orelse 1 / 0; false andalso 1 / 0; 1 andalso true
		true xor true; true or false; not (true and false); not 1; 1; X; 1 < a; a < {}; {} < #{}; #{} < []; [] < <<>>
		"27" < "3"; [1 | 2] < [1, 2]; [1] < [1, 0]; {2} < {1, 1}; <<1>> < <<1, 0:1>>; #{a => 1} == #{a => 1.0}; #{1 => a} == #{1.0 => a}
		element(2, {a, b}) =:= b; element(3, {a}) =:= a; hd(tl("ab")) =:= $b; length([a, b]) + tuple_size({a}) =:= 3
		byte_size(<<1:9>>) + size(<<1:9>>) + bit_size(<<1>>) =:= 11; map_get(a, #{a => true}); is_map_key(b, #{}); map_size(#{}) =:= 0
		is_list("a"); is_atom(1); is_float(1.0); is_integer(1); is_binary(<<1:1>>); is_boolean(false); erlang:is_number(1)
		defined(MODULE); defined(absent); defined(1); absent(1); ?ABSENT; lists:sort([]) =:= []; atom_to_list(a) =:= "a"; 1 +; ?OTP_RELEASE >= 27`, ";") {
		for line := range strings.Lines(condition) {
			texts = append(texts, "-if("+strings.TrimSpace(line)+").\n-holds(true).\n-endif.")
		}
	}
	likeEpp(t, nil, append(texts, "-else.\n-endif.\n-elif(true).", "-ifdef(1).\n-a(1).\n-else.\n-b(1).\n-else.\n-c(1).\n-endif.", "-if true.\n-endif.")...)
}

func conditional(random *rand.Rand, depth int) string {
	body := func() string {
		if depth > 0 && random.IntN(2) == 0 {
			return conditional(random, depth-1)
		}
		return fmt.Sprintf("-read(%d).\n", random.Int32())
	}
	text := []string{"-if(true).\n", "-if(false).\n", "-ifdef(MODULE).\n", "-ifndef(MODULE).\n"}[random.IntN(4)] + body()
	for range random.IntN(4) {
		text += fmt.Sprintf("-elif(%t).\n%s", random.IntN(2) == 0, body())
	}
	if random.IntN(2) == 0 {
		text += "-else.\n" + body()
	}
	return text + "-endif.\n"
}

func TestRandomConditionals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 200)
	for i := range texts {
		texts[i] = conditional(random, 2)
	}
	likeEpp(t, nil, texts...)
}
