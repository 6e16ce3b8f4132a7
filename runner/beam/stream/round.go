package stream

import (
	"time"

	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
	"erlflow/runner/beam/internal/message"
	"erlflow/runner/trace"
)

// A Time is a reading of the clock that the VMs share.
type Time int64

// A Round is what a VM has logged since its last round.
type Round struct {
	Time  Time
	Items etf.List // tuples that erlflow_logs and erlflow_collector make: see [sequencer.item]
	Taken func()   // if set, it is called when the round has left its channel
}

// Size estimates the bytes that a round takes.
func (r Round) Size() (size int64) {
	const perItem = 256
	for _, item := range r.Items {
		size += perItem + int64(len(message.Of(item).Bytes(2)))
	}
	return size
}

// A VM is a source of rounds.
type VM struct {
	Joined Time
	// Rounds is buffered, and is closed when the VM has ended.
	Rounds <-chan Round
	// Lost says, once Rounds is closed, why the last events are missing. It is "" if they are not.
	Lost string

	reached   Time
	frozen    bool
	processes map[int64]*process
	tests     map[int64]*test
}

// round takes in a round. All in it happened after the round before, so that is the time that it gets.
func (s *sequencer) round(vm *VM, r Round) {
	if r.Taken != nil {
		r.Taken()
	}
	for _, item := range r.Items {
		if f := message.Of(item); vm.understands(f) {
			s.item(vm, f)
		} else {
			s.sink.Incomplete("a VM sent events that cannot be read")
		}
	}
	vm.reached = r.Time
}

// understands reports whether an item is whole, and about something that has begun.
// The tested program shares the shim's VM, and can upset it.
func (vm *VM) understands(f message.Fields) bool {
	switch f.Atom(0) {
	case "process", "begin_test":
		return true
	case "end_test":
		return vm.tests[f.Int(1)] != nil
	}
	return vm.processes[f.Int(1)] != nil && (f.Atom(0) != "words" || len(f.Bytes(2))%wordSize == 0)
}

func (s *sequencer) item(vm *VM, f message.Fields) {
	id, at := f.Int(1), vm.reached
	p := vm.processes[id]
	switch f.Atom(0) {
	case "process":
		s.lastProcess++
		vm.processes[id] = &process{id: s.lastProcess, owner: vm.tests[f.Int(2)], runner: f.Atom(3) == "true"}
	case "describe":
		initial := flowgraph.MFA{Module: f.Atom(2), Name: f.Atom(3), Arity: int(f.Int(4))}
		s.sink.Describe(p.id, initial.String(), f.Atom(5))
	case "words":
		s.enqueue(p, at, f.Bytes(2))
	case "own":
		t := vm.tests[f.Int(2)]
		s.schedule(at, func() { p.owner, p.runner = t, true })
	case "exit":
		delete(vm.processes, id)
		s.exit(p)
	case "begin_test":
		about := f.Tuple(2)
		t := s.newTest(trace.Test{Framework: about.Atom(0), Module: about.Atom(1), Function: about.Text(2), Detail: about.Text(3)})
		vm.tests[id] = t
		s.schedule(at, func() { s.begin(t) })
	case "end_test":
		t := vm.tests[id]
		t.reported = true
		s.schedule(at, func() { s.end(t, trace.Outcome(f.Atom(2)), time.Duration(f.Int(3))*time.Microsecond) })
	}
}

// leave ends the processes and the tests of a VM that has ended.
func (s *sequencer) leave(vm *VM) {
	for _, p := range vm.processes {
		s.exit(p)
	}
	for _, t := range vm.tests {
		if !t.reported {
			s.schedule(vm.reached+1, func() { s.end(t, trace.Failed, 0) })
		}
	}
	if vm.Lost != "" {
		s.sink.Incomplete(vm.Lost)
	}
}
