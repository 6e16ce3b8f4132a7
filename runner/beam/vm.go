package beam

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"erlflow/erlparse"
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
}

// serve talks to a VM until it leaves.
func (s *session) serve(conn net.Conn) {
	defer conn.Close()
	v := &vm{wire: wire{in: bufio.NewReader(conn), out: conn}, conn: conn, left: make(chan struct{})}
	v.codePath.Store(new([]string))
	defer close(v.left)
	unwatch := context.AfterFunc(s.ctx, v.hurry)
	hello, err := v.receive()
	if unwatch(); err != nil {
		return
	}
	in := installation{release: int(hello.Int(1)), version: hello.Text(2), root: hello.Text(3)}
	if in.release < erlparse.OldestRelease {
		s.warn(fmt.Sprintf("a VM of OTP %d is not measured: erlflow needs OTP %d or later", in.release, erlparse.OldestRelease))
		return
	}
	rounds := make(chan stream.Round, bytesAhead/smallestRound)
	source := &stream.VM{Joined: stream.Time(hello.Int(4)), Rounds: rounds}
	defer close(rounds)
	l := s.admit(v, in, source)
	if l == nil {
		return
	}
	defer func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.vms, v)
		s.loaded = s.loaded || v.measures.Load()
	}()
	if !s.listen(v, l, rounds) && v.measures.Load() {
		source.Lost = "an Erlang VM ended before it had sent its last events: it crashed or was killed"
	}
}

// admit welcomes a VM and returns its loader, or nil if the run is over.
func (s *session) admit(v *vm, in installation, source *stream.VM) *loader {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.order != nil {
		return nil
	}
	if s.loaders[in] == nil {
		s.loaders[in] = newLoader(s, newCompiler(s.ctx, in, s.cache, s.shim, s.Compiling))
	}
	s.vms[v] = true
	s.merge.Join(source)
	// Reversing the bits spreads any number of VMs evenly over the tags.
	firstTag := int64(bits.Reverse32(s.joined))
	s.joined++
	_ = v.send(etf.Tuple{atoms(s.loaders[in].wanted()), firstTag}) // if the VM is gone, the next read says so
	return s.loaders[in]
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
		case "goodbye":
			return true
		}
	}
}

func (s *session) answer(v *vm, l *loader, question message.Fields) etf.Term {
	switch question.Atom(0) {
	case "loaded":
		for i := range question.List(1) {
			if name := message.Fields(question.List(1)).Atom(i); l.measured[name] {
				s.unmeasured(name, errors.New("the VM loaded it as it booted"))
			}
		}
	case "prepare":
		folders := make([]string, len(question.List(1)))
		for i := range folders {
			folders[i] = message.Fields(question.List(1)).Text(i)
		}
		v.codePath.Store(&folders)
		l.prepare(folders)
	case "announce":
		if versions := l.scan(*v.codePath.Load()); len(versions) > 0 {
			s.merge.Announce(versions[0].announce())
		}
	case "load":
		return l.load(v, question.Atom(1), question.Bytes(2))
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
