package term

import (
	"bytes"
	"cmp"
	"slices"
)

// Bits is a bit string: a window on a buffer that it may share with others.
type Bits struct {
	buffer       *buffer
	offset, size int // in bits
}

// A buffer only grows. The bit string that ends where its buffer ends can be
// appended to in place, which makes <<Acc/binary, X>> take constant time.
type buffer struct {
	data     []byte // the bits past size are zero
	size     int
	growable bool // made by a builder; other buffers may not own their data
}

// Binary returns the binary of data, which it keeps.
func (h *Heap) Binary(data []byte) *Bits {
	h.Reserve(cap(data), 1)
	return h.ReservedBinary(data)
}

// ReservedBinary is [Heap.Binary] for data that was charged for before it was made.
func (h *Heap) ReservedBinary(data []byte) *Bits {
	h.Alloc(2 * headerSize)
	return &Bits{buffer: &buffer{data: data, size: 8 * len(data)}, size: 8 * len(data)}
}

// IsBinary reports whether t is a bit string of whole bytes.
func IsBinary(t Term) bool {
	b, ok := t.(*Bits)
	return ok && b.size%8 == 0
}

// Len returns the number of bits.
func (b *Bits) Len() int { return b.size }

// Window returns size bits of b from offset, without copying.
func (h *Heap) Window(b *Bits, offset, size int) *Bits {
	h.Alloc(headerSize)
	return &Bits{b.buffer, b.offset + offset, size}
}

// Bytes returns the bytes of a binary, which must not be changed. It fails with badarg for any other term.
func (h *Heap) Bytes(t Term) []byte {
	Require(IsBinary(t))
	return h.wholeBytes(As[*Bits](t))
}

// wholeBytes returns b without its last incomplete byte.
func (h *Heap) wholeBytes(b *Bits) []byte {
	n := b.size / 8
	if b.offset%8 == 0 {
		return slices.Clip(b.buffer.data[b.offset/8:][:n])
	}
	h.Reserve(n, 1)
	h.Work(n / 4)
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(b.Uint(8*i, 8))
	}
	return data
}

// Split returns the whole bytes of b, and the value and number of the bits after them.
func (h *Heap) Split(b *Bits) (whole []byte, rest uint64, restSize int) {
	restSize = b.size % 8
	return h.wholeBytes(b), b.Uint(b.size-restSize, restSize), restSize
}

// Uint returns up to 64 bits from offset as a big-endian number.
func (b *Bits) Uint(offset, size int) (v uint64) {
	for at := b.offset + offset; size > 0; {
		room := 8 - at%8
		n := min(room, size)
		v = v<<n | uint64(b.buffer.data[at/8])>>(room-n)&(1<<n-1)
		at, size = at+n, size-n
	}
	return v
}

func (h *Heap) compareBits(a, b *Bits) int {
	common := min(a.size, b.size)
	h.Work(common / 512)
	x, xRest, _ := h.Split(&Bits{a.buffer, a.offset, common})
	y, yRest, _ := h.Split(&Bits{b.buffer, b.offset, common})
	return cmp.Or(bytes.Compare(x, y), cmp.Compare(xRest, yRest), cmp.Compare(a.size, b.size))
}

// A BitsBuilder builds a bit string from its front. No other builder may run while it does.
type BitsBuilder struct {
	heap   *Heap
	buffer *buffer
	start  int
}

// BuildBits returns an empty builder.
func (h *Heap) BuildBits() BitsBuilder { return BitsBuilder{heap: h} }

// Bits returns what has been built.
func (w *BitsBuilder) Bits() *Bits {
	w.grow(0)
	w.heap.Alloc(headerSize)
	return &Bits{w.buffer, w.start, w.Len()}
}

// Len returns the number of bits so far.
func (w *BitsBuilder) Len() int {
	if w.buffer == nil {
		return 0
	}
	return w.buffer.size - w.start
}

// grow makes room for n more bits.
func (w *BitsBuilder) grow(n int) {
	if w.buffer == nil {
		w.heap.Alloc(headerSize)
		w.buffer = &buffer{growable: true}
	}
	s := w.buffer
	if need := len(s.data) + n/8 + 1; need > cap(s.data) {
		need = max(need+len(s.data)/2, 16)
		w.heap.Reserve(need, 1)
		s.data = append(make([]byte, 0, need), s.data...)
	}
}

// AppendUint appends the low size bits of v, for a size up to 64.
func (w *BitsBuilder) AppendUint(v uint64, size int) {
	w.grow(size)
	for s := w.buffer; size > 0; {
		room := 8 - s.size%8
		if room == 8 {
			s.data = append(s.data, 0)
		}
		n := min(room, size)
		size -= n
		s.data[len(s.data)-1] |= byte(v>>size&(1<<n-1)) << (room - n)
		s.size += n
	}
}

// AppendBytes appends whole bytes.
func (w *BitsBuilder) AppendBytes(data []byte) {
	w.grow(8 * len(data))
	if s := w.buffer; s.size%8 == 0 {
		w.heap.Work(len(data) / 64)
		s.data = append(s.data, data...)
		s.size += 8 * len(data)
		return
	}
	w.heap.Work(len(data))
	for _, c := range data {
		w.AppendUint(uint64(c), 8)
	}
}

// Append appends a bit string.
func (w *BitsBuilder) Append(b *Bits) {
	// A short window on a long buffer is copied, or a sliding buffer would never let go of its past.
	if w.buffer == nil && b.offset+b.size == b.buffer.size && b.offset <= b.size && b.buffer.growable {
		w.buffer, w.start = b.buffer, b.offset
		return
	}
	whole, rest, restSize := w.heap.Split(b)
	w.AppendBytes(whole)
	w.AppendUint(rest, restSize)
}

// Sealed keeps later appends out of b's buffer, so that a constant does not hold on to what is built from it.
func (b *Bits) Sealed() *Bits {
	b.buffer.growable = false
	return b
}
