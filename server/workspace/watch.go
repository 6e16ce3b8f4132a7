package workspace

import (
	"os"
	"time"
)

// A watch tells whether some files or folders have changed, by looking when it
// is asked. That needs nothing of the file system, and so works on every kind.
// The zero watch sees no change.
type watch struct {
	stamps map[string]stamp
	dirty  bool
	rest   time.Time // no look is taken before it
}

// A stamp is zero for a file that is missing.
type stamp struct{ size, modified int64 }

// clockLag is how far the times of files may be behind the clock.
const clockLag = 20 * time.Millisecond

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// newWatch watches files whose reading began at the given time. One that has been written since may have been read too early.
func newWatch(paths []string, read time.Time) watch {
	w := watch{stamps: make(map[string]stamp, len(paths))}
	for _, path := range paths {
		if _, known := w.stamps[path]; !known {
			w.stamps[path] = stampOf(path)
			modified := time.Unix(0, w.stamps[path].modified)
			w.dirty = w.dirty || modified.After(read.Add(-clockLag)) && modified.Before(time.Now())
		}
	}
	return w
}

// changed spends at most a twentieth of the time in looking.
func (w *watch) changed() bool {
	began := time.Now()
	if w.dirty || began.Before(w.rest) {
		return w.dirty
	}
	for path, before := range w.stamps {
		w.dirty = stampOf(path) != before
		if w.dirty {
			break
		}
	}
	w.rest = began.Add(20 * time.Since(began))
	return w.dirty
}
