package bt

import (
	"errors"
	"fmt"
	"strings"
)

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

var statusNames = [...]string{"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"}

// String returns the status in capitals, as tree files spell it.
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

func (s Status) isResult() bool { return s >= Running && s <= Skipped }

func (s Status) isFinished() bool { return s == Success || s == Failure }

func statusOf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}
