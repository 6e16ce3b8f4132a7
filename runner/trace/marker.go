package trace

import "erlflow/cfa/model"

// A Marker is an event that belongs to no point. It says what plain code has done with
// the values that it got. Each comment starts with the payload.
type Marker = uint32

// The markers.
const (
	// Born (tag) begins a process that a measured spawn has started.
	Born Marker = iota

	// Detour () says that the call which has just begun does not go straight to
	// measured code. Of a modelled function it says that a mock has replaced it.
	Detour

	// Iteration (measured) says that a loop calls its fun, and if measured is 1, that
	// the fun is entered next. Only the loops for which NodePoints.Iterations is set report it.
	Iteration
	// Accept () says that the fun of a loop that filters has returned true.
	Accept

	// Intercept () is a Detour to a mock that can pass the call on. A MockReturn or a MockRaise ends it.
	Intercept
	// PassThrough (mask) says that the mock enters the callee. Bit i is set if argument i is the very term.
	PassThrough
	// MockReturn (same) has 1 if the result is the very term that the callee last returned.
	MockReturn
	// MockRaise (same) has 1 if the exception is the very one that the callee last raised.
	MockRaise

	// Select (slot) says which of a process's states the next Dispatch is for. Without it, that is the one in slot 0.
	Select
	// Confuse (slot) says that it may as well be the state in another slot, which holds the very same terms.
	Confuse
	// Forget () says that the next callback does not get the very terms that the last one left in the slot.
	Forget
	// Dispatch (origin, channel, fingerprint, from) says that a behaviour enters a callback next,
	// and with which message. The last word is the fingerprint of a call's From.
	Dispatch
	// Postpone () says that the callback which is about to end puts its message aside.
	Postpone
	// Conclude (number, fingerprints...) ends a callback. Its result fits the Return with that
	// number, from 1, or none. The fingerprint is of its Reply, or else each action has two: of its From and of its reply.
	Conclude
	// StartChild (position) says that a supervisor enters the start function of the child at
	// that place in what its init/1 has returned, with the very arguments that are given there.
	StartChild

	// Markers is their number. The events of points come after them.
	Markers
)

// MarkerPayloads has the payload of each marker.
var MarkerPayloads = [Markers][]Selector{
	Born:        {{Kind: BirthTag}},
	Iteration:   {word},
	PassThrough: {word},
	MockReturn:  {word},
	MockRaise:   {word},
	Select:      {word},
	Confuse:     {word},
	Dispatch:    {{Kind: OriginOf}, word, word, word},
	Conclude:    {word, words},
	StartChild:  {word},
}

// Selectors that stand for any word, and for any sequence.
var word, words = Selector{Kind: model.Int}, Selector{Kind: model.Lengths}
