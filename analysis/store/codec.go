package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"erlflow/internal/distinct"
)

const (
	magic = "erlflow coverage "
	// formatVersion is the version of the format that Encode writes. Decode reads every version up to it.
	formatVersion = 1
	// MaxSize is the most that a file may hold once it is decompressed, in bytes.
	MaxSize = 2 << 30
)

// The reasons why Decode fails.
var (
	ErrNotCoverage = errors.New("not a file of erlflow's coverage")
	ErrDamaged     = errors.New("the coverage in it is damaged")
	ErrTooNew      = errors.New("a later release of erlflow wrote it")
)

// Encode writes d. Equal data gives equal bytes, in whatever order it was gathered.
//
// After the JSON comes, for each layer:
//
//	layer     = tree... count criterion...     one tree for each module
//	criterion = name count tally...            sorted by name
//	tally     = shared key hits count test...  sorted by key; each test as its distance from the last
//
// Numbers are unsigned varints. A tree, a name and a key each follow their length.
// A key lacks the bytes that it shares with the start of the one before.
func (d *Data) Encode(w io.Writer) error {
	sorted := Data{Tests: slices.Clone(d.Tests), Layers: d.Layers}
	slices.SortFunc(sorted.Tests, func(a, b Test) int { return CompareTests(a.TestID, b.TestID) })
	index := make([]uint32, len(d.Tests))
	for i, test := range d.Tests {
		index[i] = sorted.AddTest(test)
	}
	if _, err := fmt.Fprintf(w, "%s%d\n", magic, formatVersion); err != nil {
		return err
	}
	frame, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	e := encoder{bufio.NewWriter(frame)} // it keeps the first error for Flush
	if err := json.NewEncoder(e).Encode(&sorted); err != nil {
		return err
	}
	for _, layer := range d.Layers {
		e.layer(layer, index)
	}
	if err := e.Flush(); err != nil {
		return err
	}
	return frame.Close()
}

type encoder struct{ *bufio.Writer }

func (e encoder) number(n uint64) { _, _ = e.Write(binary.AppendUvarint(e.AvailableBuffer(), n)) }

func (e encoder) text(s string) {
	e.number(uint64(len(s)))
	_, _ = e.WriteString(s)
}

func (e encoder) layer(l *Layer, testIndex []uint32) {
	for _, m := range l.Modules {
		e.text(string(m.Tree))
	}
	var tests []uint32
	e.number(uint64(len(l.Criteria)))
	for _, name := range slices.Sorted(maps.Keys(l.Criteria)) {
		entries := l.Criteria[name].sorted()
		e.text(name)
		e.number(uint64(len(entries)))
		var previous Key
		for _, tally := range entries {
			tests = renumber(tests[:0], tally.Tests, testIndex)
			tests = distinct.Sorted(tests)
			shared := commonPrefix(previous, tally.key)
			e.number(uint64(shared))
			e.text(string(tally.key[shared:]))
			previous = tally.key
			e.number(tally.Hits)
			e.number(uint64(len(tests)))
			last := uint32(0)
			for _, test := range tests {
				e.number(uint64(test - last))
				last = test
			}
		}
	}
}

func commonPrefix(a, b Key) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// Decode reads what Encode wrote.
func Decode(file []byte) (*Data, error) {
	rest, ours := bytes.CutPrefix(file, []byte(magic))
	if !ours {
		return nil, ErrNotCoverage
	}
	number, frame, _ := bytes.Cut(rest, []byte("\n"))
	if version, err := strconv.Atoi(string(number)); err != nil {
		return nil, ErrDamaged
	} else if version > formatVersion {
		return nil, ErrTooNew
	}
	reader, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxSize), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	body, err := reader.DecodeAll(frame, nil)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return decodeBody(body)
}

func decodeBody(body []byte) (*Data, error) {
	head, tail, _ := bytes.Cut(body, []byte("\n"))
	data := new(Data)
	if json.Unmarshal(head, data) != nil || slices.Contains(data.Layers, nil) {
		return nil, ErrDamaged
	}
	d := decoder{rest: tail, tests: uint64(len(data.Tests))}
	for _, layer := range data.Layers {
		d.layer(layer)
	}
	if d.failed || len(d.rest) > 0 {
		return nil, ErrDamaged
	}
	slices.SortFunc(data.Layers, compareVersions)
	return data, nil
}

// A decoder that has failed reads zeros, so that callers check once, at the end.
type decoder struct {
	rest   []byte
	tests  uint64
	failed bool

	// Keys and lists of tests are cut from blocks, since there are very many.
	keys     strings.Builder
	keyBytes int
	testPool []uint32
}

const (
	blockSize  = 1 << 16
	leastTally = 4 // bytes
)

func (d *decoder) fail() {
	d.rest = nil
	d.failed = true
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// count reads a number of things, each of which takes at least a byte.
func (d *decoder) count() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() []byte {
	n := d.count()
	field := d.rest[:n]
	d.rest = d.rest[n:]
	return field
}

func (d *decoder) layer(l *Layer) {
	for i := range l.Modules {
		l.Modules[i].Tree = bytes.Clone(d.bytes())
	}
	for range d.count() {
		tallies := l.Criterion(string(d.bytes()))
		count := d.count()
		key := Key("")
		tallies.entries = slices.Grow(tallies.entries, min(count, len(d.rest)/leastTally))
		for ; count > 0 && !d.failed; count-- {
			key = d.key(key)
			tallies.Add(key, d.tally())
		}
	}
}

func (d *decoder) key(previous Key) Key {
	shared := d.number()
	rest := d.bytes()
	if shared > uint64(len(previous)) || d.keyBytes > MaxSize {
		d.fail()
		return ""
	}
	size := int(shared) + len(rest)
	d.keyBytes += size
	if d.keys.Cap()-d.keys.Len() < size {
		d.keys.Reset()
		d.keys.Grow(max(size, blockSize))
	}
	d.keys.WriteString(string(previous[:shared]))
	d.keys.Write(rest)
	return Key(d.keys.String()[d.keys.Len()-size:])
}

func (d *decoder) tally() Tally {
	t := Tally{Hits: d.number()}
	count := d.count()
	if count > len(d.testPool) {
		d.testPool = make([]uint32, max(count, blockSize))
	}
	t.Tests = d.testPool[:count:count]
	d.testPool = d.testPool[count:]
	test := uint64(0)
	for i := range t.Tests {
		step := d.number()
		test += step
		if step >= d.tests || test >= d.tests {
			d.fail()
		}
		t.Tests[i] = uint32(test)
	}
	return t
}
