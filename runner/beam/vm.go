package beam

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"erlflow/erlparse/etf"
	"erlflow/runner/beam/internal/message"
	"erlflow/runner/beam/stream"
)

// The rounds of a VM that wait for the Sink are limited by their bytes, and not
// to a few: each test ends two, and its timeout runs while they cannot be sent.
const (
	bytesAhead    = 32 << 20
	smallestRound = 2 << 10 // what any round counts as
)

// A vm is our end of the connection with one VM.
type vm struct {
	wire
	conn      net.Conn
	left      chan struct{}
	dismissed atomic.Bool
	measures  atomic.Bool // it has loaded a measured module
	codePath  atomic.Pointer[[]string]

	endTests      func(time.Time) // set while a run of tests is under way
	startedByTest bool
}

// serve talks to a VM until it leaves.
func (s *session) serve(conn net.Conn) {
	defer conn.Close()
	v := &vm{wire: wire{in: bufio.NewReader(conn), out: conn}, conn: conn, left: make(chan struct{})}
	v.codePath.Store(new([]string))
	defer close(v.left)
	l, joined, err := s.greet(v)
	if err != nil {
		s.incomplete(fmt.Sprintf("a VM is not measured: %v", err))
	}
	if l == nil {
		return
	}
	v.startedByTest = joined.Atom(2) == "true"
	rounds := make(chan stream.Round, bytesAhead/smallestRound)
	source := &stream.VM{Joined: stream.Time(joined.Int(1)), Rounds: rounds}
	defer close(rounds)
	if !s.admit(v, l, source) {
		return
	}
	defer func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.vms, v)
		s.loaded = s.loaded || v.measures.Load()
	}()
	defer func() { s.noteTesting(v, false, time.Now()) }()
	if s.listen(v, l, rounds) {
		return
	}
	if v.endTests != nil {
		s.cutTestsShort(v, nil)
	}
	if v.measures.Load() {
		source.Lost = "an Erlang VM ended before it had sent its last events: it crashed or was killed"
	}
}

// listen takes a VM's messages, and reports whether the last was its goodbye.
func (s *session) listen(v *vm, l *loader, rounds chan<- stream.Round) bool {
	room := semaphore.NewWeighted(bytesAhead)
	for {
		if v.dismissed.Load() {
			v.hurry()
		}
		m, err := v.receive()
		if err != nil {
			return false
		}
		switch m.Atom(0) {
		case "round":
			round := stream.Round{Time: stream.Time(m.Int(1)), Items: m.List(2)}
			size := min(max(round.Size(), smallestRound), bytesAhead)
			_ = room.Acquire(context.Background(), size) // an interrupted run keeps its events too
			round.Taken = func() { room.Release(size) }
			rounds <- round
		case "ask":
			s.serving.Go(func() {
				answer := s.answer(v, l, m.Tuple(2))
				_ = v.send(etf.Tuple{etf.Atom("answer"), m.Int(1), answer, atoms(withCopies(s.discovery.found()))})
			})
		case "loaded":
			for i := range m.List(1) {
				l.loadedEarly(message.Fields(m.List(1)).Atom(i))
			}
		case "testing":
			s.noteTesting(v, m.Atom(1) == "true", time.UnixMicro(m.Int(2)))
		case "cut_short":
			s.noteTesting(v, false, time.Now())
			s.cutTestsShort(v, m.List(1))
		case "failed":
			s.incomplete(fmt.Sprintf("a VM is not measured: %v", startFailure(m)))
		case "goodbye":
			return true
		}
	}
}

func (s *session) noteTesting(v *vm, testing bool, at time.Time) {
	if v.endTests != nil {
		v.endTests(at)
		v.endTests = nil
	}
	if testing {
		v.endTests = s.discovery.beginTests(at)
	}
}

// cutTestsShort fails the run, since a VM ends before its tests have. The tests of a VM that another test has started are for that test to judge.
func (s *session) cutTestsShort(v *vm, running etf.List) {
	if v.startedByTest {
		return
	}
	when := "in the middle of its tests"
	if len(running) > 0 {
		test := message.Of(running[0])
		when = "during the test " + strings.TrimPrefix(test.Atom(1)+":"+test.Text(2), ":")
	}
	s.incomplete("an Erlang VM was halted or stopped " + when)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cutShort = true
}

func (s *session) answer(v *vm, l *loader, question message.Fields) etf.Term {
	switch question.Atom(0) {
	case "examine":
		name, beam := question.Atom(1), question.Bytes(2)
		s.discovery.examineLoaded(name, beam, func() []string { return l.foldersAround(name, beam) })
	case "prepare":
		folders := slices.DeleteFunc(question.Texts(1), func(folder string) bool { return strings.HasPrefix(folder, l.root()+"/lib/") })
		v.codePath.Store(&folders)
		l.prepare(folders)
	case "announce":
		if versions := l.scan(*v.codePath.Load()); len(versions) > 0 {
			s.merge.Announce(versions[0].announce())
		}
	case "load":
		return l.load(v, question.Atom(1), question.Bytes(2))
	case "lacks":
		l.lacks(question.Text(1), "its VMs are not measured")
	case "warn":
		s.warn(question.Text(1))
	case "lost":
		s.merge.Incomplete(question.Text(1))
	case "job":
		return s.job(l.compiler)
	}
	return etf.Atom("ok")
}

// dismiss gives the VM its last order, and waits until it has left or fallen silent.
func (v *vm) dismiss(order etf.Term) {
	v.dismissed.Store(true)
	v.hurry()
	_ = v.send(order)
	<-v.left
}

func (v *vm) hurry() { _ = v.conn.SetReadDeadline(time.Now().Add(grace)) }
