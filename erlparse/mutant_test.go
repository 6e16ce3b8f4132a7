package erlparse_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/internal/erltest"
)

var mutants = flag.Int("mutants", 25, "how many mutants of each language case to put to the compiler")

// unchecked lists the errors of erl_lint that we do not look for.
const unchecked = `[bad_deprecated, invalid_deprecated, bad_dialyzer_option, bad_dialyzer_attribute, builtin_type,
	call_to_redefined_old_bif, redefine_old_bif_import, blank_module_name, empty_module_name, ctrl_chars_in_module_name,
	non_latin1_module_unsupported, doc, moduledoc]`

// mutate deletes, replaces or inserts a token. Most replacements are of the same kind, so that many mutants still parse.
func mutate(random *rand.Rand, text string, tokens []scan.Token) (mutant string, offset int) {
	pick := func() scan.Token { return tokens[random.IntN(len(tokens))] }
	target := pick()
	other := pick()
	how := random.IntN(6)
	for how > 2 && (other.Kind != target.Kind || target.Kind > scan.Sigil) {
		target, other = pick(), pick()
	}
	replacement := text[other.Start:other.End]
	switch how {
	case 0:
		replacement = ""
	case 1:
		target.End = target.Start
	}
	return text[:target.Start] + " " + replacement + " " + text[target.End:], int(target.Start)
}

// The compiler and we must accept the same mutants, with the same forms, and find a first error on the same line in the rest.
func TestMutantsGetTheCompilersVerdict(t *testing.T) {
	opts := erltest.Options(t)
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	require.NoError(t, os.CopyFS(dir, os.DirFS("../testdata/language")))
	var cases etf.List
	for _, path := range glob(t, filepath.Join(dir, "*.erl")) {
		text := readFile(t, path)
		if decoded, _ := source.Decode(text); decoded != text || since(t, path) > opts.Release {
			continue
		}
		tokens := slices.DeleteFunc(slices.Collect(scan.All(text, scan.Dialect{Release: opts.Release})),
			func(t scan.Token) bool { return t.Kind == scan.Comment })
		for i := range *mutants {
			mutant, offset := mutate(random, text, tokens)
			path := fmt.Sprintf("%s_%d.erl", strings.TrimSuffix(path, ".erl"), i)
			require.NoError(t, os.WriteFile(path, []byte(mutant), 0o600))
			m, diagnostics := erlparse.Parse(path, opts)
			var forms etf.List
			if firstError(diagnostics).Message == "" {
				forms = erltest.Forms(m)
			}
			file := m.Files.Files()[0]
			cases = append(cases, etf.Tuple{etf.String(path), etf.String(file.Line(file.LineOf(offset))), errorTerms(diagnostics), forms})
		}
	}
	assert.Empty(t, erltest.Text(t, erltest.Eval(t, `Compare = `+erltest.Compare+`,
		Checked = fun({_, _, Reason}) -> not lists:member(if is_tuple(Reason) -> element(1, Reason); true -> Reason end, `+unchecked+`) end,
		Check = fun(Path, Ours, Got) ->
			{ok, Want, Extra} = epp:parse_file(Path, [extra | `+erltest.EppOptions+`]),
			Renumbered = lists:any(fun(F) -> element(1, F) =:= attribute andalso erl_anno:generated(element(2, F)) end, Want),
			Theirs = case {[E || {error, E} <- Want], catch erl_lint:module(Want, Path, Extra)} of
				{[], {error, Files, _}} -> lists:sort([E || {_, Es} <- Files, E <- Es, Checked(E)]);
				{Es, _} -> Es
			end,
			case {Theirs, Ours} of
				{[], []} -> Compare(Want, Got);
				{[], [{_, Message} | _]} -> ["false error: ", Message];
				{[{Place, Module, Reason} | _], _} ->
					Found = lists:keymember(erl_anno:line(Place), 1, Ours) orelse Renumbered andalso Ours =/= [],
					[io_lib:format("missed ~w ~0tp: ~ts", [Place, Reason, Module:format_error(Reason)]) || not Found]
			end
		end,
		lists:flatten([[filename:basename(Path), ": ", Fault, "\n\t", Line, $\n]
			|| {Path, Line, Ours, Got} <- In, Fault <- [Check(Path, Ours, Got)], Fault =/= []])`, cases)))
}

// errorTerms returns the errors as tuples {Line, Message}.
func errorTerms(diagnostics []source.Diagnostic) (terms etf.List) {
	for _, d := range diagnostics {
		if d.Severity == source.Error {
			terms = append(terms, etf.Tuple{d.Line, etf.String(d.Message)})
		}
	}
	return terms
}
