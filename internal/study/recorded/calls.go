package recorded

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
)

// A Call is one recorded tick or halt of a node.
type Call struct {
	*record.Event
	Steps  []*record.Event // what its children did meanwhile
	Writes []Write         // in the order of their entries' names
}

// A Write is a value that one of the program's nodes put in an entry.
type Write struct {
	Entry string   // its name in the trace
	Ports []string // those that lead there, in order; a trace does not say which of several was used
	Key   string   // if there is none, what the node may have called the entry; "" if it had no name for it
	Value any
}

// Calls sorts a tick's events by the UID of their node. A result that a guard gave is no call.
func (t *Tree) Calls(tick record.Tick) (ticks, halts map[int][]Call) {
	ticks, halts = map[int][]Call{}, map[int][]Call{}
	steps := map[int][]*record.Event{} // by node, its children's events in a call that has not ended
	for i := range tick.Events {
		e := &tick.Events[i]
		call := Call{Event: e, Steps: steps[e.UID]}
		for _, name := range slices.Sorted(maps.Keys(e.Wrote)) {
			call.Writes = append(call.Writes, t.WriteBy(e.UID, name, e.Wrote[name]))
		}
		switch e.Kind {
		case record.Start, record.Running:
			ticks[e.UID] = append(ticks[e.UID], call)
		case record.Halt:
			halts[e.UID] = append(halts[e.UID], call)
		}
		delete(steps, e.UID)
		if parent := t.Nodes[e.UID].Parent; parent != 0 {
			steps[parent] = append(steps[parent], e)
		}
	}
	return ticks, halts
}

// WriteBy works out how a node could have written an entry.
func (t *Tree) WriteBy(uid int, entry string, v any) Write {
	w := Write{Entry: entry, Value: v}
	for name := range t.Ports(uid) {
		if port, writable := t.Output(uid, name); writable && t.Name(port.Entry) == entry {
			w.Ports = append(w.Ports, name)
		}
	}
	if slices.Sort(w.Ports); len(w.Ports) > 0 {
		return w
	}
	for _, key := range slices.Concat([]string{LocalKey(entry)}, slices.Sorted(t.remappedKeys(uid)), []string{"@" + entry}) {
		if t.Name(t.Resolve(uid, key)) == entry {
			w.Key = key
			break
		}
	}
	return w
}
