package interp

import (
	"fmt"
	"runtime/debug"

	"erlflow/runner/trace"
)

// A relay stands before the sink. Replaying takes as long as running, so it
// has the sink work through one batch while the machine fills the next.
//
// The sink has caught up whenever it hears of a test, and when the run returns.
type relay struct {
	sink           trace.Sink
	filling, spare batch
	played         chan error // not nil while the sink works on spare
}

// A batch is calls of the sink, in order.
type batch struct {
	calls []sinkCall
	words []uint32
}

// A sinkCall is other, or else the events of a process up to end in the batch's words.
type sinkCall struct {
	process trace.Process
	end     int
	other   func(trace.Sink)
}

// batchSize is about a millisecond's work, in words and calls.
const batchSize = 1 << 15

func (b *batch) play(sink trace.Sink) {
	calls, start := b.calls, 0
	b.calls, b.words = calls[:0], b.words[:0]
	for _, call := range calls {
		if call.other != nil {
			call.other(sink)
		} else {
			sink.Events(call.process, b.words[start:call.end])
			start = call.end
		}
	}
}

func (r *relay) events(p trace.Process, events []uint32) {
	r.filling.words = append(r.filling.words, events...)
	r.add(sinkCall{process: p, end: len(r.filling.words)})
}

func (r *relay) later(call func(trace.Sink)) { r.add(sinkCall{other: call}) }

func (r *relay) add(call sinkCall) {
	r.filling.calls = append(r.filling.calls, call)
	if len(r.filling.words)+len(r.filling.calls) < batchSize {
		return
	}
	r.catchUp()
	r.filling, r.spare = r.spare, r.filling
	played := make(chan error)
	r.played = played
	go func() {
		defer func() { played <- asError(recover()) }()
		r.spare.play(r.sink)
	}()
}

// wait returns once no other goroutine uses the sink, with the panic of the last one that did.
func (r *relay) wait() (err error) {
	if r.played != nil {
		err, r.played = <-r.played, nil
	}
	return err
}

func (r *relay) catchUp() {
	if err := r.wait(); err != nil {
		panic(err)
	}
}

// drain returns the sink, with nothing left for it to do.
func (r *relay) drain() trace.Sink {
	r.catchUp()
	r.filling.play(r.sink)
	return r.sink
}

// asError takes what recover has returned.
func asError(fault any) error {
	if fault == nil {
		return nil
	}
	return fmt.Errorf("%v\n%s", fault, debug.Stack())
}
