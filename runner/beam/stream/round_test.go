package stream

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/erlparse/etf"
)

func TestAnItemAboutNothingKnownMakesTheRunIncomplete(t *testing.T) {
	for _, tag := range []string{"describe", "words", "own", "exit", "end_test"} {
		assert.Len(t, merge([]Round{{Time: 1, Items: etf.List{item(tag, 7)}}}).incomplete, 1, tag)
	}
}

// FuzzItems reads an item from every three bytes: its kind, its subject and its field.
func FuzzItems(f *testing.F) {
	tags := []string{"process", "describe", "words", "own", "exit", "begin_test", "end_test", "next round"}
	f.Add([]byte{5, 1, 0, 0, 1, 1, 1, 1, 0, 2, 1, 8, 7, 0, 0, 3, 1, 0, 4, 1, 0, 6, 1, 0})
	f.Add([]byte{2, 1, 0, 6, 1, 0, 0, 1, 0, 4, 1, 0, 4, 1, 0})
	f.Add([]byte{0, 1, 0, 2, 1, 7}) // part of a word
	f.Fuzz(func(t *testing.T, script []byte) {
		rounds := []Round{{Time: 1}}
		for b := range slices.Chunk(script[:len(script)/3*3], 3) {
			tag, last := tags[int(b[0])%len(tags)], &rounds[len(rounds)-1]
			var field etf.Term = int64(b[2] % 4)
			switch tag {
			case "next round":
				rounds = append(rounds, Round{Time: last.Time + 1})
				continue
			case "words":
				field = etf.Binary(binary.BigEndian.AppendUint64(nil, pathWord(step, 0))[:min(b[2], wordSize)])
			}
			last.Items = append(last.Items, item(tag, int(b[1]%4), field))
		}
		r := merge(rounds)
		assert.Zero(t, r.early, "no event follows its process's exit")
	})
}
