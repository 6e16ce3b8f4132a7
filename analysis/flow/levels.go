package flow

import "strings"

// Levels is the set of levels at which something holds. With a level it has
// every stronger one. The zero value is the empty set.
type Levels uint32

// allLevels has all 17 levels: those of a du-pair.
const allLevels Levels = 1<<17 - 1

// bit is 1 for Pairs. Every other level is odd, which leaves four letters to tell them apart.
func (l Level) bit() Levels { return 1 << ((l + 1) / 2) }

var needing = func() (table [Full + 1]Levels) {
	table[Pairs] = allLevels
	for needs := Alias; needs <= Full; needs++ {
		for level := Alias; level <= Full; level += 2 {
			if level.Allows(needs) {
				table[needs] |= level.bit()
			}
		}
	}
	return table
}()

// Needing returns the levels that allow a route with the given joins. Any letter implies Alias.
func Needing(joins Level) Levels { return needing[joins] }

// Has reports whether the level is in the set.
func (s Levels) Has(level Level) bool { return s&level.bit() != 0 }

// Union returns the levels that are in either set.
func (s Levels) Union(t Levels) Levels { return s | t }

// Weakest returns the levels of the set that have no weaker one in it.
func (s Levels) Weakest() []Level {
	var weakest []Level
	var above Levels
	for level := Pairs; level <= Full; level = (level + 1) | Alias {
		if (s &^ above).Has(level) {
			weakest = append(weakest, level)
			above |= Needing(level)
		}
	}
	return weakest
}

// String names the weakest levels, as "as|ar".
func (s Levels) String() string {
	var names []string
	for _, level := range s.Weakest() {
		names = append(names, level.String())
	}
	return strings.Join(names, "|")
}
