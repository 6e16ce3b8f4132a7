package interp

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"erlflow/runner/interp/iolib"
	"erlflow/runner/interp/term"
)

// show prints a term for a message of ours. It leaves out what is too long, so that it cannot reach the memory limit.
func (m *machine) show(t term.Term) (text string) {
	const steps = 1 << 17
	for _, depth := range []int{-1, 50, 12, 4} {
		if term.Bounded(m.config.Release, steps, func(h *term.Heap) {
			text = iolib.Print(h, t, iolib.Style{Depth: depth, Strings: true, Unicode: true}, 1, iolib.LineLength)
		}) {
			m.heap.Work(len(text))
			return text
		}
		m.heap.Work(steps)
	}
	return "..."
}

// explain puts an exception into words, with the frames of its stack trace.
func (m *machine) explain(e *term.Exception) string {
	text, shown := e.Class.String()+": ", 0
	text += strings.ReplaceAll(m.show(e.Reason), "\n", "\n"+strings.Repeat(" ", len(text)))
	for cell, ok := e.Stack.(*term.Cons); ok && shown < traceDepth; cell, ok = cell.Tail.(*term.Cons) {
		entry := term.Elems(cell.Head, 4)
		shown++
		if entry == nil || nameOf(entry[0]) == callModule || nameOf(entry[0]) == "eunit" {
			continue
		}
		text += "\n  in " + m.show(entry[0]) + ":" + m.show(entry[1])
		if term.IsList(entry[2]) {
			text += " with the arguments " + m.show(entry[2])
		} else {
			text += "/" + m.show(entry[2])
		}
		if place, ok := entry[3].(*term.Cons); ok {
			text += m.showPlace(place)
		}
	}
	return text
}

// showPlace prints a location that the machine has made, and nothing for any other.
func (m *machine) showPlace(place *term.Cons) (text string) {
	rest, _ := place.Tail.(*term.Cons)
	if rest == nil {
		return ""
	}
	file, line := term.Elems(place.Head, 2), term.Elems(rest.Head, 2)
	if file == nil || line == nil || file[0] != atomFile || line[0] != atomLine {
		return ""
	}
	return " (" + strings.Trim(m.show(file[1]), `"`) + ":" + m.show(line[1]) + ")"
}

// whereabouts returns the innermost place in the program's own code at which a process is, or "".
func (p *process) whereabouts() string {
	at := p.at
	for _, c := range slices.Backward(p.callers) {
		if at.fn != nil && !at.fn.module.trusted {
			break
		}
		at = c.at
	}
	if at.fn == nil || at.fn.module.trusted {
		at = p.at
	}
	if at.fn == nil || at.fn.mfa.module.String() == callModule {
		return ""
	}
	m := at.fn.module
	if m.trusted {
		return " in " + m.graph.MFA(at.fn.id).String()
	}
	place := m.position(at.node.At)
	return fmt.Sprintf(" in %v (%s:%d)", m.graph.MFA(at.fn.id), place.File, place.Line)
}

// deadlock describes a system in which all processes wait, starting with one of them.
func (s *system) deadlock(first *process) string {
	const mostShown = 10
	text := "deadlock: every process waits for a message, and no timer is running"
	others := slices.DeleteFunc(s.alive(), func(p *process) bool {
		return p == first || p.at.fn != nil && p.at.fn.mfa.module.String() == "eunit" || p == s.running
	})
	for i, p := range slices.Insert(others, 0, first) {
		if i == mostShown {
			return fmt.Sprintf("%s\n  and %d more", text, len(others)+1-i)
		}
		text += "\n  " + s.show(p.pid)
		if p.name != nil {
			text += " (" + s.show(p.name) + ")"
		}
		text += " waits" + p.whereabouts()
	}
	return text
}

// overdue says why a test has not ended within its time.
func (s *system) overdue(p *process, ms int) string {
	if p != nil && p.state == waiting && len(s.queue) == 0 && len(s.timers) == 0 {
		return s.deadlock(p)
	}
	text := fmt.Sprintf("timed out after %v on the virtual clock", time.Duration(ms)*time.Millisecond)
	if p != nil {
		text += p.whereabouts()
	}
	return text
}

// describeStop puts into words what has been recovered from a schedule. Anything unexpected goes on to Run.
func (s *system) describeStop(recovered any) string {
	where := ""
	if s.running != nil {
		where = s.running.whereabouts()
	}
	switch stop := recovered.(type) {
	case nil:
		return ""
	case *term.LimitError:
		return stop.Error() + where
	case *brokenError:
		return stop.Error()
	case *term.Interrupt:
		return stop.Cause.Error() + where
	case *term.Unsupported:
		if where != "" {
			where = ", used" + where
		}
		return "the embedded interpreter does not implement " + stop.What + where + "; use the BEAM runner (--runner beam)"
	}
	panic(recovered)
}
