package stream

import (
	"encoding/binary"
	"fmt"

	"erlflow/cfa/model"
	"erlflow/runner/beam/instrument"
	"erlflow/runner/trace"
)

// The layout of words and codes.
const (
	codeBits = 26
	wordSize = 8

	// PageSize is the unit in which modules take codes. The first page is the shim's.
	PageSize = 256
	// Pages is the number of pages.
	Pages = 1 << codeBits / PageSize
)

// A path says what events a code stands for. It is a template: placeholders for the payload lie among them.
type path struct {
	events       []uint32
	placeholders []placeholder
	inline       bool // the payload starts with a single value, which shares the path's word
}

// A placeholder is a selector's place in the events of a path.
type placeholder struct {
	at   int // it comes before events[at]
	kind model.SelectorKind
	many bool
}

// Code is the instrumented code of a module.
type Code struct {
	Plan  *trace.Plan
	First uint32 // the code of the first path, at the start of a page
	Paths []instrument.Path
	// Siblings returns the plans of the modules that were built with it, its own among them.
	Siblings func() []*trace.Plan
}

// A decoder turns words into events.
//
// The Sink follows values only between modules that it gets together. So the
// decoder announces a module with all its siblings, and only when the first event
// is due or the tests start, since by then the build has finished.
type decoder struct {
	addPlan   func(*trace.Plan)
	announced map[*trace.Plan]bool
	lastEvent uint32

	unused map[uint32]*Code // by page
	pages  map[uint32]*[PageSize]path
	number uint32 // of the page that was used last
	page   *[PageSize]path
}

func newDecoder(addPlan func(*trace.Plan)) decoder {
	shim := new([PageSize]path)
	for marker, payload := range trace.MarkerPayloads {
		shim[marker+1].add(uint32(marker), payload) // no word may be zero
	}
	return decoder{
		addPlan: addPlan, announced: map[*trace.Plan]bool{}, unused: map[uint32]*Code{},
		pages: map[uint32]*[PageSize]path{0: shim}, page: shim,
	}
}

func (d *decoder) add(code *Code) {
	for offset := 0; offset < len(code.Paths); offset += PageSize {
		d.unused[(code.First+uint32(offset))/PageSize] = code
	}
}

// selectPage makes a page the current one. It is blank if no module has it.
func (d *decoder) selectPage(number uint32) {
	d.number, d.page = number, d.pages[number]
	if d.page != nil {
		return
	}
	d.page = new([PageSize]path)
	d.pages[number] = d.page
	code := d.unused[number]
	if code == nil {
		return
	}
	if !d.announced[code.Plan] {
		d.announce(code.Siblings())
	}
	paths := code.Paths[number*PageSize-code.First:]
	for i, points := range paths[:min(len(paths), PageSize)] {
		d.page[i] = newPath(code.Plan, points)
	}
}

func (d *decoder) announce(plans []*trace.Plan) {
	for _, plan := range plans {
		if !d.announced[plan] {
			d.announced[plan], plan.Base = true, d.lastEvent
			d.lastEvent += uint32(len(plan.Points) - 1)
			d.addPlan(plan)
		}
	}
}

func newPath(plan *trace.Plan, points instrument.Path) (p path) {
	for _, point := range points {
		p.add(plan.Event(point), plan.Points[point].Payload)
	}
	return p
}

func (p *path) add(event uint32, payload []trace.Selector) {
	p.events = append(p.events, event)
	for _, s := range payload {
		p.placeholders = append(p.placeholders, placeholder{len(p.events), s.Kind, s.Many()})
	}
	p.inline = len(p.placeholders) > 0 && !p.placeholders[0].many
}

// A dependency is a value that ties a process to another. Its kind is model.Tag, trace.OriginOf or trace.BirthTag.
type dependency struct {
	kind  model.SelectorKind
	value uint32
}

// decode appends events, up to a stamp, a path that is not all there, or the
// end of a path that has a dependency. It returns the words that are left.
func (d *decoder) decode(events []uint32, words []byte) (_ []uint32, rest []byte, dependencies []dependency, err error) {
	for len(words) > 0 && len(events) < maxBatch {
		word := binary.BigEndian.Uint64(words)
		if word&1 != 0 {
			break
		}
		code := uint32(word>>1) & (1<<codeBits - 1)
		if d.number != code/PageSize {
			d.selectPage(code / PageSize)
		}
		p := &d.page[code%PageSize]
		if p.events == nil {
			return events, nil, nil, fmt.Errorf("a process reported the unknown path %d", code)
		}
		if len(p.placeholders) == 0 {
			events, words = append(events, p.events...), words[wordSize:]
			continue
		}
		size := p.size(words)
		if size > len(words) {
			break
		}
		events, dependencies = p.fill(events, words)
		words = words[size:]
		if len(dependencies) > 0 {
			break
		}
	}
	return events, words, dependencies, nil
}

func valueAt(words []byte, offset int) uint32 {
	return uint32(binary.BigEndian.Uint64(words[offset:])>>1 - 1)
}

// size returns the bytes that the path at the start of words takes, or more than there are.
func (p *path) size(words []byte) int {
	size, placeholders := wordSize, p.placeholders
	if p.inline {
		placeholders = placeholders[1:]
	}
	for _, s := range placeholders {
		if s.many && size < len(words) {
			size += wordSize * int(valueAt(words, size))
		}
		size += wordSize
	}
	return size
}

// fill appends the events of the path at the start of words, with their payload.
func (p *path) fill(events []uint32, words []byte) (_ []uint32, dependencies []dependency) {
	done, offset := 0, 0
	for i, s := range p.placeholders {
		value := uint32(binary.BigEndian.Uint64(words) >> (codeBits + 1))
		if i > 0 || !p.inline {
			offset += wordSize
			value = valueAt(words, offset)
		}
		events, done = append(append(events, p.events[done:s.at]...), value), s.at
		switch {
		case s.many:
			for range value {
				offset += wordSize
				events = append(events, valueAt(words, offset))
			}
		case s.kind == model.Tag, s.kind == trace.BirthTag, s.kind == trace.OriginOf:
			dependencies = append(dependencies, dependency{s.kind, value})
		}
	}
	return append(events, p.events[done:]...), dependencies
}
