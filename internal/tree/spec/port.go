package spec

import (
	"iter"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A Port is one port of a node type.
type Port struct {
	Name       string      `json:"name"`
	Direction  Direction   `json:"direction"`
	Role       Role        `json:"role,omitempty"`
	Default    string      `json:"default,omitempty"`
	HasDefault bool        `json:"-"`
	Required   bool        `json:"-"` // a tree that leaves it out does not load
	Type       string      `json:"-"` // in C++ spelling; "" takes anything
	Go         *value.Type `json:"-"` // nil unless a Go program described the port
	Doc        string      `json:"-"`

	Targets    Targets `json:"-"` // where it exists; none is everywhere
	ReadOnce   Targets `json:"-"` // where the robot reads it only when it creates the tree
	NeedsEntry bool    `json:"-"` // a literal will not do
}

// A Direction is a port's tag in a model.
type Direction string

// The directions.
const (
	Input  Direction = "input_port"
	Output Direction = "output_port"
	InOut  Direction = "inout_port"
)

// A Role is what a port's value does to the node's flow. Most ports have none.
type Role string

// The roles.
const (
	Script Role = "script" // a script to run
	Test   Role = "test"   // a script whose last value decides
	Score  Role = "score"  // an expression by which its parent ranks it

	Watches Role = "watches" // names the entry whose writes it looks for
	Sets    Role = "sets"    // names the entry that it writes
	Unsets  Role = "unsets"  // names the entry that it unsets
	Copies  Role = "copies"  // the value that it writes; it fails only if this is an entry that is unset

	Event   Role = "event"   // names the events that it takes, which come from outside the tree
	Payload Role = "payload" // what such an event carries

	Weights Role = "weights" // how likely each child is to be drawn
	Share   Role = "share"   // a probability, or another number from 0 to 1
	Longest Role = "longest" // the most milliseconds that it waits
	Growth  Role = "growth"  // the factor from one wait to the next

	Rounds    Role = "rounds"     // how often the child may go on; -1 is endless
	Retries   Role = "retries"    // how often the first child may be tried again
	Items     Role = "items"      // a list, with a round for each item
	Successes Role = "successes"  // how many children must succeed; a negative count goes back from all
	Failures  Role = "failures"   // how many must fail, likewise
	Wait      Role = "wait"       // milliseconds from its start in which it only returns RUNNING
	Duration  Role = "duration"   // any other time, in milliseconds
	Rate      Role = "rate"       // times a second
	Result    Role = "result"     // what it returns when it answers alone
	SkipsDone Role = "skips_done" // whether it then skips, or repeats the result that it keeps
	Subject   Role = "subject"    // what a Switch matches
	Case      Role = "case"       // the value for one child of a Switch
	StartAt   Role = "start_at"   // the position of the child to begin at
	OnHalt    Role = "on_halt"    // whether a halt ticks the last child once
	Wraps     Role = "wraps"      // whether the first child follows the last

	Margin    Role = "margin"    // by how much a child must outscore the running one
	Picks     Role = "picks"     // the name of the child to tick
	Otherwise Role = "otherwise" // the name of the child to tick if no other is picked
)

// IsScript reports whether the port's text is a script.
func (p *Port) IsScript() bool { return p.Role == Script || p.Role == Test || p.Role == Score }

// IsKey reports whether the port's text names an entry, with or without braces.
func (p *Port) IsKey() bool { return p.Role == Watches || p.Role == Sets || p.Role == Unsets }

// Port returns the port of that name, or nil.
func (s *Spec) Port(name string) *Port {
	for i := range s.Ports {
		if s.Ports[i].Name == name {
			return &s.Ports[i]
		}
	}
	return nil
}

// PortFor returns the first port that has a role, or nil.
func (s *Spec) PortFor(role Role) *Port {
	for i := range s.Ports {
		if s.Ports[i].Role == role {
			return &s.Ports[i]
		}
	}
	return nil
}

// TakesEvents reports whether the node's result depends on what the program sends.
func (s *Spec) TakesEvents() bool { return s.PortFor(Event) != nil }

// NamesFor returns the names of the ports that have a role.
func (s *Spec) NamesFor(role Role) (names []string) {
	for _, port := range s.Ports {
		if port.Role == role {
			names = append(names, port.Name)
		}
	}
	return names
}

// NameFor returns the name of the first port that has a role, or "".
func (s *Spec) NameFor(role Role) string {
	if port := s.PortFor(role); port != nil {
		return port.Name
	}
	return ""
}

// PortNames lists the names of the ports.
func (s *Spec) PortNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, port := range s.Ports {
			if !yield(port.Name) {
				return
			}
		}
	}
}
