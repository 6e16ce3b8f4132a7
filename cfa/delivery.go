package cfa

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// messageFacts is what is left of a message once the solver is done: enough to tell who could take it.
type messageFacts struct {
	channel   model.Channel
	behaviour *model.Behaviour
	payloads  []shape.ID
}

func (sent *messageFacts) via() Via {
	switch sent.channel {
	case model.Info:
		return Send
	case model.Start:
		return Start
	default:
		return Request
	}
}

// rowsAt returns the rows that can take the message at a Receive, or at the Import of a callback.
func (l *linked) rowsAt(sent *messageFacts, to Node) (rows Rows) {
	m := l.linkedModules[to.Module]
	n := &m.Nodes[to.ID]
	for _, payload := range sent.payloads {
		if n.Kind == flowgraph.Import {
			rows |= l.rowsOfCallback(sent, m, n.Func, payload)
		} else if sent.channel == model.Info {
			more, _ := matchRows(m.matrices[to.ID], payload)
			rows |= more
		}
	}
	return rows
}

func (l *linked) rowsOfCallback(sent *messageFacts, m *linkedModule, f flowgraph.FuncID, payload shape.ID) Rows {
	callback := m.behaviour.Callback(m.Module, f)
	channel := sent.channel
	if envelope, ok := l.envelope(payload, m.behaviour); ok && channel == model.Info {
		channel = envelope.Channel
		payload = l.shapes.Element(payload, envelope.Size)
	}
	switch head := m.Funcs[f].Head; {
	case callback.On&channel == 0 || !m.behaviour.Speaks(sent.behaviour):
		return 0
	case head == 0:
		return AllRows
	default:
		rows, _ := matchRows(m.matrices[head], m.argumentShapes(callback, channel, payload)...)
		return rows
	}
}

// Envelopes returns those of a behaviour that the plain message of a node is seen to be.
func (e *Edges) Envelopes(from Node, b *model.Behaviour) (found []model.Envelope) {
	sent := e.site(from).message
	if sent == nil || sent.channel != model.Info {
		return nil
	}
	for _, payload := range sent.payloads {
		if envelope, ok := e.envelope(payload, b); ok && !slices.Contains(found, envelope) {
			found = append(found, envelope)
		}
	}
	return found
}

// finishMessage adds the edges of a message, and returns what is left of it.
func (s *solver) finishMessage(msg *message) *messageFacts {
	sent := &messageFacts{msg.channel, msg.behaviour, s.shapesIn(msg.payloadShapes)}
	if len(msg.to) == 0 && msg.why&^Shared == 0 {
		msg.why = Unknown // such as a name that nothing in scope registers
	}
	var unexpected []Edge
	for _, receiver := range msg.reached {
		to := receiver.receive
		if receiver.fun.ID != 0 {
			to = s.importOf(receiver.fun)
		}
		edge := Edge{From: msg.node, To: to, Rows: s.rowsAt(sent, to), Via: sent.via()}
		switch {
		case edge.Rows == 0:
		case receiver.fun.ID != 0 || msg.isLocalTo(to.Module) || s.isExpected(sent, edge):
			s.found = append(s.found, edge)
		default:
			unexpected = append(unexpected, edge)
		}
	}
	if s.isCrowded(unexpected) {
		msg.why |= Crowded
	} else {
		s.found = append(s.found, unexpected...)
	}
	return sent
}

// isLocalTo reports whether a module sends a message, or one of its destinations begins there.
func (msg *message) isLocalTo(module flowgraph.ModuleID) bool {
	return module == msg.node.Module || slices.ContainsFunc(msg.to, func(p *process) bool {
		return slices.ContainsFunc(p.initial, func(f Func) bool { return f.Module == module })
	})
}

// isExpected reports whether a row at the end of an edge to a Receive names an atom of the message.
func (s *solver) isExpected(sent *messageFacts, edge Edge) bool {
	matrix := s.linkedModules[edge.To.Module].matrices[edge.To.ID]
	for row := range matrix.All() {
		sharesTag := func(payload shape.ID) bool { return s.shapes.SharesTag(matrix.Row(row)[0], payload) }
		if edge.Rows.Has(int(row-matrix.Start)) && slices.ContainsFunc(sent.payloads, sharesTag) {
			return true
		}
	}
	return false
}

// A process that calls libraries may run any of their receives, and those that
// would take anything, or any pair, would get every message that is sent to it.
const (
	// maxUnexpectedModules is the most modules in which a message is taken to reach receives that do not expect it.
	maxUnexpectedModules = 2
	// maxClients is the most modules that may call such a module. With more, it is a library.
	maxClients = 16
)

// isCrowded reports whether some receives that do not expect a message are too many, or in a library, to get its edges (rule 10).
func (s *solver) isCrowded(unexpected []Edge) bool {
	var modules []flowgraph.ModuleID
	for _, edge := range unexpected {
		if !slices.Contains(modules, edge.To.Module) {
			modules = append(modules, edge.To.Module)
		}
	}
	return len(modules) > maxUnexpectedModules || slices.ContainsFunc(modules, func(m flowgraph.ModuleID) bool { return s.clients[m] > maxClients })
}
