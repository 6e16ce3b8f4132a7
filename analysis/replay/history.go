package replay

import (
	"encoding/binary"
	"slices"

	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// loose is a sixth letter, for an edge that is not firm. See Route.Loose.
const (
	loose      = flow.Full + 1
	letterBits = 6
)

// A definition is a flowgraph.Var as the walk needs it.
type definition struct {
	slot  flowgraph.Slot
	index uint32   // in histories.definitions
	fresh *history // of a value that begins here

	module *module
	id     flowgraph.VarID
	// The uses that this definition, or one that is merged with it, reaches. A
	// use's place in this list is its ordinal.
	uses []flowgraph.UseID
}

func (d *definition) ref() flowgraph.Ref[flowgraph.VarID] {
	return flowgraph.Ref[flowgraph.VarID]{Module: d.module.id, ID: d.id}
}

// An origin is a definition, and the letters that the value has needed since.
type origin uint32

func (o origin) definition() uint32 { return uint32(o >> letterBits) }
func (o origin) needs() flow.Level  { return flow.Level(o & (1<<letterBits - 1)) }

// A history says where a value has been. It is immutable but for its counters.
//
// Of a definition that the value has passed twice it keeps the later passing,
// whose route needs no more than the earlier one's. So there are finitely many.
type history struct {
	id      uint32
	route   flow.Level // the letters needed since the value was built, which its parts inherit
	pending flow.Level // those needed since its last definition; kept only for chains
	uses    []counter  // by ordinal

	holder  *definition // nil for a value between variables
	origins []origin    // in order
	chain   uint32
}

type historyUse struct {
	history *history
	ordinal int32
}

// histories interns histories, and memoizes the steps between them.
type histories struct {
	definitions []*definition
	uses        ledger[historyUse]

	recent   [1 << recentBits]memo // in front of moves, which is several times slower
	moves    map[uint64]*history
	interned map[string]*history
	lastID   uint32
	bytes    int // that moves and interned hold, roughly
}

const (
	recentBits = 14
	// A value that wanders through a state machine can meet its definitions in
	// exponentially many subsets. Past this size the tables start afresh.
	maxHistoryBytes = 128 << 20
)

type memo struct {
	move uint64
	to   *history
}

func (hs *histories) crowded() bool { return hs.bytes > maxHistoryBytes }

// forget empties the tables. Histories that live shadows hold stay valid.
func (hs *histories) forget() {
	hs.moves, hs.interned, hs.bytes = map[uint64]*history{}, map[string]*history{}, 0
}

// move returns the history of a value that goes on by the given letters, to the
// definition with the given index or, for 0, to none. From may be nil.
func (r *Replay) move(from *history, to uint32, letters flow.Level) *history {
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

func (r *Replay) memoized(move uint64, from *history, to *definition, letters flow.Level) *history {
	h := r.moves[move]
	if h == nil {
		h = r.intern(r.extend(from, to, letters))
		r.moves[move] = h
		r.bytes += 32
	}
	return h
}

func (r *Replay) extend(from *history, to *definition, letters flow.Level) *history {
	if from == nil {
		from = new(history)
	}
	h := &history{holder: to, route: from.route | letters&^flow.Alias, chain: from.chain}
	h.origins = make([]origin, 0, len(from.origins)+1)
	for _, o := range from.origins {
		if to == nil || o.definition() != to.index {
			h.origins = append(h.origins, o|origin(letters|flow.Alias))
		}
	}
	if to != nil {
		own := origin(to.index << letterBits)
		i, _ := slices.BinarySearch(h.origins, own)
		h.origins = slices.Insert(h.origins, i, own)
	}
	if r.Chains != nil {
		if len(from.origins) > 0 {
			h.pending = from.pending | letters | flow.Alias
		}
		if to != nil {
			h.chain = r.Chains.Extend(to.module.unit.coverage, from.chain, to.ref(), h.pending&^loose, h.pending&loose != 0)
			h.pending = 0
		}
	}
	return h
}

// intern returns the one history that equals h. The holder is no part of the key: it is the origin that needs nothing.
func (hs *histories) intern(h *history) *history {
	key := binary.LittleEndian.AppendUint32([]byte{byte(h.route), byte(h.pending)}, h.chain)
	for _, o := range h.origins {
		key = binary.LittleEndian.AppendUint32(key, uint32(o))
	}
	if known := hs.interned[string(key)]; known != nil {
		return known
	}
	hs.lastID++
	h.id = hs.lastID
	if h.holder != nil {
		h.uses = make([]counter, len(h.holder.uses))
	}
	hs.interned[string(key)] = h
	hs.bytes += 160 + 2*len(key) + 64*len(h.uses)
	return h
}

// bind puts a value, which has come by the given letters, in a variable.
func (r *Replay) bind(slots []shadow, d *definition, value shadow, letters flow.Level) {
	if value.history == nil && (value.object == nil || letters == 0) {
		slots[d.slot] = shadow{value.object, d.fresh}
	} else {
		slots[d.slot] = shadow{value.object, r.move(value.history, d.index, letters)}
	}
}

// via returns a value that has gone on by the given letters, and is in no variable yet.
func (r *Replay) via(value shadow, letters flow.Level) shadow {
	if letters != 0 && value != (shadow{}) {
		value.history = r.move(value.history, 0, letters)
	}
	return value
}

// A use is a flowgraph.Use as the walk needs it.
type use struct {
	slot    flowgraph.Slot
	ordinal int32
}

// credit counts uses.
func (r *Replay) credit(slots []shadow, uses []use) {
	for _, u := range uses {
		h := slots[u.slot].history
		if h != nil && int(u.ordinal) < len(h.uses) && h.uses[u.ordinal].hit(r.stamp) {
			r.uses.note(&h.uses[u.ordinal], historyUse{h, u.ordinal}, r.stamp)
		}
	}
}
