// Package record is the trace format: JSON Lines, a Header and then a Tick per line.
// It is stored data, so fields may be added but never change their meaning.
package record

import (
	"time"

	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Version is the format's number.
const Version = 1

// A Header describes a tree well enough to show it without its files.
type Header struct {
	Version int    `json:"ticktree"`
	Tree    string `json:"tree,omitempty"` // the main tree's ID
	Nodes   []Node `json:"nodes"`          // in UID order, which is pre-order

	Began  time.Time `json:"began,omitzero"`   // when tick 1 was, by the wall clock; zero for a simulation
	Sparse bool      `json:"sparse,omitempty"` // only the ticks in which a status changed are there, and their numbers count those alone
	Flat   bool      `json:"flat,omitempty"`   // the tree is not known, and the nodes are only listed under a root that stands for the bag

	Target string           `json:"target,omitempty"` // the release that the tree was compiled for
	Enums  map[string]int64 `json:"enums,omitempty"`  // those that the tree was compiled with

	Specs []*spec.Spec `json:"specs,omitzero"` // of the types whose rules are known; nil in a trace from before there were any
}

// A Node is one node of the expanded tree.
type Node struct {
	UID      int               `json:"uid"`
	Parent   int               `json:"parent"` // 0 for the root
	Type     string            `json:"type"`
	Name     string            `json:"name"`
	Path     outline.Path      `json:"path"`
	Category string            `json:"category,omitempty"` // Action, Condition, Control, Decorator or SubTree, if known
	Custom   bool              `json:"custom,omitempty"`   // not a built-in type, whatever its ID
	Subtree  string            `json:"subtree,omitempty"`  // the ID of the tree that a SubTree calls
	StandIn  string            `json:"stand_in,omitempty"` // the type that ran in its place in a simulation
	Attrs    map[string]string `json:"attrs,omitempty"`    // ports, guards and post scripts, as written
	File     string            `json:"file,omitempty"`
	Line     int               `json:"line,omitempty"`

	SpecNumber int        `json:"spec,omitempty"` // its place in the header's Specs, from 1
	Spec       *spec.Spec `json:"-"`              // that one, or nil; see Rules
}

// A Tick is one pass.
type Tick struct {
	Number int            `json:"tick"`
	Time   float64        `json:"time"` // seconds since tick 1
	Status spec.Status    `json:"status"`
	Events []Event        `json:"events"`        // in the order in which they ended
	Set    map[string]any `json:"set,omitempty"` // entries written since the previous line; nil was unset
	Faults []Fault        `json:"faults,omitempty"`
	Draws  []Draw         `json:"draws,omitempty"` // of the built-ins, in order

	CleanupsOnly bool `json:"cleanups_only,omitempty"` // the root was not ticked, and Status is SKIPPED unless there is a fault

	Given   map[string]any `json:"given,omitempty"`   // what the program wrote before the tick; Set has those keys too
	Before  int            `json:"before,omitempty"`  // how many of Events came between the two ticks, from a halt of the tree
	Late    []string       `json:"late,omitempty"`    // the keys of Given that were written after that halt, or after the reset
	Early   map[string]any `json:"early,omitempty"`   // what the program had written to those keys before that halt
	Reset   bool           `json:"reset,omitempty"`   // the program reset or restored the instance before the tick
	Lost    int            `json:"lost,omitempty"`    // ticks missing just before this one; Set then has every entry
	Took    float64        `json:"took,omitempty"`    // seconds, if timing was on or the tick overran
	Overran float64        `json:"overran,omitempty"` // the period that it outlasted, in seconds
	Lag     float64        `json:"lag,omitempty"`     // how many seconds Time is behind the wall clock, as under TickAt

	Damaged bool `json:"-"` // the Lost ticks went missing from the file, so Set lacks what they wrote
}

// The kinds of Event.
const (
	Start   = "start"
	Running = "running"
	Halt    = "halt"
	Guard   = "guard"
)

// An Event is the end of one node's tick, or its halt.
type Event struct {
	UID    int         `json:"uid"`
	Kind   string      `json:"event"`
	Status spec.Status `json:"status,omitzero"`
	Guard  string      `json:"guard,omitempty"`  // the attribute that gave the result
	Reason string      `json:"reason,omitempty"` // of a FAILURE

	Values map[string]any `json:"values,omitempty"` // the entries that its guard, or a built-in's deciding ports, read
	Wrote  map[string]any `json:"wrote,omitempty"`  // the entries that a program's own node or a mock wrote
	Took   float64        `json:"took,omitempty"`   // seconds without its children, if timing was on

	// Only a log knows these, in seconds. In a trace, all of a tick happens at the tick's Time.
	After  float64 `json:"-"` // from that Time to the change of status; negative for a halt that came Before the tick
	Lasted float64 `json:"-"` // how long it was RUNNING, if it both started and ended in this event
}

// A Draw is what a built-in left to chance. Its Spec says what the number means.
type Draw struct {
	UID     int   `json:"uid"`
	Outcome int64 `json:"drew"`
}

// A Fault stopped a tick. The tick's status is then FAILURE, and its last events are halts.
type Fault struct {
	UID     int    `json:"uid"` // 0 if no node is to blame
	Message string `json:"message"`
}

// An End is a line after a tree's last tick, which says what that tick cannot. Most traces have none.
// After a swap, a new Header may follow it.
type End struct {
	Reason string `json:"end"`
	Lost   int    `json:"lost,omitempty"` // ticks missing after the last line

	// What came after the last tick, if the tree was halted then.
	Time   float64 `json:"time,omitempty"`
	Lag    float64 `json:"lag,omitempty"`
	Events []Event `json:"events,omitempty"`
	Faults []Fault `json:"faults,omitempty"`
}

// The reasons for an End.
const (
	Closed  = "closed"
	Swapped = "swapped" // to a tree that the header does not describe
)
