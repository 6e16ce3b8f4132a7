package preprocess

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
)

// A Loader reads sources and caches scanned headers. It is safe for concurrent use.
type Loader struct {
	files     map[string]string
	disk      bool     // the disk and the environment lie behind the files
	fallbacks sync.Map // from a name to its *file
	headers   sync.Map // from a path to its func() (*file, error)
	variables sync.Map // the names that the environment was asked for
}

// DiskLoader returns a loader that reads the disk and the environment. The
// buffers, by clean path, take the place of the files on disk.
func DiskLoader(buffers map[string]string) *Loader { return &Loader{files: buffers, disk: true} }

// MemoryLoader returns a loader that knows the given files, by clean path, and nothing else.
func MemoryLoader(files map[string]string) *Loader { return &Loader{files: files} }

// WithFallback supplies the text of a header for when the search finds none.
// The name is as an include writes it: "eunit/include/eunit.hrl". It returns l.
func (l *Loader) WithFallback(name, text string) *Loader {
	l.fallbacks.Store(name, newFile(name, text))
	return l
}

// Consulted returns, sorted, the paths at which headers were looked for,
// found or not, and the environment variables that were read. Beside
// the modules' own texts and options, parsing has depended on nothing else.
func (l *Loader) Consulted() (headers, variables []string) {
	return sortedKeys(&l.headers), sortedKeys(&l.variables)
}

func sortedKeys(m *sync.Map) (keys []string) {
	for key := range m.Range {
		keys = append(keys, key.(string))
	}
	slices.Sort(keys)
	return keys
}

func (l *Loader) getenv(name string) (string, bool) {
	if !l.disk {
		return "", false
	}
	l.variables.Store(name, nil)
	return os.LookupEnv(name)
}

func (l *Loader) read(path string) (string, error) {
	text, ok := l.files[filepath.Clean(path)]
	switch {
	case ok && len(text) > source.MaxFileSize:
		return "", source.ErrTooLarge
	case ok:
		return text, nil
	case l.disk:
		return source.ReadFile(path)
	}
	return "", fs.ErrNotExist
}

// header returns the file at path, which it reads only once.
func (l *Loader) header(path string) (*file, error) {
	load, ok := l.headers.Load(path)
	if !ok {
		load, _ = l.headers.LoadOrStore(path, sync.OnceValues(func() (*file, error) {
			text, err := l.read(path)
			if err != nil {
				return nil, err
			}
			return newFile(filepath.Clean(path), text), nil
		}))
	}
	return load.(func() (*file, error))()
}

// A file is a decoded source, with its forms in each dialect that it was included in.
type file struct {
	source.File
	invalid int // as source.Decode returns it

	mutex   sync.Mutex
	scanned map[scan.Dialect][]scannedForm
}

// A scannedForm is a form of a header. The positions of its tokens are offsets.
type scannedForm struct {
	tokens []scan.Token
	macro  *macro // what it defines, if it is a well-formed -define
}

func newFile(path, data string) *file {
	text, invalid := source.Decode(data)
	return &file{File: source.File{Path: path, Text: text}, invalid: invalid}
}

func (f *file) forms(dialect scan.Dialect) []scannedForm {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if forms, ok := f.scanned[dialect]; ok {
		return forms
	}
	var forms []scannedForm
	scanner := scan.Scanner{Dialect: dialect, Text: f.Text}
	for tokens := scanner.Form(nil); len(tokens) > 0; tokens = scanner.Form(tokens[:0]) {
		form := scannedForm{tokens: append([]scan.Token(nil), tokens...)}
		if directive(tokens) == "define" && illegal(tokens) == nil {
			form.macro, _ = parseDefine(form.tokens)
		}
		forms = append(forms, form)
	}
	if f.scanned == nil {
		f.scanned = map[scan.Dialect][]scannedForm{}
	}
	f.scanned[dialect] = forms
	return forms
}
