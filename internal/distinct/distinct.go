// Package distinct takes the repeats out of slices. Like slices.Compact, it works in place.
package distinct

import (
	"cmp"
	"slices"
)

// Sorted returns the items in order, each once.
func Sorted[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

// By keeps the first of the items that have the same key.
func By[T any, Key comparable](items []T, key func(T) Key) []T {
	seen := map[Key]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// Stable keeps the first of the items that are equal.
func Stable[T comparable](items []T) []T { return By(items, func(item T) T { return item }) }
