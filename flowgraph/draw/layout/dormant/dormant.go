// Package dormant keeps go-graphviz from starting, except in a layout process.
//
// The library compiles Graphviz from WebAssembly in an init function. That
// would cost every command tens of milliseconds, and it panics before main if
// its cache in the temporary folder is damaged or another user's. It has no
// switch, so this package marks the library's initialization as already done.
//
// Go initializes packages in the order of their paths, as far as imports allow,
// and that puts this one first. A test in package layout pins the effect.
package dormant

import (
	"os"
	_ "unsafe" // for go:linkname
)

// Wake names the environment variable that makes a process a layout process.
const Wake = "ERLFLOW_LAYOUT_PROCESS"

// An initTask is the start of the runtime's record of a package's initialization.
type initTask struct{ state uint32 }

const done = 2

//go:linkname wasm github.com/goccy/go-graphviz/internal/wasm..inittask
var wasm initTask

//go:linkname cgraph github.com/goccy/go-graphviz/cgraph..inittask
var cgraph initTask

//go:linkname gvc github.com/goccy/go-graphviz/gvc..inittask
var gvc initTask

func init() {
	if os.Getenv(Wake) == "" {
		wasm.state = done
		cgraph.state = done
		gvc.state = done
	}
}
