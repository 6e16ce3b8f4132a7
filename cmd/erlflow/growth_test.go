package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/report"
)

// steps returns n lines, in which format has each number from 1 and the one before it.
func steps(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i+1, i)
	}
	return b.String()
}

// A shape is a way in which real code gets large.
type shape struct {
	name string
	size int
	// code returns the forms of the module m0, of which f/1 is run, and then those of m1 and so on.
	code func(n int) []string
}

func modules(forms ...string) []string { return forms }

var shapes = []shape{
	{"functions", 500, func(n int) []string {
		return modules(fmt.Sprintf("f(X) -> f%d(X).\nf0(X) -> X.\n", n) + steps("f%d(X) -> case X of {a, Y} -> Y; _ -> f%d(X + 1) end.", n))
	}},
	{"clauses", 500, func(n int) []string {
		return modules("f(X) -> g({X, X}, X).\n" + steps("g({%d, A}, B) when A > 0 -> {tag%d, A + B};", n) + "g(_, _) -> none.")
	}},
	{"table", 4700, func(n int) []string {
		return modules("f(X) -> lists:keyfind(X, 1, [" + steps(`{%d, name%d, <<"value">>},`, n) + "last]).")
	}},
	{"body", 500, func(n int) []string {
		return modules("f(X0) ->\n" + steps("X%d = case X%d of 0 -> X0; _ -> X%[2]d + 1 end,", n) + "ok.")
	}},
	{"nesting", 100, func(n int) []string {
		return modules("f(X0) ->\n" + steps("case {ok, X%[2]d + 1} of {error, E%[1]d} -> E%[1]d; {ok, X%[1]d} ->", n) + "X0" + strings.Repeat(" end", n) + ".")
	}},
	{"record", 50, func(n int) []string {
		return modules("-record(s, {" + steps("a%[1]d = %[2]d,", n) + "last}).\n" + steps("set%[1]d(S = #s{a%[1]d = A}) -> S#s{a%[1]d = A + 1}.", n) +
			"f(X) -> S0 = #s{last = X},\n" + steps("S%[1]d = set%[1]d(S%[2]d),", n) + "ok.")
	}},
	{"line", 500, func(n int) []string {
		return modules("f(X) -> [" + strings.Repeat(`{"é", X + 1}, `, n) + "X].")
	}},
	{"helper", 200, func(n int) []string {
		return modules("f(X) -> " + steps("g%[1]d(X),", n) + "ok.\nwrap(X) -> {ok, X}.\n" + steps("g%[1]d(X) -> {ok, Y} = wrap(X + 1), Y * Y.", n))
	}},
	{"modules", 50, func(n int) []string {
		var all []string
		for i := range n {
			all = append(all, fmt.Sprintf("f(X) -> case g(X) of {ok, Y} -> m%d:f(Y); E -> E end.\ng(0) -> error;\ng(X) -> {ok, X + 1}.", i+1))
		}
		return append(all, "f(X) -> X.")
	}},
	{"tests", 2000, func(n int) []string {
		return modules(fmt.Sprintf("f(X) when X rem 2 =:= 0 -> X;\nf(X) -> -X.\nall_test_() -> [fun() -> f(I) end || I <- lists:seq(1, %d)].", n))
	}},
}

// write puts the shape, at a size, in a new folder.
func (s shape) write(b *testing.B, n int) string {
	b.Helper()
	dir := b.TempDir()
	for i, forms := range s.code(n) {
		text := fmt.Sprintf("-module(m%d).\n-compile([export_all, nowarn_export_all]).\n%s\n", i, forms)
		require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("m%d.erl", i)), []byte(text), 0o666))
	}
	return dir
}

// surveyed are the commands, in an order in which each finds what it needs.
// The BEAM runner is left out, as the time of the compiler and of EUnit would hide ours.
var surveyed = append([]string{
	"check", "parse --out forms", "show", "graph", "graph --format dot", "graph --format json", "edges", "analyze --no-cache",
	"cover --runner embedded --call m0:f(1) --eunit --quiet", "merge .erlflow/coverage .erlflow/coverage --data sum",
	"flows", "flows --routes", "gaps", "requirements --criterion all-uses", "tests minimize", "infeasible list",
}, reports()...)

func reports() (commands []string) {
	for _, format := range report.Formats {
		commands = append(commands, "report --format "+string(format))
	}
	return commands
}

// BenchmarkGrowth runs the commands on each shape, and on ten times as much of it. It reports
// the greatest growth of any command, which is near 10 or less if all are linear. -v names the commands.
func BenchmarkGrowth(b *testing.B) {
	b.Setenv("ERLFLOW_CACHE", b.TempDir())
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			small, large := s.write(b, s.size), s.write(b, 10*s.size)
			var worstCPU, worstMemory float64
			for b.Loop() {
				for _, command := range surveyed {
					argv := append([]string{"erlflow"}, strings.Fields(command)...)
					before, after := finish(b, small, argv...), finish(b, large, argv...)
					cpu := cpuTime(after).Seconds() / cpuTime(before).Seconds()
					memory := peakMemory(after) / peakMemory(before)
					worstCPU = max(worstCPU, cpu)
					worstMemory = max(worstMemory, memory)
					if testing.Verbose() {
						b.Logf("%.2f s, %4.1f x-cpu, %4.1f x-memory: %s", cpuTime(after).Seconds(), cpu, memory, command)
					}
				}
			}
			b.ReportMetric(worstCPU, "x-cpu")
			b.ReportMetric(worstMemory, "x-memory")
		})
	}
}

// peakMemory is in a unit that depends on the system.
func peakMemory(p *os.ProcessState) float64 { return float64(p.SysUsage().(*syscall.Rusage).Maxrss) }
