package spec

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// Status is bt.Status for the packages that do not import the engine. The two have the same numbers.
type Status uint8

// A tick returns any status but Idle.
const (
	Idle Status = iota
	Running
	Success
	Failure
	Skipped
)

var statusNames = [...]string{"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"}

func (s Status) String() string {
	if s > Skipped {
		return fmt.Sprintf("Status(%d)", uint8(s))
	}
	return statusNames[s]
}

// MarshalText returns what String does.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status in any letter case.
func (s *Status) UnmarshalText(text []byte) error {
	for i, name := range statusNames {
		if strings.EqualFold(strings.TrimSpace(string(text)), name) {
			*s = Status(i)
			return nil
		}
	}
	return errors.New("want SUCCESS, FAILURE, RUNNING or SKIPPED")
}

// IsFinished reports whether s is SUCCESS or FAILURE.
func (s Status) IsFinished() bool { return s == Success || s == Failure }

// Set returns the set that holds s alone.
func (s Status) Set() Set { return 1 << s & Anything }

// A Set is a set of the statuses that a tick returns.
type Set uint8

// The sets of one status, and two common unions.
const (
	Runs     Set = 1 << Running
	Succeeds Set = 1 << Success
	Fails    Set = 1 << Failure
	Skips    Set = 1 << Skipped

	Finishes = Succeeds | Fails
	Anything = Finishes | Runs | Skips
)

// Has reports whether s holds any of some.
func (s Set) Has(some Set) bool { return s&some != 0 }

// If returns s, or nothing if the condition is false.
func (s Set) If(condition bool) Set {
	if condition {
		return s
	}
	return 0
}

// Only returns the one status that s holds, or Idle if it holds none or several.
func (s Set) Only() Status {
	if bits.OnesCount8(uint8(s)) != 1 {
		return Idle
	}
	return Status(bits.TrailingZeros8(uint8(s)))
}

// All lists the statuses in s.
func (s Set) All() (all []Status) {
	for _, status := range [...]Status{Success, Failure, Running, Skipped} {
		if s.Has(status.Set()) {
			all = append(all, status)
		}
	}
	return all
}

const setSeparator = " or "

func (s Set) String() string {
	var names []string
	for _, status := range s.All() {
		names = append(names, status.String())
	}
	return strings.Join(names, setSeparator)
}

// MarshalText returns what String does.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Set) UnmarshalText(text []byte) error {
	*s = 0
	if len(text) == 0 {
		return nil
	}
	for name := range strings.SplitSeq(string(text), setSeparator) {
		var status Status
		if err := status.UnmarshalText([]byte(name)); err != nil {
			return err
		}
		*s |= status.Set()
	}
	return nil
}
