// Package cfa computes the call, throw and message edges of a program.
package cfa

import (
	"context"
	"errors"
	"iter"

	"erlflow/flowgraph"
)

// Edges are the computed edges of a program. They are safe for concurrent use.
// Only measured nodes have edges.
type Edges struct {
	Program *flowgraph.Program
}

// A Cache keeps what Solve learns of each module on its own, so that solving again after an
// edit reads only the modules that are new. The zero Cache is ready, and safe for concurrent use.
type Cache struct{}

// Solve computes the edges of a program. It fails only if ctx is cancelled.
func Solve(ctx context.Context, program *flowgraph.Program) (*Edges, error) {
	return new(Cache).Solve(ctx, program)
}

// Solve is like the function Solve. The cache then holds just this program's modules.
func (c *Cache) Solve(context.Context, *flowgraph.Program) (*Edges, error) {
	return nil, errors.ErrUnsupported
}

// From yields the firm edges that leave a node, ordered by target.
func (e *Edges) From(from Node) iter.Seq[Edge] { return nil }

// To yields the firm edges that reach a node, ordered by source.
func (e *Edges) To(to Node) iter.Seq[Edge] { return nil }

// All yields the firm edges, ordered by source and then by target.
func (e *Edges) All() iter.Seq[Edge] { return nil }

// LooseFrom yields the loose edges that leave a node, computed as they are asked for.
func (e *Edges) LooseFrom(from Node) iter.Seq[Edge] { return nil }

// LooseTo yields the loose edges that reach a node, computed as they are asked for.
func (e *Edges) LooseTo(to Node) iter.Seq[Edge] { return nil }

// Firm reports whether a firm edge joins two nodes.
func (e *Edges) Firm(from, to Node) bool { return false }

// Open reports whether a node may also reach something to which it has no firm edge.
func (e *Edges) Open(from Node) bool { return e.Why(from) != 0 }

// Why returns the reasons for which a node is open.
func (e *Edges) Why(from Node) Openness { return 0 }

// Entered reports whether code outside the scope may call a function.
func (e *Edges) Entered(f Func) bool { return false }
