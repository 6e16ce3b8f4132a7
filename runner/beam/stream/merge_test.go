package stream

import (
	"encoding/binary"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"erlflow/cfa/model"
	"erlflow/erlparse/etf"
	"erlflow/runner/beam/instrument"
	"erlflow/runner/trace"
)

// The points of the one module. Each is a path of its own, with the code PageSize+point-1.
const (
	step = 1 + iota
	send
	take
	sequence
)

func testCode() *Code {
	plan := &trace.Plan{Points: []trace.Point{
		send:     {Payload: []trace.Selector{{Kind: model.Tag}}},
		take:     {Payload: []trace.Selector{{Kind: trace.OriginOf}}},
		sequence: {Payload: []trace.Selector{{Kind: model.Keys}, {Kind: model.Int}}},
	}}
	return &Code{
		Plan: plan, First: PageSize, Paths: []instrument.Path{{step}, {send}, {take}, {sequence}},
		Siblings: func() []*trace.Plan { return []*trace.Plan{plan} },
	}
}

func pathWord(point, value uint32) uint64 {
	return uint64(value)<<(codeBits+1) | uint64(PageSize+point-1)<<1
}

// A recorder keeps the events of each process, and notes what breaks the contract of a Sink.
type recorder struct {
	events     map[trace.Process][]uint32
	names      map[trace.Process]string
	sent       map[uint32]bool
	exited     map[trace.Process]bool
	early      int
	incomplete []string
}

func newRecorder() *recorder {
	return &recorder{
		events: map[trace.Process][]uint32{}, names: map[trace.Process]string{},
		sent: map[uint32]bool{}, exited: map[trace.Process]bool{},
	}
}

func (r *recorder) Events(p trace.Process, events []uint32) {
	for events = slices.Clone(events); len(events) > 0; { // half an event is out of range
		if events[0] < trace.Markers { // only a fuzzer sends those
			return
		}
		size := 2
		events[0] -= trace.Markers
		switch events[0] {
		case step:
			size = 1
		case send:
			r.sent[events[1]] = true
		case sequence:
			size = 3 + int(events[1])
		}
		if r.exited[p] || events[0] == take && !r.sent[events[1]] {
			r.early++
		}
		r.events[p], events = append(r.events[p], events[:size]...), events[size:]
	}
}

func (r *recorder) Describe(p trace.Process, _, name string)         { r.names[p] = name }
func (r *recorder) Exit(p trace.Process)                             { r.exited[p] = true }
func (r *recorder) Incomplete(reason string)                         { r.incomplete = append(r.incomplete, reason) }
func (*recorder) BeginTest(trace.TestID, trace.Test)                 {}
func (*recorder) Attribute(trace.Process, trace.TestID)              {}
func (*recorder) EndTest(trace.TestID, trace.Outcome, time.Duration) {}

// merge feeds the rounds of each VM through a Merge.
func merge(vms ...[]Round) *recorder {
	r := newRecorder()
	m := NewMerge(r, func(*trace.Plan) {})
	m.Add(testCode())
	channels := make([]chan Round, len(vms))
	for i := range vms {
		channels[i] = make(chan Round, 1)
		m.Join(&VM{Rounds: channels[i]})
	}
	for i, rounds := range vms {
		go func() {
			defer close(channels[i])
			for _, round := range rounds {
				channels[i] <- round
			}
		}()
	}
	m.Close()
	return r
}

func item(tag string, id int, rest ...etf.Term) etf.Term {
	return append(etf.Tuple{etf.Atom(tag), int64(id)}, rest...)
}

// A world is processes on two VMs that log words and send each other tags.
type world struct {
	now      Time
	unswept  [4]etf.Binary
	due      [4][]uint64 // the rest of a payload that is being written
	expected [4][]uint32
	tags     []uint32
	rounds   [2][]Round
}

func (w *world) write(p int, words ...uint64) {
	for _, word := range words {
		w.unswept[p] = binary.BigEndian.AppendUint64(w.unswept[p], word)
	}
}

func (w *world) act(t *rapid.T, p int) {
	if len(w.due[p]) > 0 {
		w.write(p, w.due[p][0])
		w.due[p] = w.due[p][1:]
		return
	}
	switch point := rapid.Uint32Range(step, sequence).Draw(t, "point"); {
	case point == send:
		tag := trace.FirstTag + uint32(w.now)
		w.tags, w.expected[p] = append(w.tags, tag), append(w.expected[p], send, tag)
		w.write(p, pathWord(send, tag))
	case point == take && len(w.tags) > 0:
		tag := rapid.SampledFrom(w.tags).Draw(t, "tag")
		w.expected[p] = append(w.expected[p], take, tag)
		w.write(p, uint64(w.now)<<1|1, pathWord(take, tag))
	case point == sequence:
		keys := rapid.SliceOfN(rapid.Uint32(), 0, 3).Draw(t, "keys")
		values := append(append([]uint32{uint32(len(keys))}, keys...), 0)
		w.expected[p] = append(append(w.expected[p], sequence), values...)
		w.write(p, pathWord(sequence, 0))
		for _, value := range values {
			w.due[p] = append(w.due[p], (uint64(value)+1)<<1)
		}
	default:
		w.expected[p] = append(w.expected[p], step)
		w.write(p, pathWord(step, 0))
	}
}

func (w *world) sweep(vm int) {
	round := Round{Time: w.now}
	for p := vm; p < len(w.unswept); p += len(w.rounds) {
		if len(w.rounds[vm]) == 0 {
			round.Items = append(round.Items, item("process", p), item("describe", p, nil, nil, nil, etf.Atom(rune('0'+p))))
		}
		if len(w.unswept[p]) > 0 {
			round.Items, w.unswept[p] = append(round.Items, item("words", p, w.unswept[p])), nil
		}
	}
	w.rounds[vm] = append(w.rounds[vm], round)
}

func TestEventsArriveWholeAndInCausalOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := new(world)
		for _, actor := range rapid.SliceOfN(rapid.IntRange(0, 5), 20, 200).Draw(t, "actors") {
			w.now++
			if actor < len(w.unswept) {
				w.act(t, actor)
			} else {
				w.sweep(actor - len(w.unswept))
			}
		}
		for p, words := range w.due {
			w.write(p, words...)
		}
		w.now++
		w.sweep(0)
		w.sweep(1)

		r := merge(w.rounds[:]...)
		assert.Zero(t, r.early)
		assert.Empty(t, r.incomplete)
		require.Len(t, r.exited, len(w.expected))
		for p, name := range r.names {
			assert.Equal(t, w.expected[name[0]-'0'], r.events[p])
		}
	})
}

func TestAFrozenVMDoesNotStopTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecorder()
		m := NewMerge(r, func(*trace.Plan) {})
		m.Add(testCode())
		frozen, busy := make(chan Round, 1), make(chan Round, 1)
		m.Join(&VM{Rounds: frozen})
		m.Join(&VM{Rounds: busy})
		words := item("words", 1, etf.Binary(binary.BigEndian.AppendUint64(nil, pathWord(step, 0))))
		busy <- Round{Time: 1, Items: etf.List{item("process", 1)}}
		for at := range Time(10) {
			busy <- Round{Time: 2 + at, Items: etf.List{words}}
		}
		synctest.Wait()
		assert.Len(t, r.events[1], 10)

		frozen <- Round{Time: 12, Items: etf.List{item("process", 1), words}}
		close(frozen)
		close(busy)
		m.Close()
		assert.Len(t, r.events[2], 1)
	})
}

func FuzzWords(f *testing.F) {
	for _, word := range []uint64{pathWord(step, 0), pathWord(sequence, 0), 1, 0} {
		f.Add(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, word), 4))
	}
	f.Fuzz(func(t *testing.T, words []byte) {
		words = words[:len(words)/wordSize*wordSize]
		r := merge([]Round{{Time: 1, Items: etf.List{item("process", 1), item("words", 1, etf.Binary(words))}}})
		assert.Len(t, r.exited, 1)
	})
}
