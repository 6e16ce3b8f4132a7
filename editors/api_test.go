package editors_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/server"
	"erlflow/server/servertest"
	"erlflow/server/workspace"
)

const mail, box, header = "src/mail.erl", "src/box.erl", "include/mail.hrl"

func brief(s wire.PlaceRef) string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s", filepath.Base(s.File), s.Line, s.Column, s.Text))
}

// far returns the far ends of the flows of a question.
func (e *editor) far(file, question string) (ends []string) {
	for _, f := range ask[wire.ValueFlows](e, file, question).Items {
		if strings.HasPrefix(question, "origins") {
			ends = append(ends, brief(f.From))
		} else {
			ends = append(ends, brief(f.To))
		}
	}
	return ends
}

func (e *editor) faults(file, query string) []wire.Diagnostic {
	return ask[wire.Page[wire.Diagnostic]](e, file, "diagnostics?"+query).Items
}

func TestValues(t *testing.T) {
	e := serve(t, coveredMail(t))
	const receipt = "origins?line=10&column=30"
	assert.Subset(t, e.far(mail, receipt), []string{"mail.erl:10:18 Receipt", "box.erl:9:37 Text", "mail.erl:6:10 Body"})
	assert.Equal(t, []string{"mail.erl:10:18 Receipt"}, e.far(mail, receipt+"&level=asrf"))
	assert.NotContains(t, e.far(mail, receipt), "mail.erl:6:6 To")
	assert.NotContains(t, e.far(mail, receipt+"&scope=module"), "mail.erl:6:10 Body")
	assert.Subset(t, e.far(mail, "destinations?line=6&column=10"), []string{"box.erl:10:25 Text", "mail.erl:10:30 Receipt"})
	assert.Contains(t, e.far(mail, "destinations?line=7&column=12"), "mail.erl:9:5 Box", "the value of a call")
	assert.NotContains(t, e.far(mail, "origins?line=19&column=18"), "mail.erl:18:17 Stamp", "the other arm's definition is no origin")

	var found bool
	for _, f := range ask[wire.ValueFlows](e, mail, receipt+"&chains=true").Items {
		require.NotEmpty(t, f.Steps)
		assert.Equal(t, brief(f.From), brief(f.Steps[0].At))
		assert.Equal(t, brief(f.To), brief(f.Steps[len(f.Steps)-1].At))
		if f.From.Var == "Body" {
			found = true
			assert.Equal(t, &wire.FlowCoverage{Covered: true, Hits: 1, Tests: []string{"mail_tests:send_test"}}, f.Coverage)
		}
	}
	assert.True(t, found)

	e.edit(mail, `{"é😀", Name}`, "Unused = Name, ok")
	assert.Contains(t, e.far(mail, "origins?line=27&column=16"), "mail.erl:27:7 Name", "a definition needs no use")

	for file, question := range map[string]string{mail: "origins?line=1", box: "origins?line=999", "test/mail_tests.erl": "origins?line=5"} {
		answer := ask[wire.ValueFlows](e, file, question)
		assert.Empty(t, answer.Items)
		assert.NotEmpty(t, answer.Note)
	}
}

func TestLongSearch(t *testing.T) {
	const length = 20_000
	e := serve(t, copyMail(t))
	var text strings.Builder
	text.WriteString("-module(long).\n-export([f0/1]).\n")
	for i := range length {
		fmt.Fprintf(&text, "f%d(X) -> Y = X, f%d(Y).\n", i, i+1)
	}
	e.put("src/long.erl", fmt.Sprintf("%sf%d(X) -> X.\n", &text, length))
	const question = "destinations?line=3&column=4&level=a&chains=true&limit=3"
	quick, all := ask[wire.ValueFlows](e, "src/long.erl", question), ask[wire.ValueFlows](e, "src/long.erl", question+"&exhaustive=true")
	assert.False(t, quick.Complete)
	assert.True(t, all.Complete)
	assert.Less(t, quick.Total, all.Total)
	assert.Greater(t, all.Total, 2*length)
	assert.Equal(t, all.Items, quick.Items)
	assert.Equal(t, quick, ask[wire.ValueFlows](e, "src/long.erl", question), "earlier questions leave no trace")
}

func TestEdges(t *testing.T) {
	e := serve(t, copyMail(t))
	e.put("src/echo.erl", `-module(echo).
-behaviour(gen_server).
-export([ping/0, init/1, handle_call/3]).
ping() -> {ok, P} = gen_server:start(echo, [], []), gen_server:call(P, ping).
init(S) -> {ok, S}.
handle_call(other, _, S) -> {reply, no, S};
handle_call(ping, _, S) -> {reply, pong, S}.
`)
	for _, c := range []struct{ file, question, want string }{
		{mail, "to=callees&line=31&column=19", "direct box.erl:14:1"},
		{mail, "to=callees&line=13&column=12", "spawn box.erl:6:1"},
		{box, "to=callers&line=15&column=20", "direct mail.erl:31:9"},
		{mail, "to=receives&line=9&column=19", "send box.erl:7:5 box.erl:9:9"},
		{box, "to=sends&line=8&column=9", "send mail.erl:9:5"},
		{box, "to=handlers&line=14&column=20", "raise mail.erl:33:9 mail.erl:33:9"},
		{mail, "to=throws&line=31&column=5", "raise box.erl:14:14"},
		{"src/echo.erl", "to=receives&line=4&column=55", "request echo.erl:6:1 echo.erl:7:1"},
		{mail, "to=handlers&line=7&column=5", ""},
	} {
		var got []string
		for _, end := range ask[wire.Ends](e, c.file, "edges?"+c.question).Items {
			got = append(got, end.Via, brief(end.At))
			for _, clause := range end.Clauses {
				got = append(got, brief(clause))
			}
		}
		assert.Equal(t, c.want, strings.Join(got, " "), c.question)
	}
}

func TestColumns(t *testing.T) {
	e := serve(t, copyMail(t))
	for unit, column := range map[string]int{"utf-32": 23, "utf-16": 24, "utf-8": 27} {
		e.edit(mail)
		at := ask[wire.ValueFlows](e, mail, fmt.Sprintf("origins?line=27&column=%d&columns=%s", column, unit)).At
		assert.Equal(t, []any{"Name", column, column + 4}, []any{at.Var, at.Column, at.EndColumn}, unit)
		assert.NotEqual(t, "Name", ask[wire.ValueFlows](e, mail, fmt.Sprintf("origins?line=27&column=%d&columns=%s", column-1, unit)).At.Var)

		e.edit(mail, "Name}", "Nome}")
		fault := e.faults(mail, "columns="+unit)[0]
		assert.Equal(t, []int{27, column, column + 4}, []int{fault.Line, fault.Column, fault.EndColumn}, unit)
	}
	e.edit(mail, "-module(mail).", "-module(mail). % coding: latin-1", "😀", "é", "Name}", "Nome}", "\n", "\r\n")
	assert.Equal(t, 23, e.faults(mail, "")[0].Column, "a buffer is UTF-8, whatever its file is")
}

func TestHalfTypedCode(t *testing.T) {
	e := serve(t, copyMail(t))
	const whole = "-spec label(boolean(), boolean()) -> term()."
	want := e.far(mail, "origins?line=22&column=26")
	require.NotEmpty(t, want)
	const typed = `label(A, B, C) -> case A of {'b c', "d. e"} -> <<B/binary>>; _ -> fun() -> [$x | C] end end`
	for end := 1; end <= len(typed); end++ {
		e.edit(mail, whole, typed[:end])
		assert.Equal(t, want, e.far(mail, "origins?line=22&column=26"), typed[:end])
		assert.Len(t, e.faults(mail, ""), 1, typed[:end])
	}
	e.edit(mail, "loop/0).", "")
	assert.Contains(t, e.far(mail, "origins?line=9&column=5"), "mail.erl:7:5 Box", "a caller of the broken function still has answers")
	e.edit(mail)
	e.edit(header, "nobody).", `"nobody`)
	assert.NotEmpty(t, e.faults(header, ""))
	assert.Contains(t, e.far(box, "origins?line=10&column=25"), "mail.erl:6:10 Body", "the record that follows is still read")
}

func (e *editor) marks() (statuses map[int]string, gaps []string) {
	marks := ask[wire.Marks](e, mail, "marks")
	statuses = map[int]string{}
	for _, line := range marks.Lines {
		statuses[line.Line] = line.Status
	}
	for _, gap := range marks.Gaps {
		gaps = append(gaps, brief(gap.From)+" to "+brief(gap.To))
	}
	return statuses, gaps
}

func TestMarks(t *testing.T) {
	e := serve(t, coveredMail(t))
	statuses, gaps := e.marks()
	assert.Subset(t, statuses, map[int]string{7: "covered", 22: "partial", 27: "missed"})
	assert.ElementsMatch(t, []string{"mail.erl:18:17 Stamp to mail.erl:23:25 Stamp", "mail.erl:19:18 Stamp to mail.erl:22:26 Stamp"}, gaps)

	e.edit(mail, "Box = start(),", "Box = start(),\n\n    ok,")
	statuses, gaps = e.marks()
	assert.NotContains(t, statuses, 7)
	assert.Subset(t, statuses, map[int]string{24: "partial", 29: "missed"})
	assert.Contains(t, gaps, "mail.erl:20:17 Stamp to mail.erl:25:25 Stamp")
	assert.Nil(t, ask[wire.ValueFlows](e, mail, "origins?line=12&column=30").Items[0].Coverage)
	assert.Equal(t, []string{"mail_tests:parcel_test"}, ask[wire.ValueFlows](e, mail, "origins?line=24&column=26").Items[0].Coverage.Tests)

	e.edit(mail)
	e.edit(header, "nobody", "anybody")
	statuses, gaps = e.marks()
	assert.Contains(t, statuses, 7)
	assert.NotContains(t, statuses, 22, "its macro has changed")
	assert.Empty(t, gaps)

	e.edit(header, "{to, body}", "{to, body, seal = none}")
	statuses, _ = e.marks()
	assert.NotContains(t, statuses, 7, "its record has changed")
	assert.Contains(t, statuses, 22)

	statuses, _ = e.another().marks()
	assert.Contains(t, statuses, 7, "buffers are a session's own")

	require.NoError(t, os.WriteFile(filepath.Join(e.root, mail), []byte("\n"+e.saved(mail)), 0o600))
	require.Eventually(t, func() bool { // the server looks at the disk only now and then
		return strings.Contains(ask[wire.Marks](e, mail, "marks").Note, "saved after it was measured")
	}, time.Minute, 10*time.Millisecond)
}

func TestSessions(t *testing.T) {
	e := serve(t, copyMail(t))
	e.put(mail, "")
	assert.NotEmpty(t, e.faults(mail, ""))
	status, _ := e.buffer(http.MethodDelete, mail, "")
	assert.Equal(t, http.StatusNoContent, status)
	assert.Empty(t, e.faults(mail, ""))

	status, _ = e.buffer(http.MethodPut, "rebar.config", "{erl_opts, []}.")
	assert.Equal(t, http.StatusUnprocessableEntity, status)
	status, _ = e.get("src/none.erl", "marks")
	assert.Equal(t, http.StatusUnprocessableEntity, status)

	large := strings.Repeat("%", workspace.MaxSessionBytes/3+1)
	e.put("a.hrl", large)
	e.put("b.hrl", large)
	status, _ = e.buffer(http.MethodPut, "c.hrl", large)
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)

	for range workspace.MaxSessions {
		e.another()
	}
	status, _ = e.get(mail, "marks")
	assert.Equal(t, http.StatusNotFound, status)
}

func TestManualsExamples(t *testing.T) {
	manual, err := os.ReadFile("../docs/editors.md")
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)```sh\n(api\\(\\).*?)```").FindSubmatch(manual)[1]
	comment := regexp.MustCompile(`(?m)^# (.*)$`)
	shell := exec.CommandContext(t.Context(), "sh", "-ec", comment.ReplaceAllString(string(script), "echo =====")) // a line between the answers
	shell.Env = append(os.Environ(), "ERLFLOW_URL="+servertest.Start(t, server.Config{}).URL, "ERLFLOW_TOKEN="+servertest.Token, "no_proxy=*")
	out, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", out)
	answers := strings.Split(string(out), "=====")
	require.Greater(t, len(answers), 1)
	for i, expected := range comment.FindAllSubmatch(script, -1) {
		assert.Contains(t, answers[i], string(expected[1]))
	}
}
