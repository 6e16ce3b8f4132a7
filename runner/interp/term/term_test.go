package term_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"erlflow/runner/interp/term"
)

func withHeap(t *testing.T, property func(*rapid.T, *term.Heap)) {
	rapid.Check(t, func(t *rapid.T) {
		require.True(t, term.Bounded(29, 1<<30, func(h *term.Heap) { property(t, h) }))
	})
}

func TestEveryVersionOfAMapKeepsItsEntriesInOrder(t *testing.T) {
	withHeap(t, func(t *rapid.T, h *term.Heap) {
		m, want := term.EmptyMap, map[term.Int]term.Term{}
		versions := map[*term.Map]map[term.Int]term.Term{}
		for step, key := range rapid.SliceOfN(rapid.Int64Range(-400, 400), 500, 900).Draw(t, "keys") {
			if key := term.Int(key); step%3 == 0 {
				m = h.Remove(m, key)
				delete(want, key)
			} else {
				m, want[key] = h.Put(m, key, term.Int(step)), term.Int(step)
			}
			if step%100 == 0 {
				versions[m] = maps.Clone(want)
			}
		}
		for m, want := range versions {
			var keys []term.Int
			for key, value := range h.Entries(m) {
				keys = append(keys, key.(term.Int))
				require.True(t, want[key.(term.Int)] == value && h.Get(m, key) == value)
			}
			require.Equal(t, slices.Sorted(maps.Keys(want)), keys)
			require.Equal(t, len(want), m.Len())
		}
	})
}

func TestIntegerSegmentsDecodeToWhatWasEncoded(t *testing.T) {
	withHeap(t, func(t *rapid.T, h *term.Heap) {
		offset, width := rapid.IntRange(0, 9).Draw(t, "offset"), rapid.IntRange(1, 140).Draw(t, "width")
		segment := term.Segment{Unit: 1, Little: rapid.Bool().Draw(t, "little")}
		value := h.ShiftLeft(term.Int(rapid.Int64().Draw(t, "value")), term.Int(rapid.IntRange(0, 80).Draw(t, "shift")))
		w := h.BuildBits()
		w.AppendUint(0x155, offset)
		w.Encode(segment, value, width)
		got, end := h.Decode(w.Bits(), offset, segment, width)
		require.Equal(t, offset+width, end)
		require.True(t, h.Same(h.And(value, h.Sub(h.ShiftLeft(term.Int(1), term.Int(width)), term.Int(1))), got))
	})
}

func TestAppendingInPlaceChangesNoOtherBinary(t *testing.T) {
	withHeap(t, func(t *rapid.T, h *term.Heap) {
		all, want := []*term.Bits{h.Binary(nil)}, []string{""}
		for i, c := range rapid.SliceOf(rapid.Byte()).Draw(t, "bytes") {
			base := rapid.IntRange(0, i).Draw(t, "base")
			w := h.BuildBits()
			w.Append(all[base])
			w.AppendBytes([]byte{c})
			all, want = append(all, w.Bits()), append(want, want[base]+string([]byte{c}))
		}
		for i, bits := range all {
			require.Equal(t, want[i], string(h.Bytes(bits)))
			require.Equal(t, h.Hash(h.Binary([]byte(want[i]))), h.Hash(bits))
		}
	})
}
