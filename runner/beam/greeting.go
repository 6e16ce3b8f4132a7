package beam

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"path/filepath"
	"slices"

	"erlflow/erlparse/etf"
	"erlflow/runner/beam/internal/message"
	"erlflow/runner/beam/stream"
)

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
	_ = v.send(etf.Tuple{atoms(l.wanted()), atoms(project), texts(s.roots()), firstTag, requirements()}) // if the VM is gone, the next read says so
	return true
}

// roots returns the paths by which a compiler may know the folder of the sources to adopt.
func (s *session) roots() []string {
	if s.Finder == nil {
		return nil
	}
	root := absolute(s.Finder.Root())
	target, _ := filepath.EvalSymlinks(root)
	return slices.Compact([]string{root, cmp.Or(target, root)})
}
