package cfa

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

type exceptionClass uint8

const (
	thrown exceptionClass = iota
	failed
	exited
	exceptionClasses
)

var classNames = [exceptionClasses]string{"throw", "error", "exit"}

// classesOf returns the classes that a row of a Handler may take.
func (s *solver) classesOf(m *module, row flowgraph.ClauseID) []exceptionClass {
	pattern := s.matrix(m, m.Clauses[row].Node).Row(row)[0]
	var classes []exceptionClass
	for class := range exceptionClasses {
		if s.shapes.Overlap(pattern, s.classes[class]) {
			classes = append(classes, class)
		}
	}
	return classes
}

// caught returns the set variable for the reasons that get to a handler. The runtime and plain code raise their own.
func (s *solver) caught(m *module, handler flowgraph.NodeID, classes []exceptionClass) *setVar {
	return s.lazy(func(q *query) {
		s.pull(q, s.unknown)
		for _, class := range classes {
			s.pull(q, s.raised(m, m.protectedBy(handler), class))
		}
	})
}

// raised returns the set variable for the reasons of one class that leave a region.
func (s *solver) raised(m *module, r region, class exceptionClass) *setVar {
	exceptions := &s.exceptions[m.base+int32(r)]
	if exceptions.reasons[class] != nil {
		return exceptions.reasons[class]
	}
	exceptions.reasons[class] = s.lazy(func(q *query) {
		transfers := m.transfersIn(r)
		for i := range transfers {
			if tr := &transfers[i]; tr.region == r && !tr.dead {
				s.pullRaised(q, m, tr, class)
			}
		}
		for _, f := range exceptions.callees {
			s.pullFrom(q, s.raisedBy(f, class), 1)
		}
	})
	return exceptions.reasons[class]
}

// regionExceptions is what is raised in one region.
type regionExceptions struct {
	reasons [exceptionClasses]*setVar
	callees []Func // of its dynamic calls
}

func (s *solver) raisedBy(f Func, class exceptionClass) *setVar {
	return s.raised(s.modules[f.Module], region(f.ID), class)
}

func (s *solver) pullRaised(q *query, m *module, tr *transfer, class exceptionClass) {
	switch tr.kind {
	case flowgraph.Call:
		if f, ok := m.runs(tr); ok {
			s.pullFrom(q, s.raisedBy(f, class), 1)
		}
	case flowgraph.Raise:
		if name, reason := m.Raised(&m.Nodes[tr.node]); name == "" || name == classNames[class] {
			s.pull(q, s.term(m, reason))
		}
	case flowgraph.Handler, flowgraph.Finally:
		if _, sure := matchRows(s.matrix(m, tr.node), s.classes[class], shape.Any, shape.Any); !sure {
			s.pull(q, s.raised(m, m.protectedBy(tr.node), class))
		}
	}
}

// propagateExceptions lets what a function raises come out of a site that calls it.
func (s *solver) propagateExceptions(at *site, f Func) {
	exceptions := &s.exceptions[at.module.base+int32(at.module.regionOf(&at.module.Nodes[at.node.ID]))]
	exceptions.callees = append(exceptions.callees, f)
	for class, reasons := range exceptions.reasons {
		if reasons != nil && reasons.queries != nil {
			s.include(reasons, s.raisedBy(f, exceptionClass(class)))
		}
	}
}
