package flow

// A Chain is a sequence of du-pairs whose first definition and last use denote the same value.
type Chain []Step

// A Step is one du-pair of a chain, and how the value came to its definition.
type Step struct {
	Join Join // Start in the first step
	// Carrier is the uses that the structure or the closure passed while it held the value.
	Carrier []Use
	Flow
}

// A Join is a way in which a value gets from a use to the next definition.
type Join uint8

// The joins. A route that has several goes by the name of the last in this list.
const (
	Start    Join = iota // none: the chain starts here
	Copy                 // a match with a variable, or a library function that returns its argument
	Argument             // to a parameter
	Element              // into a structure and out again
	Return               // to the result of a call
	Throw                // to a handler
	Capture              // into a closure and out through its context
	Send                 // in a message, a request or a reply
	State                // from one callback of a behaviour to the next
)

// String returns the name in lower case.
func (j Join) String() string {
	return [...]string{"start", "copy", "argument", "element", "return", "throw", "capture", "send", "state"}[j]
}
