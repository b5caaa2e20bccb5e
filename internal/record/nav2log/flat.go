package nav2log

import (
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A flatRun makes ticks without a tree. Each label is a child of one root, which is always RUNNING.
type flatRun struct {
	*history
	timeline *timeline
}

func newFlatRun(h *history, line *timeline) (flatRun, record.Header) {
	header, uses := rooted("(no tree)"), map[string]int{}
	for _, l := range h.labels {
		uses[l.name]++
	}
	for i, l := range h.labels {
		path := l.name
		if uses[l.name] > 1 {
			path += "::" + strconv.Itoa(l.uid)
		}
		header.Nodes = append(header.Nodes, record.Node{UID: i + 2, Parent: 1, Type: l.name, Name: l.name, Path: outline.PathOf(path), Custom: true})
	}
	header.Specs, header.Flat = []*spec.Spec{}, true
	return flatRun{h, line}, header
}

func (r flatRun) uidOf(change int) int { return int(r.changes[change].label) + 2 }

func (r flatRun) addMessage(from, to int) {
	var events []record.Event
	started := map[int]int{} // by UID, the event in which it became RUNNING
	for i, c := range r.changes[from:to] {
		if c.isOwnReset {
			continue
		}
		e := record.Event{UID: r.uidOf(from + i), Kind: record.Start, Status: c.to}
		start, isStarted := started[e.UID]
		delete(started, e.UID)
		switch {
		case c.to == spec.Idle && c.from != spec.Running:
			continue
		case c.to == spec.Idle:
			e.Kind = record.Halt
		case c.to == spec.Running:
			started[e.UID] = len(events)
		case isStarted && (c.from == spec.Running || r.labels[c.label].uid != 0): // both are one tick of it
			events[start].UID = 0
		case c.from == spec.Running:
			e.Kind = record.Running
		}
		events = append(events, e)
	}
	if events = slices.DeleteFunc(events, func(e record.Event) bool { return e.UID == 0 }); len(events) == 0 {
		return
	}
	root := record.Event{UID: 1, Kind: record.Running, Status: spec.Running}
	if r.timeline.last.Number == 0 {
		root.Kind = record.Start
	}
	first := max(slices.IndexFunc(r.changes[from:to], func(c change) bool { return c.to != spec.Idle }), 0)
	r.timeline.add(record.Tick{Status: spec.Running, Events: append(events, root)}, r.changes[from+first].at)
}
