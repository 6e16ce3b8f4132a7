// Package wire is the JSON that erlflow gives and takes: on the command line, in reports and through the API.
//
// # Model
//
// Each type here is plain data, with a file for each subject. A function named
// after a type, as [PlaceOf], makes it from what the analysis has found. Where the
// command line and the API have published different forms of one thing, they stand
// side by side, and that of the command line is called Listed.
//
// The tags doc, enum and the like are for /openapi.json, whose schemas are named after these types.
//
// # Invariants
//
//   - The names and the order of fields are a promise to users. So are the names of schemas.
//   - No other package says how an answer looks in JSON, so the analysis can change
//     without breaking that promise. Only draw.View, which is plain data already, is taken as it is.
//   - Nothing here computes, or refers to a snapshot.
package wire

import (
	"encoding/json"
	"io"
)

// A Page is part of a listing.
type Page[Item any] struct {
	Items []Item `json:"items" nullable:"false"`
	Total int    `json:"total" doc:"The number of items in the whole listing"`
}

// Write writes a value as one line of JSON. Erlang is full of < and >, so those stay as they are.
func Write(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Each converts the items of a list. The result is never nil, which would be null.
func Each[T, Item any](items []T, convert func(T) Item) []Item {
	converted := make([]Item, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// orEmpty keeps a list from being null.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
