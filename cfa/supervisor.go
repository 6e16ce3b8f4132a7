package cfa

import "erlflow/cfa/model"

// startChildren calls the start function of each child that a supervisor's init/1 returns (rule 12).
func (s *solver) startChildren(at *site, init Func, callback *model.Callback) {
	if callback.Children == nil {
		return
	}
	a := &modelCall{solver: s, returned: s.result(init)}
	strategy := s.union(a.evalAll(callback.Strategies)...)
	template := s.modules[init.Module].behaviour.TemplateStrategy
	for _, children := range callback.Children {
		s.watch(s.elements(a.eval(children)), tuples, func(start *value) {
			switch {
			case start.isTop():
				at.why |= start.id.openness()
			case s.mayHaveSize(start, 3):
				s.startChild(at, start, strategy, template)
			}
		})
	}
}

// startChild calls a {Module, Name, Args}. Under the template strategy, any further arguments may follow those.
// An unknown strategy opens nothing: further arguments come from a start_child, which is always open.
func (s *solver) startChild(at *site, start *value, strategy *setVar, template string) {
	c := s.newCall(at, Child)
	s.passList(c, start.part(3))
	s.watch(strategy, atoms, func(v *value) {
		if s.shapes.IsAtom(v.shape, template) {
			s.passAnyList(c, start.part(3))
		}
	})
	s.callNamed(c, start.part(1), start.part(2))
}
