package preprocess

// A Loader reads sources and caches scanned headers. It is safe for concurrent use.
type Loader struct{}

// DiskLoader returns a loader that reads the disk and the environment.
func DiskLoader(buffers map[string]string) *Loader { return &Loader{} }

// MemoryLoader returns a loader that knows the given files and nothing else.
func MemoryLoader(files map[string]string) *Loader { return &Loader{} }

// WithFallback supplies the text of a header for when the search finds none.
// The name is as an include writes it: "eunit/include/eunit.hrl". It returns l.
func (l *Loader) WithFallback(name, text string) *Loader { return l }

// Forget drops the cached headers.
func (l *Loader) Forget() {}
