package flow

import (
	"fmt"
	"strings"

	"erlflow/flowgraph"
)

// A Flow is a definition and a use that a du-chain joins.
type Flow struct {
	Def flowgraph.Ref[flowgraph.VarID]
	Use flowgraph.Ref[flowgraph.UseID]
}

// A Level is an awareness level: the set of letters that a chain may use.
// Every level but Pairs has Alias.
type Level uint8

// The letters.
const (
	Alias     Level = 1 << iota // from one variable to another
	Structure                   // into a tuple, list, record or map, and out again
	Result                      // out of a call, by a return or a throw
	Closure                     // into a closure, and out through its context
	Message                     // from a send to a receive

	Pairs Level = 0
	Full        = Alias | Structure | Result | Closure | Message
)

const letters = "asrfm"

// StandardLevels are those that reports show, each stronger than the last.
var StandardLevels = []Level{Pairs, Alias, Alias | Structure, Alias | Structure | Closure, Full &^ Message, Full}

// ParseLevel reads "pairs", or letters of "asrfm" in any order.
func ParseLevel(text string) (Level, error) {
	if text == "pairs" {
		return Pairs, nil
	}
	if text == "" || strings.Trim(text, letters) != "" {
		return 0, fmt.Errorf("no such level %q: give pairs, or letters of %s", text, letters)
	}
	level := Alias
	for _, letter := range text {
		level |= 1 << strings.IndexRune(letters, letter)
	}
	return level, nil
}

// String returns the text that ParseLevel reads.
func (l Level) String() string {
	if l == Pairs {
		return "pairs"
	}
	var text []byte
	for i := range letters {
		if l&(1<<i) != 0 {
			text = append(text, letters[i])
		}
	}
	return string(text)
}

// Allows reports whether a route that needs the given joins fits the level.
func (l Level) Allows(needs Level) bool { return needs&^l == 0 }
