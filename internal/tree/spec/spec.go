// Package spec says what a node type means, as plain data. Each type's Spec stands beside its code, and
// whatever reasons about a tree without running it goes by these fields and never by a type's name.
//
// Traces store Specs as JSON, so a field never changes its meaning. A reader ignores a field that it does not
// know. A type that would be misread without some new field therefore needs a new Flow, of which old readers
// claim nothing.
package spec

import (
	"fmt"
	"math"
)

// A Spec describes a node type. It never changes once it is built.
type Spec struct {
	ID         string   `json:"id"`
	Doc        string   `json:"-"` // its row in the manual
	Category   Category `json:"category,omitempty"`
	Origin     Origin   `json:"origin,omitempty"`
	Ports      []Port   `json:"ports,omitempty"`
	OtherPorts bool     `json:"other_ports,omitempty"` // it takes any attribute besides
	Children   Range    `json:"children,omitzero"`

	Targets   Targets `json:"-"` // where it exists; none is everywhere
	Differs   string  `json:"-"` // how it behaves otherwise than the type that its ID means with no target
	HoldsName bool    `json:"-"` // it has always been one of Ticktree's, so no file that once loaded uses its name more loosely
	Portable  string  `json:"-"` // what to write for a robot that lacks the type

	Flow        Flow           `json:"flow,omitempty"`
	GoOn        Set            `json:"go_on,omitempty"`         // the results of a child that lead to the next child or round
	Results     map[Status]Set `json:"results,omitempty"`       // what it returns in place of a result that its flow gives
	Alone       Set            `json:"alone,omitempty"`         // what it returns without ticking a child, beside a Result port's value
	Withholds   Phases         `json:"withholds,omitzero"`      // when a decorator may do that
	Yields      bool           `json:"yields,omitempty"`        // it waits a tick before going on from a child that ended at once
	Rechecks    bool           `json:"rechecks,omitempty"`      // a Branch asks its first child on every tick
	WaitsForAll bool           `json:"waits_for_all,omitempty"` // a SideBySide ends only when every child has
	Keeps       Memory         `json:"keeps,omitzero"`
	Trigger     Trigger        `json:"trigger,omitzero"`
	Draws       Draw           `json:"draws,omitempty"`

	// SavesProgress says that, while it ticks a child, its memory and inputs tell all that it will do next.
	// A proof then need not tell apart the ways in which the tick came there.
	SavesProgress bool `json:"-"`

	Logs  Logging `json:"logs,omitzero"`
	Words Words   `json:"words,omitzero"`
}

// A Category is a node type's tag in a model.
type Category string

// The categories.
const (
	Action    Category = "Action"
	Condition Category = "Condition"
	Control   Category = "Control"
	Decorator Category = "Decorator"
	SubTree   Category = "SubTree"
)

// IsLeaf reports whether nodes of the category have no children.
func (c Category) IsLeaf() bool { return c == Action || c == Condition }

// Children returns how many children a type of the category takes, unless it says otherwise.
func (c Category) Children() Range {
	switch c {
	case Decorator:
		return Exactly(1)
	case Control:
		return AtLeast(1)
	}
	return Range{}
}

// An Origin says whose node type it is.
type Origin string

// The origins.
const (
	Program  Origin = ""         // a program's own, or nobody has said
	BTCPP    Origin = "btcpp"    // BehaviorTree.CPP has it, so no tree means anything else by its name
	Ticktree Origin = "ticktree" // it is built in here alone
	Nav2     Origin = "nav2"
)

// IsBuiltin reports whether package bt has the type.
func (s *Spec) IsBuiltin() bool { return s.Origin == BTCPP || s.Origin == Ticktree }

// Unlimited is the Most of a Range that has no end.
const Unlimited = math.MaxInt32

// A Range is how many children a type takes.
type Range struct {
	Least int `json:"least"`
	Most  int `json:"most"`
}

// Exactly returns the Range of one number.
func Exactly(n int) Range { return Range{n, n} }

// AtLeast returns the Range that has no end.
func AtLeast(n int) Range { return Range{n, Unlimited} }

// Has reports whether a number of children is within r.
func (r Range) Has(children int) bool { return children >= r.Least && children <= r.Most }

func (r Range) String() string {
	switch {
	case r.Most == 0:
		return "no children"
	case r == Exactly(1):
		return "exactly 1 child"
	case r.Most == r.Least:
		return fmt.Sprintf("exactly %d children", r.Least)
	case r == AtLeast(1):
		return "at least 1 child"
	case r.Most == Unlimited:
		return fmt.Sprintf("at least %d children", r.Least)
	}
	return fmt.Sprintf("%d to %d children", r.Least, r.Most)
}

// Phases are the moments at which a decorator can be ticked.
type Phases struct {
	AtStart bool `json:"at_start,omitempty"` // it is IDLE
	Between bool `json:"between,omitempty"`  // it is not IDLE, and its child is not RUNNING
	MidRun  bool `json:"mid_run,omitempty"`  // its child is RUNNING, and is halted if it is not ticked
}

// At reports whether p has the phase in which a decorator and its child have these statuses.
func (p Phases) At(own, child Status) bool {
	switch {
	case own == Idle:
		return p.AtStart
	case child == Running:
		return p.MidRun
	}
	return p.Between
}

// The common Phases. With UnlessRunning, a decorator lets a started child run to its end.
var (
	UnlessRunning = Phases{AtStart: true, Between: true}
	Anytime       = Phases{AtStart: true, Between: true, MidRun: true}
)

// Memory is what a node remembers from tick to tick.
type Memory struct {
	Holds Content `json:"holds"`
	Kept  bool    `json:"kept,omitempty"` // it may outlast the node's end
}

// A Content is a kind of memory.
type Content string

// The kinds of memory.
const (
	NoMemory    Content = ""
	Position    Content = "position" // of a child
	Count       Content = "count"    // of rounds or items
	Deadline    Content = "deadline"
	LastResult  Content = "result" // of its child
	Flag        Content = "flag"
	WriteCount  Content = "write_count"  // of the entry that it watches
	TimedResult Content = "timed_result" // a result that it stands by, and until when
	TimedCount  Content = "timed_count"  // of rounds, and when the next may begin
	Stage       Content = "stage"        // how far it is with its work and its cleanup
	Baseline    Content = "baseline"     // from which a condition measures
)

// HasDeadline reports whether memory of this kind begins with an instant.
func (c Content) HasDeadline() bool { return c == Deadline || c == TimedResult || c == TimedCount }

// A Trigger is what a gate would measure on the robot. A scenario scripts it, and a proof leaves it free.
type Trigger struct {
	Means   string `json:"means"`
	Default bool   `json:"default,omitempty"` // its value if nothing scripts it
}

// HasTrigger reports whether what the type does depends on the world, and not only on the tree.
func (s *Spec) HasTrigger() bool { return s.Trigger.Means != "" }

// Logging is how a node shows in BehaviorTree.CPP's logs, which hold only changes of status.
// With the zero Logging it becomes RUNNING when it is entered, and resets its children before it ends.
type Logging struct {
	Quiet      bool `json:"quiet,omitempty"`       // it does not become RUNNING on entry
	QuietAlone bool `json:"quiet_alone,omitempty"` // it does so only if it goes on to tick its child
	ResetsLate bool `json:"resets_late,omitempty"` // it resets its child after its own result
}

// Words are the phrases in which a node's own decisions are explained. In them these stand for facts of the run:
//
//	{attr NAME}      NAME="its text"
//	{ports NAME}     the same in brackets after a space, or nothing if the tree does not give the port
//	{values}         the entries that it read, in brackets after a space
//	{drawn}          " (418ms)", the time that it drew for this wait, if the trace has that
//	{since start}    ", having started at tick 3"
//	{ended}          " at tick 3", when it last ended
//	{child}          the child's name
//	{child did}      "Move failed", in this tick
//	{child which}    "Move, which failed"
//	{child ended}    "Move failed at tick 3"
//	{after success}  " after Move succeeded at tick 3", if that was its last result
type Words struct {
	Alone        string   `json:"alone,omitempty"`         // "it …", when it ticked no child
	AloneSuccess string   `json:"alone_success,omitempty"` // the same, if that differs for SUCCESS
	Changes      string   `json:"changes,omitempty"`       // "because …", when its result is not its child's
	Restarts     string   `json:"restarts,omitempty"`      // "it …", when it was RUNNING and started its child
	Rounds       string   `json:"rounds,omitempty"`        // what the rounds of a Repeating node are called
	Modes        []string `json:"modes,omitempty"`         // "it …", when it runs each child of a node whose flow is Modes
	Cuts         string   `json:"cuts,omitempty"`          // "it …", when it keeps halting its child
	Cure         string   `json:"cure,omitempty"`          // what to do if it makes the tree flap
}
