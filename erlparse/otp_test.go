package erlparse_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
)

var apps = flag.String("apps", "{stdlib,eunit,ssl}", "the `applications` of OTP to compare with epp: * for all")

// A job is a source file of the installed OTP, with the folders of its headers.
type job struct {
	path     string
	includes []string
}

// sources returns the modules of some applications, for us and as tuples {Path, Includes} for Erlang.
func sources(t testing.TB, apps string) (jobs []job, terms etf.List) {
	t.Helper()
	terms = erltest.Eval(t, `[{Path, Includes}
		|| App <- filelib:wildcard(code:lib_dir() ++ "/" ++ In ++ "-*"),
		   Own <- [[Dir || Dir <- [App ++ "/include", App ++ "/src" | filelib:wildcard(App ++ "/src/*")], filelib:is_dir(Dir)]],
		   Includes <- [Own ++ [code:lib_dir(A) ++ "/include" || A <- [kernel, stdlib]]],
		   Path <- filelib:wildcard(App ++ "/src/**/*.erl")]`, etf.String(apps)).(etf.List)
	require.NotEmpty(t, terms, "OTP's sources are installed")
	for _, term := range terms {
		j := job{path: erltest.Text(t, term.(etf.Tuple)[0])}
		for _, dir := range term.(etf.Tuple)[1].(etf.List) {
			j.includes = append(j.includes, erltest.Text(t, dir))
		}
		jobs = append(jobs, j)
	}
	return jobs, terms
}

// A module for which a header is not installed must have errors; any other must have none, and epp's forms.
func TestOTPIsReadAsEppReadsIt(t *testing.T) {
	opts := erltest.Options(t)
	dir := t.TempDir()
	jobs, terms := sources(t, *apps)
	for _, j := range jobs {
		opts.Includes = j.includes
		m, diagnostics := erlparse.Parse(j.path, opts)
		result := etf.Tuple{etf.String(firstError(diagnostics).Message), erltest.Forms(m)}
		require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(j.path)), etf.Encode(result), 0o600))
	}
	assert.Empty(t, erltest.Text(t, erltest.Eval(t, `{Dir, Jobs} = In, Compare = `+erltest.Compare+`,
		Check = fun(Path, Includes) ->
			{ok, Want} = epp:parse_file(Path, [{includes, Includes} | `+erltest.EppOptions+`]),
			{ok, Bytes} = file:read_file(filename:join(Dir, filename:basename(Path))),
			case {lists:keymember(error, 1, Want), binary_to_term(Bytes)} of
				{false, {"", Got}} -> Compare(Want, Got);
				{false, {Error, _}} -> Error;
				{true, {"", _}} -> "no error";
				{true, _} -> []
			end
		end,
		lists:flatten([[Path, ": ", Fault, $\n] || {Path, Includes} <- Jobs, Fault <- [Check(Path, Includes)], Fault =/= []])`,
		etf.Tuple{etf.String(dir), terms})))
}

// BenchmarkBesideEpp reads and checks all of OTP, and has epp read it. Both take one module at a time.
func BenchmarkBesideEpp(b *testing.B) {
	opts := erltest.Options(b)
	jobs, terms := sources(b, "*")
	microseconds := float64(erltest.Eval(b, `element(1, timer:tc(fun() ->
		lists:foreach(fun({Path, Includes}) -> {ok, _} = epp:parse_file(Path, [{includes, Includes}]) end, In) end))`, terms).(int64))
	b.ReportAllocs()
	for b.Loop() {
		opts.Files = erlparse.DiskLoader(nil)
		for _, j := range jobs {
			opts.Includes = j.includes
			erlparse.Parse(j.path, opts)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/microseconds, "x-epp")
}

// BenchmarkReparse is what an editor does after a change to lists.erl.
func BenchmarkReparse(b *testing.B) {
	opts := erltest.Options(b)
	stdlib, _ := opts.LibDir("stdlib")
	b.ReportAllocs()
	for b.Loop() {
		m, diagnostics := erlparse.Parse(filepath.Join(stdlib, "src", "lists.erl"), opts)
		require.NotNil(b, m, diagnostics)
	}
}
