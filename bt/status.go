package bt

import "github.com/ticktree/ticktree/internal/tree/spec"

// Status is the state of a node, and the result of its tick.
type Status uint8

// A tick returns any status but Idle.
const (
	Idle Status = iota
	Running
	Success
	Failure
	Skipped
)

// String returns the status in capitals, as tree files spell it.
func (s Status) String() string { return spec.Status(s).String() }

// MarshalText returns what String does.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status in any letter case.
func (s *Status) UnmarshalText(text []byte) error { return (*spec.Status)(s).UnmarshalText(text) }

func (s Status) isResult() bool { return s >= Running && s <= Skipped }

func (s Status) isFinished() bool { return s == Success || s == Failure }

func statusOf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}
