package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/plural"
)

// A Target is the pair of BehaviorTree.CPP and Nav2 releases that a robot runs.
type Target uint8

// The targets. With none, a tree runs as the newest releases have it, and may use the names of any.
const (
	NoTarget Target = iota
	Humble
	Iron
	Jazzy
	Kilted
	Lyrical
	Rolling
	BTCPP3 // with no Nav2
	BTCPP4
)

var targetNames = []string{"", "humble", "iron", "jazzy", "kilted", "lyrical", "rolling", "btcpp-3", "btcpp-4"}

// TargetNames lists the names that ParseTarget takes.
func TargetNames() []string { return slices.Clone(targetNames[1:]) }

// ParseTarget reads a name in any letter case.
func ParseTarget(name string) (Target, error) {
	if i := slices.Index(targetNames, strings.ToLower(strings.TrimSpace(name))); i > 0 {
		return Target(i), nil
	}
	return NoTarget, fmt.Errorf("there is no target %.40q; the targets are %s", name, strings.Join(TargetNames(), ", "))
}

func (t Target) String() string { return targetNames[t] }

// In reports whether t is one of some targets.
func (t Target) In(some Targets) bool { return some&(1<<t) != 0 }

// Has reports whether t has a type or a port whose Targets are these.
func (t Target) Has(where Targets) bool { return where == 0 || t.In(where) }

// Targets is a set of targets.
type Targets uint16

// The sets that Specs use.
const (
	Untargeted Targets = 1 << NoTarget
	Version3   Targets = 1<<Humble | 1<<Iron | 1<<BTCPP3
	Version4   Targets = 1<<Jazzy | 1<<Kilted | 1<<Lyrical | 1<<Rolling | 1<<BTCPP4
	NewerOnly          = Untargeted | Version4 // what version 3 lacks
	WithNav2           = (Version3 | Version4) &^ (1<<BTCPP3 | 1<<BTCPP4)
)

// Only returns the set that holds t alone.
func (t Target) Only() Targets { return 1 << t }

// Before returns the ROS distributions that are older than t.
func Before(t Target) Targets { return WithNav2 & (1<<t - 1) }

// Since returns t and the ROS distributions after it.
func Since(t Target) Targets { return WithNav2 &^ Before(t) }

// Names lists the targets in s.
func (s Targets) Names() (names []string) {
	for t := Humble; t <= BTCPP4; t++ {
		if t.In(s) {
			names = append(names, t.String())
		}
	}
	return names
}

// String lists them for a message.
func (s Targets) String() string { return plural.List(s.Names()) }

// IsLackedBy reports whether a ROS distribution has the port's type without the port.
func (p *Port) IsLackedBy(t Target) bool { return t.In(WithNav2) && !t.Has(p.Targets) }
