package beam

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"erlflow/erlparse/etf"
	"erlflow/internal/cachefile"
	"erlflow/runner/beam/internal/message"
)

// A compiler compiles for the VMs of one installation. It starts a VM of its
// own for that, but only when the cache lacks something.
type compiler struct {
	installation
	cache cache
	dir   string // private and temporary
	shim  func() (shim, error)
	slots chan struct{} // one for each job that is running
	start func() error
	slow  func()       // called once the jobs have taken more than patience
	spent atomic.Int64 // on jobs, as a time.Duration

	wire    wire
	mutex   sync.Mutex
	lastJob int64
	waiting map[int64]chan message.Fields
	ended   chan struct{}
	log     bytes.Buffer // what the VM has printed; read it once it has ended
}

func newCompiler(ctx context.Context, in installation, c cache, dir string, slow func()) *compiler {
	comp := &compiler{
		installation: in, cache: c, dir: dir, slots: make(chan struct{}, runtime.GOMAXPROCS(0)),
		waiting: map[int64]chan message.Fields{}, ended: make(chan struct{}),
	}
	comp.slow = sync.OnceFunc(func() {
		if slow != nil {
			slow()
		}
	})
	comp.shim = sync.OnceValues(func() (shim, error) { return comp.loadShim(ctx) })
	comp.start = sync.OnceValue(func() error { return comp.launch(ctx) })
	return comp
}

// key returns the name in the cache of what depends on the given parts.
func (c *compiler) key(parts ...[]byte) string {
	return digest(append(parts, []byte(shimHash()), []byte(c.version), []byte(c.erl))...)
}

// forms compiles forms with the options of the beam from which they derive.
func (c *compiler) forms(forms etf.List, original []byte) ([]byte, error) {
	job := etf.Encode(etf.Tuple{etf.Atom("forms"), forms, etf.Binary(original)})
	key := c.key(job)
	if beam := c.cache.get(key); beam != nil {
		return beam, nil
	}
	beam, err := c.do(job)
	if err == nil {
		_ = c.cache.put(key, beam) // a full disk costs only time
	}
	return beam, err
}

// do returns the beam that a job of erlflow_compiler makes.
func (c *compiler) do(job []byte) ([]byte, error) {
	if err := c.start(); err != nil {
		return nil, err
	}
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	defer c.clock()()
	result := make(chan message.Fields, 1)
	c.mutex.Lock()
	c.lastJob++
	id := c.lastJob
	c.waiting[id] = result
	c.mutex.Unlock()

	_ = c.wire.send(etf.Tuple{id, etf.Binary(job)}) // it fails only if the VM has ended
	select {
	case r := <-result:
		if r.Atom(0) != "ok" {
			return nil, errors.New(string(r.Bytes(1)))
		}
		return r.Bytes(1), nil
	case <-c.ended:
		return nil, fmt.Errorf("the compiler's VM has ended: %s", bytes.TrimSpace(c.log.Bytes()))
	}
}

// patience is how long the jobs may take, added up, without a word to the user.
const patience = 5 * time.Second

// clock times a job, until the function that it returns is called.
func (c *compiler) clock() (stop func()) {
	began, alarm := time.Now(), time.AfterFunc(patience-time.Duration(c.spent.Load()), c.slow)
	return func() {
		alarm.Stop()
		c.spent.Add(int64(time.Since(began)))
	}
}

// launch starts the VM, which runs until ctx ends.
func (c *compiler) launch(ctx context.Context) error {
	code, err := c.shim()
	if err != nil {
		return err
	}
	if err := cachefile.Replace(filepath.Join(c.dir, compilerModule+".beam"), code.beam(compilerModule)); err != nil {
		return err
	}
	theirInput, jobs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirInput.Close()
	results, theirOutput, err := os.Pipe()
	if err != nil {
		return errors.Join(err, jobs.Close())
	}
	defer theirOutput.Close()

	cmd := c.command(ctx, "-pa", c.dir, "-s", compilerModule, "main")
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = []*os.File{theirInput, theirOutput}, &c.log, &c.log
	if err := cmd.Start(); err != nil {
		return errors.Join(err, jobs.Close(), results.Close())
	}
	c.wire.in = bufio.NewReader(results)
	c.wire.out = jobs
	go func() {
		c.collect()
		_, _, _ = jobs.Close(), results.Close(), cmd.Wait()
		close(c.ended)
	}()
	return nil
}

// collect hands each result to its job, until the VM ends.
func (c *compiler) collect() {
	for {
		result, err := c.wire.receive()
		if err != nil {
			return
		}
		c.mutex.Lock()
		c.waiting[result.Int(0)] <- result.Tuple(1)
		delete(c.waiting, result.Int(0))
		c.mutex.Unlock()
	}
}
