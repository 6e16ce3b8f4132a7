package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"erlflow/cfa/model"
	"erlflow/erlparse/format"
	"erlflow/internal/golden"
)

// The shim of the BEAM runner has the behaviours' terms from a header, so that it can match them in patterns.
func TestTheShimsHeaderIsWrittenFromTheModel(t *testing.T) {
	var out strings.Builder
	define := func(name string, value any) { fmt.Fprintf(&out, "-define(%s, %v).\n", name, value) }

	out.WriteString("%% What package model says of behaviours. `go test ./cfa/model -update` writes this file.\n\n")
	define("NO_CHANNEL", 0)
	define("INFO", model.Info)
	define("CALL", model.Call)
	define("CAST", model.Cast)
	define("START", model.Start)
	define("CONTINUE", model.Continue)

	out.WriteString("\n")
	define("CONTINUATION(Argument)", pattern(model.GenServer.Continuation, "Argument"))
	define("CALL_EVENT(From)", pattern(model.GenStatem.Events[model.Call], "From"))
	define("CAST_EVENT", pattern(model.GenStatem.Events[model.Cast]))
	define("INFO_EVENT", pattern(model.GenStatem.Events[model.Info]))
	define("REPLY_ACTION(From, Reply)", pattern(model.GenStatem.ReplyAction, "From", "Reply"))

	out.WriteString("\n")
	define("IS_ENVELOPE(Term)", "(\n    "+strings.Join(envelopeTests(), " orelse\n    ")+"\n)")
	golden.Equal(t, "../../runner/beam/shim/erlflow_model.hrl", out.String())
}

func pattern(tagged model.Tagged, variables ...string) string {
	if tagged.Size == 0 {
		return format.Atom(tagged.Tag)
	}
	return "{" + format.Atom(tagged.Tag) + ", " + strings.Join(variables[:tagged.Size-1], ", ") + "}"
}

func envelopeTests() (tests []string) {
	for _, server := range model.Servers {
		for _, envelope := range server.Envelopes {
			tests = append(tests, fmt.Sprintf("tuple_size(Term) =:= %d andalso element(1, Term) =:= %s", envelope.Size, format.Atom(envelope.Tag)))
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}
