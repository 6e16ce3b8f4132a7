package beam

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"erlflow/erlparse/etf"
	"erlflow/runner/beam/stream"
)

// grace is how long a program has to end once it is told to.
const grace = 3 * time.Second

// haltOrder ends a VM of a run that is interrupted.
var haltOrder = etf.Tuple{etf.Atom("halt"), 128 + int(syscall.SIGINT)}

// A session is one run: a command, and the VMs that it starts.
type session struct {
	Config
	ctx       context.Context
	cancel    func() // ends the compilers
	dir       string // private and temporary
	cache     cache
	listener  net.Listener
	merge     *stream.Merge
	codes     codeSpace
	discovery *discovery
	job       func(*compiler) etf.Term // for a VM of our own

	serving  sync.WaitGroup
	mutex    sync.Mutex
	vms      map[*vm]bool // those that are connected
	joined   uint32
	order    etf.Term // what every VM is told once the run is over
	loaders  map[installation]*loader
	warned   map[string]bool
	cutShort bool // some VM has ended in the middle of its tests
	loaded   bool // some VM has loaded a measured module
}

func newSession(ctx context.Context, config Config) (*session, error) {
	s := &session{
		Config: config, discovery: newDiscovery(config), vms: map[*vm]bool{}, loaders: map[installation]*loader{}, warned: map[string]bool{},
	}
	var err error
	if s.cache, err = openCache(absolute(filepath.Join(config.Cache, "beam"))); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "erlflow"); err != nil {
		return nil, err
	}
	s.dir = absolute(s.dir)
	if s.listener, err = net.Listen("unix", filepath.Join(s.dir, "s")); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a socket (is $TMPDIR too long?): %w", err), os.RemoveAll(s.dir))
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.merge = stream.NewMerge(config.Sink, config.AddPlan)
	return s, nil
}

func (s *session) close() {
	s.cancel()
	_ = s.listener.Close()
	s.serving.Wait()
	s.merge.Close()
	_ = os.RemoveAll(s.dir)
}

// warn passes each message on once.
func (s *session) warn(message string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.Warn != nil && !s.warned[message] && s.ctx.Err() == nil {
		s.warned[message] = true
		s.Warn(message)
	}
}

// incomplete says now, and to later reports, why coverage is missing.
func (s *session) incomplete(message string) {
	s.warn(message)
	if s.ctx.Err() == nil {
		s.merge.Incomplete(message)
	}
}

func (s *session) unmeasured(module string, why error) {
	s.incomplete(fmt.Sprintf("%s is not measured: %v", module, why))
}

// run runs a command, and returns its status once all its VMs have left.
func (s *session) run(argv []string) (status int, err error) {
	env, err := bootEnv(s.dir)
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(s.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Dir, s.Stdin, s.Stdout, s.Stderr
	cmd.Env = append(append(cmd.Environ(), env...), "ERLFLOW_SOCKET="+s.listener.Addr().String(), "ERLFLOW_PHASE=")
	cmd.WaitDelay, cmd.Cancel = 2*grace, func() error {
		s.merge.Incomplete("the run was interrupted")
		s.dismiss(haltOrder)
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", argv[0], err)
	}
	s.serving.Go(s.accept)
	_ = cmd.Wait() // the state says it all
	s.dismiss(etf.Atom("detach"))
	s.discovery.examineAgain()

	status = cmd.ProcessState.ExitCode()
	if status < 0 {
		signal := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
		s.warn(fmt.Sprintf("%s was ended by a signal: %v", argv[0], signal))
		status = 128 + int(signal)
	}
	s.mutex.Lock()
	idle := !s.loaded && s.job == nil
	if status == 0 && s.cutShort {
		status = 1
	}
	s.mutex.Unlock()
	if idle {
		s.warn(argv[0] + " loaded none of the measured modules")
	}
	return status, nil
}

func (s *session) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.serving.Go(func() { s.serve(conn) })
	}
}

// dismiss gives every VM its last order, and waits until they have left.
func (s *session) dismiss(order etf.Term) {
	var leaving sync.WaitGroup
	s.mutex.Lock()
	if s.order == nil {
		s.order = order
	}
	for v := range s.vms {
		leaving.Go(func() { v.dismiss(order) })
	}
	s.mutex.Unlock()
	leaving.Wait()
}
