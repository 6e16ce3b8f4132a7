package store

import "strings"

// A Site names a definition, a use, a node or a clause by where it is written:
//
//	pool:checkin/2 31:9-31:15 def Worker
//	pool:checkin/2 33:5-33:12 node 2
//
// These are the enclosing named function, the range of text, the kind of thing
// with a variable's name, and an ordinal where that is not enough, as within a macro's expansion.
type Site string

// A Key names a requirement by its sites: a flow has two, a path many.
type Key string

// KeyOf returns the key that has the given sites.
func KeyOf(sites ...Site) Key {
	var key strings.Builder
	for i, site := range sites {
		if i > 0 {
			key.WriteByte('\t')
		}
		key.WriteString(string(site))
	}
	return Key(key.String())
}

// Sites returns the sites of the key.
func (k Key) Sites() []Site {
	sites := make([]Site, 0, 2)
	for site := range strings.SplitSeq(string(k), "\t") {
		sites = append(sites, Site(site))
	}
	return sites
}
