package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapSlack is how much the heap may always grow between collections.
	heapSlack = 64 << 20
	// largeHeap is the size up to which the heap may double between collections.
	largeHeap = 160 << 20
	// leastHeap is the size that Go's collector assumes for a smaller heap.
	leastHeap = 4 << 20
)

// tuneCollector suits the collector to batch work. Parsing makes garbage fast
// while little stays live, which by default means a collection every few
// megabytes. A large heap is mostly flow graphs, which have few pointers and
// are cheap to mark, so it grows by only a third.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

// retune sets the next collection's goal, and arranges to run again after it.
func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := max(live[0].Value.Uint64(), leastHeap)
	debug.SetGCPercent(int(100 * max(heapSlack, min(size, largeHeap), size/3) / size))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
