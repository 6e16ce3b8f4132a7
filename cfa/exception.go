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

// caught returns the place of the reasons that get to a handler. The runtime and plain code raise their own.
func (s *solver) caught(m *module, handler flowgraph.NodeID, classes []exceptionClass) *place {
	return s.ruled(func(c *cell) {
		s.pull(c, s.unknown)
		for _, class := range classes {
			s.pull(c, s.raised(m, m.protectedBy(handler), class))
		}
	})
}

// raised returns the place of the reasons of one class that leave a region.
func (s *solver) raised(m *module, r region, class exceptionClass) *place {
	exceptions := &s.exceptions[m.base+int32(r)]
	if exceptions.reasons[class] != nil {
		return exceptions.reasons[class]
	}
	exceptions.reasons[class] = s.ruled(func(c *cell) {
		steps := m.stepsIn(r)
		for i := range steps {
			if st := &steps[i]; st.region == r && !st.dead {
				s.pullRaised(c, m, st, class)
			}
		}
		for _, f := range exceptions.callees {
			s.pullFrom(c, s.raisedBy(f, class), 1)
		}
	})
	return exceptions.reasons[class]
}

// regionExceptions is what is raised in one region.
type regionExceptions struct {
	reasons [exceptionClasses]*place
	callees []Func // of its dynamic calls
}

func (s *solver) raisedBy(f Func, class exceptionClass) *place {
	return s.raised(s.modules[f.Module], region(f.ID), class)
}

func (s *solver) pullRaised(c *cell, m *module, st *step, class exceptionClass) {
	switch st.kind {
	case flowgraph.Call:
		if f, ok := m.runs(st); ok {
			s.pullFrom(c, s.raisedBy(f, class), 1)
		}
	case flowgraph.Raise:
		if name, reason := m.Raised(&m.Nodes[st.node]); name == "" || name == classNames[class] {
			s.pull(c, s.term(m, reason))
		}
	case flowgraph.Handler, flowgraph.Finally:
		if _, sure := matchRows(s.matrix(m, st.node), s.classes[class], shape.Any, shape.Any); !sure {
			s.pull(c, s.raised(m, m.protectedBy(st.node), class))
		}
	}
}

// propagateExceptions lets what a function raises come out of a site that calls it.
func (s *solver) propagateExceptions(at *site, f Func) {
	exceptions := &s.exceptions[at.m.base+int32(at.m.regionOf(&at.m.Nodes[at.node.ID]))]
	exceptions.callees = append(exceptions.callees, f)
	for class, reasons := range exceptions.reasons {
		if reasons != nil && reasons.cells != nil {
			s.include(reasons, s.raisedBy(f, exceptionClass(class)))
		}
	}
}
