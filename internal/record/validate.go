package record

import (
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func (h Header) validate() error {
	switch {
	case h.Version == 0:
		return errors.New(`this is not a trace: its first line has no "ticktree" field`)
	case h.Version != Version:
		return fmt.Errorf("the trace has format %d, and this version reads format %d", h.Version, Version)
	case len(h.Nodes) == 0:
		return errors.New("the header has no nodes")
	}
	var above []int // the path to the last node
	for i, n := range h.Nodes {
		if n.UID != i+1 {
			return fmt.Errorf("node number %d has uid %d; nodes must be in UID order", i+1, n.UID)
		}
		if n.SpecNumber < 0 || n.SpecNumber > len(h.Specs) {
			return fmt.Errorf("node %d has spec %d, but the header lists %d", n.UID, n.SpecNumber, len(h.Specs))
		}
		for len(above) > 0 && above[len(above)-1] != n.Parent {
			above = above[:len(above)-1]
		}
		if len(above) == 0 && (i > 0 || n.Parent != 0) {
			return fmt.Errorf("node %d cannot have parent %d; nodes must be one tree, in pre-order", n.UID, n.Parent)
		}
		if above = append(above, n.UID); len(above) > outline.MaxDepth+1 {
			return fmt.Errorf("the tree is more than %d levels deep", outline.MaxDepth)
		}
	}
	return nil
}

// longest keeps times within a time.Duration.
const longest = 9.2e9

func isDuration(seconds float64) bool { return seconds >= 0 && seconds <= longest }

func (l *line) validate(nodes, last int) error {
	if l.End != "" {
		return (&Tick{Number: last + 1, Status: spec.Failure, Time: l.Time, Lag: l.Lag, Events: l.Events, Faults: l.Faults}).validate(nodes, last)
	}
	return l.Tick.validate(nodes, last)
}

func (t *Tick) validate(nodes, last int) error {
	switch {
	case t.Number < 1:
		return errors.New(`this line is not a tick: it needs a "tick" number of 1 or more`)
	case t.Number <= last:
		return fmt.Errorf("tick %d comes after tick %d", t.Number, last)
	case t.Status == spec.Idle:
		return fmt.Errorf("tick %d has no status", t.Number)
	case t.Before < 0 || t.Before > len(t.Events):
		return fmt.Errorf(`"before" is %d, but tick %d has %d events`, t.Before, t.Number, len(t.Events))
	case !isDuration(max(t.Time, -t.Time)) || !isDuration(max(t.Lag, -t.Lag)) || !isDuration(t.Took) || !isDuration(t.Overran):
		return fmt.Errorf("tick %d has a time that is out of range", t.Number)
	}
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.UID < 1 || e.UID > nodes:
			return fmt.Errorf("an event names node %d, but the header has nodes 1 to %d", e.UID, nodes)
		case e.Kind != Start && e.Kind != Running && e.Kind != Halt && e.Kind != Guard:
			return fmt.Errorf("node %d has an unknown event %q", e.UID, e.Kind)
		case e.Kind != Halt && e.Status == spec.Idle:
			return fmt.Errorf("the %s event of node %d has no status", e.Kind, e.UID)
		case !isDuration(e.Took):
			return fmt.Errorf("node %d has a time that is out of range", e.UID)
		}
	}
	for _, d := range t.Draws {
		if d.UID < 1 || d.UID > nodes {
			return fmt.Errorf("a draw names node %d, but the header has nodes 1 to %d", d.UID, nodes)
		}
	}
	for _, f := range t.Faults {
		if f.UID < 0 || f.UID > nodes {
			return fmt.Errorf("a fault names node %d, but the header has nodes 1 to %d", f.UID, nodes)
		}
	}
	return nil
}
