package layout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/goccy/go-graphviz"

	"erlflow/flowgraph/draw/layout/dormant"
)

const (
	// deadline is the time that one layout may take.
	deadline = 20 * time.Second
	// kept is how many placements an Engine remembers.
	kept = 256
)

// ErrTooTangled reports a layout that passed the Deadline.
var ErrTooTangled = errors.New("the graph is too tangled to lay out in time")

// An Engine runs layouts, one for each core at most, and remembers the latest.
type Engine struct {
	dir   string
	slots chan struct{}

	mu     sync.Mutex
	placed map[[sha256.Size]byte]*Placement
	order  [][sha256.Size]byte
}

// NewEngine returns an engine that keeps Graphviz's machine code below the
// given folder. If it cannot, each layout takes about a second longer.
func NewEngine(cacheDir string) *Engine {
	return &Engine{
		dir:    filepath.Join(cacheDir, "layout"),
		slots:  make(chan struct{}, runtime.GOMAXPROCS(0)),
		placed: map[[sha256.Size]byte]*Placement{},
	}
}

// LayOut lays out a graph. The result is shared, and must not be changed.
func (e *Engine) LayOut(ctx context.Context, g *Graph) (*Placement, error) {
	dot := g.dot()
	key := sha256.Sum256(dot)
	e.mu.Lock()
	p := e.placed[key]
	e.mu.Unlock()
	if p != nil {
		return p, nil
	}

	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, ErrTooTangled)
	defer cancel()
	output, err := e.run(ctx, dot)
	if err != nil && ctx.Err() == nil {
		// The library panics on a damaged cache.
		os.RemoveAll(e.dir)
		output, err = e.run(ctx, dot)
	}
	if err != nil {
		return nil, err
	}
	if p, err = g.read(output); err != nil {
		return nil, err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	e.placed[key] = p
	e.order = append(e.order, key)
	if len(e.order) > kept {
		delete(e.placed, e.order[0])
		e.order = e.order[1:]
	}
	return p, nil
}

func (e *Engine) run(ctx context.Context, dot []byte) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	_ = os.MkdirAll(e.dir, 0o700) // the library does without a cache
	var complaint bytes.Buffer
	child := exec.CommandContext(ctx, self)
	child.Env = []string{dormant.Wake + "=1", "TMPDIR=" + e.dir, "GOGC=off", "GOMEMLIMIT=512MiB"}
	child.Stdin = bytes.NewReader(dot)
	child.Stderr = &complaint
	output, err := child.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		line, _, _ := bytes.Cut(complaint.Bytes(), []byte("\n"))
		return nil, fmt.Errorf("the layout failed (%w): %s", err, line)
	}
	return output, nil
}

// A layout process does its work here, and never reaches main.
func init() {
	if os.Getenv(dormant.Wake) == "" {
		return
	}
	if err := render(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func render(in io.Reader, out io.Writer) error {
	dot, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	graph, err := graphviz.ParseBytes(dot)
	if err != nil {
		return err
	}
	ctx := context.Background()
	g, err := graphviz.NewWithPlugins(ctx)
	if err != nil {
		return err
	}
	return g.Render(ctx, graph, "json0", out)
}
