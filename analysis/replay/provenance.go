package replay

import (
	"encoding/binary"
	"slices"

	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// loose is a sixth letter, for an edge that is not firm. See LeveledFlow.Loose, and rule 8.
const (
	loose      = flow.Full + 1
	letterBits = 6
)

// A definition is a flowgraph.Var as the walk needs it.
type definition struct {
	slot  flowgraph.Slot
	index uint32      // in provenances.definitions
	fresh *provenance // of a value that begins here

	module *module
	id     flowgraph.VarID
	// The uses that this definition, or one that is merged with it, reaches. A
	// use's place in this list is its ordinal.
	uses []flowgraph.UseID
}

func (d *definition) ref() flowgraph.Ref[flowgraph.VarID] {
	return flowgraph.Ref[flowgraph.VarID]{Module: d.module.id, ID: d.id}
}

// A source is a definition, and the letters that the value has needed since.
type source uint32

func (o source) definition() uint32 { return uint32(o >> letterBits) }
func (o source) needs() flow.Level  { return flow.Level(o & (1<<letterBits - 1)) }

// A provenance says where a value has been. It is immutable but for its counters.
//
// Of a definition that the value has passed twice it keeps the later passing,
// whose route needs no more than the earlier one's. So there are finitely many.
type provenance struct {
	id      uint32
	route   flow.Level // the letters needed since the value was built, which its parts inherit
	pending flow.Level // those needed since its last definition; kept only for chains
	uses    []counter  // by ordinal

	holder  *definition // nil for a value between variables
	sources []source    // in order
	chain   uint32
}

type provenanceUse struct {
	provenance *provenance
	ordinal    int32
}

// provenances interns provenances, and memoizes the steps between them.
type provenances struct {
	definitions []*definition
	uses        hitList[provenanceUse]

	recent   [1 << recentBits]memo // in front of moves, which is several times slower
	moves    map[uint64]*provenance
	interned map[string]*provenance
	lastID   uint32
	bytes    int // that moves and interned hold, roughly
}

const (
	recentBits = 14
	// A value that wanders through a state machine can meet its definitions in
	// exponentially many subsets. Past this size the tables start afresh.
	maxProvenanceBytes = 128 << 20
)

type memo struct {
	move uint64
	to   *provenance
}

func (ps *provenances) isFull() bool { return ps.bytes > maxProvenanceBytes }

// forget empties the tables. Provenances that live shadows hold stay valid.
func (ps *provenances) forget() {
	ps.moves, ps.interned, ps.bytes = map[uint64]*provenance{}, map[string]*provenance{}, 0
}

// move returns the provenance of a value that goes on by the given letters, to the
// definition with the given index or, for 0, to none. From may be nil.
func (r *Replay) move(from *provenance, to uint32, letters flow.Level) *provenance {
	move := uint64(to)<<letterBits | uint64(letters)
	if from != nil {
		move |= uint64(from.id) << 32
	}
	recent := &r.recent[move*0x9E3779B97F4A7C15>>(64-recentBits)]
	if recent.move != move {
		*recent = memo{move, r.memoized(move, from, r.definitions[to], letters)}
	}
	return recent.to
}

func (r *Replay) memoized(move uint64, from *provenance, to *definition, letters flow.Level) *provenance {
	h := r.moves[move]
	if h == nil {
		h = r.intern(r.extend(from, to, letters))
		r.moves[move] = h
		r.bytes += 32
	}
	return h
}

func (r *Replay) extend(from *provenance, to *definition, letters flow.Level) *provenance {
	if from == nil {
		from = new(provenance)
	}
	h := &provenance{holder: to, route: from.route | letters&^flow.Alias, chain: from.chain}
	h.sources = make([]source, 0, len(from.sources)+1)
	for _, o := range from.sources {
		if to == nil || o.definition() != to.index {
			h.sources = append(h.sources, o|source(letters|flow.Alias))
		}
	}
	if to != nil {
		own := source(to.index << letterBits)
		i, _ := slices.BinarySearch(h.sources, own)
		h.sources = slices.Insert(h.sources, i, own)
	}
	if r.Chains != nil {
		if len(from.sources) > 0 {
			h.pending = from.pending | letters | flow.Alias
		}
		if to != nil {
			h.chain = r.Chains.Extend(to.module.unit.coverage, from.chain, to.ref(), h.pending&^loose, h.pending&loose != 0)
			h.pending = 0
		}
	}
	return h
}

// intern returns the one provenance that equals h. The holder is no part of the key: it is the source that needs nothing.
func (ps *provenances) intern(h *provenance) *provenance {
	key := binary.LittleEndian.AppendUint32([]byte{byte(h.route), byte(h.pending)}, h.chain)
	for _, o := range h.sources {
		key = binary.LittleEndian.AppendUint32(key, uint32(o))
	}
	if known := ps.interned[string(key)]; known != nil {
		return known
	}
	ps.lastID++
	h.id = ps.lastID
	if h.holder != nil {
		h.uses = make([]counter, len(h.holder.uses))
	}
	ps.interned[string(key)] = h
	ps.bytes += 160 + 2*len(key) + 64*len(h.uses)
	return h
}

// bind puts a value, which has come by the given letters, in a variable (rule 1).
func (r *Replay) bind(slots []shadow, d *definition, value shadow, letters flow.Level) {
	if value.provenance == nil && (value.object == nil || letters == 0) {
		slots[d.slot] = shadow{value.object, d.fresh}
	} else {
		slots[d.slot] = shadow{value.object, r.move(value.provenance, d.index, letters)}
	}
}

// via returns a value that has gone on by the given letters, and is in no variable yet.
func (r *Replay) via(value shadow, letters flow.Level) shadow {
	if letters != 0 && value != (shadow{}) {
		value.provenance = r.move(value.provenance, 0, letters)
	}
	return value
}

// A use is a flowgraph.Use as the walk needs it.
type use struct {
	slot    flowgraph.Slot
	ordinal int32
}

// credit counts uses (rule 5).
func (r *Replay) credit(slots []shadow, uses []use) {
	for _, u := range uses {
		h := slots[u.slot].provenance
		if h != nil && int(u.ordinal) < len(h.uses) && h.uses[u.ordinal].hit(r.testKey) {
			r.uses.note(&h.uses[u.ordinal], provenanceUse{h, u.ordinal}, r.testKey)
		}
	}
}
