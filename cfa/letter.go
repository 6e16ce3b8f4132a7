package cfa

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A letter is what is left of a message once the solver is done: enough to tell who could take it.
type letter struct {
	channel   model.Channel
	behaviour *model.Behaviour
	forms     []shape.ID
}

func (l *letter) via() Via {
	switch l.channel {
	case model.Info:
		return Send
	case model.Start:
		return Start
	default:
		return Request
	}
}

// rowsAt returns the rows that can take the letter at a Receive, or at the Import of a callback.
func (p *linked) rowsAt(l *letter, to Node) (rows Rows) {
	u := p.units[to.Module]
	n := &u.Nodes[to.ID]
	for _, form := range l.forms {
		if n.Kind == flowgraph.Import {
			rows |= p.rowsOfCallback(l, u, n.Func, form)
		} else if l.channel == model.Info {
			more, _ := matchRows(u.matrices[to.ID], form)
			rows |= more
		}
	}
	return rows
}

func (p *linked) rowsOfCallback(l *letter, u *unit, f flowgraph.FuncID, form shape.ID) Rows {
	callback, channel := u.behaviour.Callback(u.Module, f), l.channel
	if envelope, ok := p.envelope(form, u.behaviour); ok && channel == model.Info {
		channel, form = envelope.Channel, p.shapes.Element(form, envelope.Size)
	}
	switch head := u.Funcs[f].Head; {
	case callback.On&channel == 0 || !u.behaviour.Speaks(l.behaviour):
		return 0
	case head == 0:
		return AllRows
	default:
		rows, _ := matchRows(u.matrices[head], u.argumentShapes(callback, channel, form)...)
		return rows
	}
}

// Envelopes returns those of a behaviour that the plain message of a node is seen to be.
func (e *Edges) Envelopes(from Node, b *model.Behaviour) (found []model.Envelope) {
	l := e.site(from).letter
	if l == nil || l.channel != model.Info {
		return nil
	}
	for _, form := range l.forms {
		if envelope, ok := e.envelope(form, b); ok && !slices.Contains(found, envelope) {
			found = append(found, envelope)
		}
	}
	return found
}

// settle adds the edges of a message, and returns its letter.
func (s *solver) settle(msg *message) *letter {
	l := &letter{msg.channel, msg.behaviour, s.shapesIn(msg.forms)}
	if len(msg.to) == 0 && msg.why&^Shared == 0 {
		msg.why = Unknown // such as a name that nothing in scope registers
	}
	var strays []Edge
	for _, receiver := range msg.reached {
		to := receiver.receive
		if receiver.fun.ID != 0 {
			to = s.importOf(receiver.fun)
		}
		switch edge := (Edge{From: msg.node, To: to, Rows: s.rowsAt(l, to), Via: l.via()}); {
		case edge.Rows == 0:
		case receiver.fun.ID != 0 || msg.isAtHome(to.Module) || s.isExpected(l, edge):
			s.found = append(s.found, edge)
		default:
			strays = append(strays, edge)
		}
	}
	if s.isCrowd(strays) {
		msg.why |= Crowded
	} else {
		s.found = append(s.found, strays...)
	}
	return l
}

// isAtHome reports whether a module sends a message, or one of its destinations begins there.
func (msg *message) isAtHome(module flowgraph.ModuleID) bool {
	return module == msg.node.Module || slices.ContainsFunc(msg.to, func(p *process) bool {
		return slices.ContainsFunc(p.initial, func(f Func) bool { return f.Module == module })
	})
}

// isExpected reports whether a row at the end of an edge to a Receive names an atom of the letter.
func (s *solver) isExpected(l *letter, edge Edge) bool {
	matrix := s.units[edge.To.Module].matrices[edge.To.ID]
	for row := range matrix.All() {
		sharesTag := func(form shape.ID) bool { return s.shapes.SharesTag(matrix.Row(row)[0], form) }
		if edge.Rows.Has(int(row-matrix.Start)) && slices.ContainsFunc(l.forms, sharesTag) {
			return true
		}
	}
	return false
}

// A process that calls libraries may run any of their receives, and those that
// would take anything, or any pair, would get every message that is sent to it.
const (
	// maxStrayModules is the most modules in which a message is taken to reach receives that do not expect it.
	maxStrayModules = 2
	// maxClients is the most modules that may call such a module. With more, it is a library.
	maxClients = 16
)

func (s *solver) isCrowd(strays []Edge) bool {
	var modules []flowgraph.ModuleID
	for _, edge := range strays {
		if !slices.Contains(modules, edge.To.Module) {
			modules = append(modules, edge.To.Module)
		}
	}
	return len(modules) > maxStrayModules || slices.ContainsFunc(modules, func(m flowgraph.ModuleID) bool { return s.clients[m] > maxClients })
}
