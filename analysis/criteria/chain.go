package criteria

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/replay"
	"erlflow/flowgraph"
	"erlflow/internal/distinct"
)

// Chains is the name that stands for the criteria on whole chains, of which each standard level has one.
const Chains = "all-chains"

func chainsAt(level flow.Level) string { return Chains + "/" + level.String() }

// chainCriteria leaves out the level pairs, whose chains are its flows.
func chainCriteria() []*Criterion {
	var all []*Criterion
	for _, level := range flow.StandardLevels[1:] {
		all = append(all, &Criterion{
			Name: chainsAt(level), Summary: "A value takes every chain of the level " + level.String() + ", and not just one for each flow.",
			Recorded: true, Level: level,
		})
	}
	return all
}

// OfChain returns a chain as a requirement.
func OfChain(chain flow.Chain) Requirement {
	r := make(Requirement, 0, len(chain)+1)
	for _, step := range chain {
		r = append(r, entity.OfDef(step.Def))
	}
	return append(r, entity.OfUse(chain[len(chain)-1].Use))
}

func requireChains(ctx context.Context, u *Unit, module flowgraph.ModuleID, level flow.Level) (Listing, error) {
	set, err := u.Flows.At(ctx, level)
	if err != nil {
		return Listing{}, err
	}
	if count := set.CountChains(module, flow.ChainBudget); count.More {
		return Listing{Exceeded: []Excess{{MoreThan: count.N}}}, nil
	}
	var listing Listing
	shortened := false
	for chain := range set.ChainsInModule(module) {
		r := OfChain(chain).AsWritten(u.Program)
		listing.Requirements = append(listing.Requirements, r)
		shortened = shortened || len(r) <= len(chain)
	}
	if shortened {
		listing.Requirements = distinct.By(listing.Requirements, func(r Requirement) string { return entity.Key(r) })
	}
	return listing, nil
}

// TallyChain returns the tally of a chain at a standard level. A run stores it under the lowest level that its route fits.
func TallyChain(t Tallies, r Requirement, level flow.Level) (sum Tally) {
	for _, c := range All {
		if c.Level != flow.Pairs && level.Allows(c.Level) {
			sum = sum.Plus(t.Stored(c.Name, r))
		}
	}
	return sum
}

// A cycleFinder is the part of a flow.Analysis that finds cycles.
type cycleFinder interface {
	Cut(passed []flow.Def, next flow.Def) int
}

// chains is the replay.ChainObserver. A value is on one chain for each definition
// that it has passed, and those are not all suffixes of the longest: one that
// starts inside a cycle keeps what the others cut. So a way is a set of chains.
//
// Ways can be exponentially many. Each time they have used up an allowance, the
// ceiling falls to a weaker level, and the chains that need more are let go.
type chains struct {
	cyclesOf  func(*replay.Coverage) cycleFinder
	ceiling   flow.Level
	allowance int
	spent     int

	cells    []cell // cell 0 is the empty chain
	interned map[cell]cellID
	extended map[unitCell]cellID // with cycles cut
	sets     [][]leveledChain    // by way; way 0 has none
	numbered map[string]uint32
}

// chainAllowance is counted in cells and leveled chains, and comes to some 50 MB.
const chainAllowance = 1 << 21

type cellID uint32

// A cell is a chain as a linked list: a shorter one and one more definition.
type cell struct {
	before cellID
	def    flow.Def
}

type unitCell struct {
	unit *replay.Coverage
	cell
}

// A leveledChain is a chain that a value is on, and the lowest standard level that its route fits.
type leveledChain struct {
	chain cellID
	level flow.Level
}

func newChains(ceiling flow.Level, allowance int, cyclesOf func(*replay.Coverage) cycleFinder) *chains {
	return &chains{
		cyclesOf: cyclesOf, ceiling: ceiling, allowance: allowance, cells: make([]cell, 1), sets: make([][]leveledChain, 1),
		interned: map[cell]cellID{}, extended: map[unitCell]cellID{}, numbered: map[string]uint32{},
	}
}

// standardLevel returns the lowest standard level, above pairs, that allows some joins.
func standardLevel(joins flow.Level) flow.Level {
	return flow.StandardLevels[slices.IndexFunc(flow.StandardLevels, func(level flow.Level) bool { return level.Allows(joins | flow.Alias) })]
}

// Extend implements replay.ChainObserver.
func (c *chains) Extend(scope *replay.Coverage, way uint32, def flow.Def, joins flow.Level, _ bool) uint32 {
	if c.spent > c.allowance && c.ceiling != flow.Pairs {
		c.ceiling = flow.StandardLevels[slices.Index(flow.StandardLevels, c.ceiling)-1]
		c.spent = 0
	}
	set := []leveledChain{{c.intern(cell{0, def}), flow.Alias}}
	for _, s := range c.sets[way] {
		if level := standardLevel(s.level | joins); c.ceiling.Allows(level) {
			set = append(set, leveledChain{c.extend(unitCell{scope, cell{s.chain, def}}), level})
		}
	}
	slices.SortFunc(set, func(a, b leveledChain) int {
		return cmp.Or(cmp.Compare(a.chain, b.chain), cmp.Compare(a.level, b.level))
	})
	return c.number(slices.CompactFunc(set, func(a, b leveledChain) bool { return a.chain == b.chain }))
}

func (c *chains) intern(l cell) cellID {
	id, known := c.interned[l]
	if !known {
		id = cellID(len(c.cells))
		c.cells = append(c.cells, l)
		c.interned[l] = id
	}
	return id
}

func (c *chains) extend(l unitCell) cellID {
	id, known := c.extended[l]
	if !known {
		passed := c.defs(l.before)
		kept := l.before
		for range len(passed) - c.cyclesOf(l.unit).Cut(passed, l.def) {
			kept = c.cells[kept].before
		}
		id = c.intern(cell{kept, l.def})
		c.extended[l] = id
		c.spent += 4 // a cell and its entries are the size of four leveled chains and their keys
	}
	return id
}

func (c *chains) defs(id cellID) []flow.Def {
	var defs []flow.Def
	for ; id != 0; id = c.cells[id].before {
		defs = append(defs, c.cells[id].def)
	}
	slices.Reverse(defs)
	return defs
}

func (c *chains) number(set []leveledChain) uint32 {
	var key []byte
	for _, s := range set {
		key = append(binary.LittleEndian.AppendUint32(key, uint32(s.chain)), byte(s.level))
	}
	way, known := c.numbered[string(key)]
	if !known {
		way = uint32(len(c.sets))
		c.sets = append(c.sets, set)
		c.numbered[string(key)] = way
		c.spent += len(set)
	}
	return way
}

func (c *chains) appendMet(all []Met, coverage *replay.Coverage, p *flowgraph.Program) []Met {
	type arrival struct {
		leveledChain
		use flow.Use
	}
	index := map[arrival]int{}
	for way, tally := range coverage.Chains {
		for _, s := range c.sets[way.ID] {
			if !c.ceiling.Allows(s.level) {
				continue
			}
			i, known := index[arrival{s, way.Use}]
			if !known {
				var entities Requirement
				for _, def := range c.defs(s.chain) {
					entities = append(entities, entity.OfDef(def))
				}
				i = len(all)
				all = append(all, Met{Name: chainsAt(s.level), Entities: append(entities, entity.OfUse(way.Use)).AsWritten(p)})
				index[arrival{s, way.Use}] = i
			}
			m := &all[i]
			m.Hits += tally.Hits
			m.Tests = append(m.Tests, tally.Tests...)
			m.Tests = distinct.Sorted(m.Tests)
		}
	}
	return all
}
