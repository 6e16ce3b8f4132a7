package beam

import (
	"bufio"
	"context"
	"fmt"
	"math/bits"
	"net"
	"path/filepath"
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

	testing       bool // a run of tests is under way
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
	if s.listen(v, l, rounds) {
		return
	}
	if v.testing {
		s.cutTestsShort(v, nil)
	}
	if v.measures.Load() {
		source.Lost = "an Erlang VM ended before it had sent its last events: it crashed or was killed"
	}
}

// greet gives a VM the shim, and returns its loader with the shim's first message. There is no loader for a VM that has gone.
func (s *session) greet(v *vm) (*loader, message.Fields, error) {
	unwatch := context.AfterFunc(s.ctx, v.hurry)
	defer unwatch()
	hello, _ := v.receive()
	if hello.Atom(0) != "hello" {
		return nil, nil, startFailure(hello)
	}
	in, err := installationFor(hello)
	if err != nil {
		return nil, nil, err
	}
	l := s.loaderFor(in)
	code, err := l.shim()
	if s.ctx.Err() != nil { // until its kernel runs, a VM ignores SIGTERM
		return nil, nil, v.send(haltOrder)
	}
	if err != nil {
		return nil, nil, err
	}
	_ = v.send(code.forVM(s.job != nil)) // if the VM is gone, the next read says so
	joined, _ := v.receive()
	if joined.Atom(0) != "joined" {
		return nil, nil, startFailure(joined)
	}
	return l, joined, nil
}

// startFailure returns the error in a message of boot.eval's, if it has one.
func startFailure(m message.Fields) error {
	if m.Atom(0) != "failed" {
		return nil
	}
	return fmt.Errorf("erlflow cannot start in it: %s", m.Text(1))
}

func (s *session) loaderFor(in installation) *loader {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.loaders[in] == nil {
		dir := filepath.Join(s.dir, fmt.Sprint("compiler", len(s.loaders)))
		s.loaders[in] = newLoader(s, newCompiler(s.ctx, in, s.cache, dir, s.Compiling))
	}
	return s.loaders[in]
}

// admit welcomes a VM, unless the run is over.
func (s *session) admit(v *vm, l *loader, source *stream.VM) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.order != nil {
		return false
	}
	s.vms[v] = true
	s.merge.Join(source)
	// Reversing the bits spreads any number of VMs evenly over the tags.
	firstTag := int64(bits.Reverse32(s.joined))
	s.joined++
	project := slices.Concat(s.Modules, s.Others)
	_ = v.send(etf.Tuple{atoms(l.wanted()), atoms(project), firstTag, requirements()}) // if the VM is gone, the next read says so
	return true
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
			s.serving.Go(func() { _ = v.send(etf.Tuple{etf.Atom("answer"), m.Int(1), s.answer(v, l, m.Tuple(2))}) })
		case "testing":
			v.testing = m.Atom(1) == "true"
		case "cut_short":
			v.testing = false
			s.cutTestsShort(v, m.List(1))
		case "failed":
			s.incomplete(fmt.Sprintf("a VM is not measured: %v", startFailure(m)))
		case "goodbye":
			return true
		}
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
	case "loaded":
		for i := range question.List(1) {
			l.loadedEarly(message.Fields(question.List(1)).Atom(i))
		}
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
