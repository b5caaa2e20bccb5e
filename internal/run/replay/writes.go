package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A move is a recorded write that the edited tree's wiring takes to another entry.
type move struct {
	writer *record.Node
	port   string // "" if it wrote through none
	entry  string // "" if it goes nowhere
}

func (m move) String() string {
	switch {
	case m.entry == "":
		return fmt.Sprintf("%s wrote that value through %s, which no longer leads to an entry.", m.writer.Label(), m.port)
	case m.port == "":
		return fmt.Sprintf("%s now writes that value to {%s}.", m.writer.Label(), m.entry)
	}
	return fmt.Sprintf("%s now writes that value through %s to {%s}.", m.writer.Label(), m.port, m.entry)
}

// route returns the key by which an edited node makes a recorded write, or "" if the write goes nowhere.
// It is false if that depends on which port the recorded node used.
func (e *entries) route(uid int, w recorded.Write) (key string, isSure bool) {
	m, key := move{writer: e.edited.Nodes[uid]}, w.Key
	var to outline.Entry
	for i, name := range w.Ports {
		port, _ := e.edited.Output(uid, name)
		if i > 0 && port.Entry != to {
			return "", false
		}
		m.port, key, to = name, port.Key, port.Entry
	}
	if key != "" {
		m.entry = e.edited.Name(e.edited.Resolve(uid, key))
	}
	e.feeds.wrote(origin{e.edited.twin[uid], m.port}, w.Entry, m.entry)
	if m.entry != e.editedName(w.Entry) {
		e.moved[w.Entry] = m
	}
	return key, true
}

// write makes the writes of a recorded call through the edited node's ports.
func (e *entries) write(c *bt.Context, writes []recorded.Write) {
	uid, made := int(inside.At(c))+1, map[outline.Entry]any{}
	for _, w := range writes {
		if len(w.Ports) == 0 && w.Key == "" {
			e.setOne(w.Entry, w.Value)
			continue
		}
		key, isSure := e.route(uid, w)
		if !isSure {
			e.doubt(uid, "wrote {%s} through one of the ports %q, which now lead to different entries. The trace does not say which; a model of its ports would.", w.Entry, w.Ports)
		}
		if key == "" {
			continue
		}
		to := e.edited.Resolve(uid, key)
		if earlier, isTwice := made[to]; isTwice && !sameInput(earlier, w.Value) {
			e.doubt(uid, "now writes two values to {%s} in one call, and the trace does not say which came last.", e.edited.Name(to))
		}
		made[to] = w.Value
		inside.Write(c, key, engineValue(w.Value))
	}
}

// give makes the writes from before, or after, the program's halt or reset.
func (e *entries) give(t record.Tick, late bool) {
	if !late {
		e.set(t.Early)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Given)) {
		if slices.Contains(t.Late, name) != late || t.Number <= e.inherited && e.inherit(name, t.Given[name]) {
			continue
		}
		if uid, w := e.writerBetweenTicks(t, name); uid == 0 {
			e.fromProgram[name] = true
			e.setOne(name, t.Given[name])
		} else if key, isSure := e.route(uid, w); !isSure {
			e.doubt(uid, "may have written {%s} between two ticks, and the trace does not say through which port.", name)
		} else if key != "" {
			e.setEdited(e.edited.Name(e.edited.Resolve(uid, key)), w.Value)
		}
	}
}

// inherit is for a value that an entry had when the recording began. If a leaf may have written it, then it goes
// where that leaf now writes, and inherit reports so.
func (e *entries) inherit(name string, v any) bool {
	var users, writers []link
	for _, l := range e.feeds.links {
		if twin := e.edited.twin[l.uid]; e.recorded.Name(l.was) == name {
			users = append(users, l)
			if direction := e.edited.Ports(l.uid)[l.port].Direction; direction == spec.Output || direction != spec.Input && e.isWritten(twin, l.port) {
				writers = append(writers, l)
			}
		}
	}
	if !slices.ContainsFunc(users, func(l link) bool { return e.edited.Name(l.is) != e.editedName(name) }) {
		return false
	}
	mayWrite := func(l link) bool { return e.edited.Ports(l.uid)[l.port].Direction != spec.Input }
	if first := users[0]; len(writers) == 0 && slices.ContainsFunc(users, mayWrite) && len(e.feeds.partners(first)) > 0 &&
		!slices.ContainsFunc(users, func(l link) bool { return !first.leadsAlike(l) }) {
		writers = users[:1]
		e.notef("{%s} was set before the recording began, and is taken for a leaf's output, now in {%s}; that is wrong if the program set it", name, e.edited.Name(first.is))
	}
	for _, l := range writers {
		if e.edited.Name(l.is) != e.editedName(name) {
			e.moved[name] = move{e.edited.Nodes[l.uid], l.port, e.edited.Name(l.is)}
		}
		e.feeds.wrote(origin{name: name}, name, e.edited.Name(l.is))
		e.setEdited(e.edited.Name(l.is), v)
	}
	return len(writers) > 0
}

// writerBetweenTicks returns the edited UID of the leaf that is taken to have made a write between ticks, or 0 for the program.
// A trace lists the outputs of Async nodes, and of leaves that the program halts, among the program's own writes.
func (e *entries) writerBetweenTicks(t record.Tick, name string) (uid int, w recorded.Write) {
	const (
		goesOn = 1 + iota
		ends
		isModelled
	)
	best := 0
	for _, running := range slices.Sorted(maps.Keys(e.running)) {
		n, calls := e.recorded.Nodes[running], e.calls[running]
		mayBeAsync, wasHalted := n.Category == string(spec.Action), t.Before > 0 && slices.Contains(t.Late, name)
		candidate, sign := e.story.WriteBy(running, name, t.Given[name]), goesOn
		switch {
		case !mayBeAsync && !wasHalted, len(candidate.Ports) == 0, e.recorded.twin[running] == 0:
			continue
		case !wasHalted && e.leadsElsewhere(e.recorded.twin[running], candidate) && e.isWritten(running, candidate.Ports[0]):
			continue // it writes within its ticks, so it is not Async
		case e.recorded.Ports(running)[candidate.Ports[0]].Direction == spec.Output:
			sign = isModelled
		case e.fromProgram[name]:
			continue
		case len(calls) > 0 && calls[0].Status != spec.Running:
			sign = ends
		}
		if sign > best {
			best, uid, w = sign, e.recorded.twin[running], candidate
		}
	}
	if uid != 0 && e.leadsElsewhere(uid, w) {
		e.notef("{%s} was written between ticks, and the trace does not say by whom; it is taken for the output %s of %s, which was RUNNING",
			name, w.Ports[0], e.edited.Nodes[uid].Label())
	}
	return uid, w
}

// leadsElsewhere reports whether the port of a recorded write now leads to another entry, or to none.
func (e *entries) leadsElsewhere(uid int, w recorded.Write) bool {
	port, writable := e.edited.Output(uid, w.Ports[0])
	return !writable || e.edited.Name(port.Entry) != e.editedName(w.Entry)
}
