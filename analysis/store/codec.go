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

	"github.com/klauspost/compress/zstd"
)

const (
	magic = "erlflow coverage "
	// Version is the version of the format that Encode writes. Decode reads every version up to it.
	Version = 1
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
//	tally     = key hits count test...         sorted by key; each test as its distance from the last
//
// Numbers are unsigned varints. A tree, a name and a key each follow their length.
func (d *Data) Encode(w io.Writer) error {
	sorted := Data{Tests: slices.Clone(d.Tests), Layers: d.Layers}
	slices.SortFunc(sorted.Tests, func(a, b Test) int { return compareTests(a.TestID, b.TestID) })
	index := make([]uint32, len(d.Tests))
	for i, test := range d.Tests {
		index[i] = sorted.AddTest(test)
	}
	if _, err := fmt.Fprintf(w, "%s%d\n", magic, Version); err != nil {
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
		tallies := l.Criteria[name]
		e.text(name)
		e.number(uint64(len(tallies)))
		for _, key := range slices.Sorted(maps.Keys(tallies)) {
			tally := tallies[key]
			tests = renumber(tests[:0], tally.Tests, testIndex)
			slices.Sort(tests)
			tests = slices.Compact(tests)
			e.text(string(key))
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

// Decode reads what Encode wrote.
func Decode(file []byte) (*Data, error) {
	rest, ours := bytes.CutPrefix(file, []byte(magic))
	if !ours {
		return nil, ErrNotCoverage
	}
	number, frame, _ := bytes.Cut(rest, []byte("\n"))
	if version, err := strconv.Atoi(string(number)); err != nil {
		return nil, ErrDamaged
	} else if version > Version {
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
}

func (d *decoder) fail() { d.rest, d.failed = nil, true }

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
		for range d.count() {
			key := Key(d.bytes())
			tallies[key] = d.tally()
		}
	}
}

func (d *decoder) tally() Tally {
	t := Tally{Hits: d.number()}
	t.Tests = make([]uint32, d.count())
	test := uint64(0)
	for i := range t.Tests {
		step := d.number()
		if test += step; step >= d.tests || test >= d.tests {
			d.fail()
		}
		t.Tests[i] = uint32(test)
	}
	return t
}
