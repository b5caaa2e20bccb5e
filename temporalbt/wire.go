package temporalbt

import (
	"encoding/json"
	"fmt"
	"time"
)

// What goes into a history stays there for as long as its run lasts. These names and fields may be added to, but never changed.

const (
	inboxSignal = "inbox"
	stateQuery  = "state"
	haltQuery   = "halt"

	failureType = "TreeFailed"
	faultType   = "TreeFaulted"
)

// Temporal takes 2 MB in a payload and 4 MB in a task. A marker may have a state and as much again for its steps, in base 64.
const (
	mostInState = 640 << 10
	mostInValue = 256 << 10 // or in a step's outcome
)

func checkSize(what string, size, most int) error {
	if size > most {
		return fmt.Errorf("%s takes %d bytes, and may take %d on Temporal; keep large data elsewhere, and its key in an entry", what, size, most)
	}
	return nil
}

// A beginning is a workflow's input. A program in another language gives only Entries.
type beginning struct {
	Entries map[string]json.RawMessage `json:"entries,omitempty"`

	Began time.Time `json:"began,omitzero"` // zero unless the run has continued as new
	Point point     `json:"point,omitzero"`
}

// A point is where a run stands between two turns. Its times count from when the run began.
type point struct {
	Saved   []byte        `json:"saved"`             // a saved.Run
	Edition []byte        `json:"edition,omitempty"` // of the tree, if Saved lacks it; a marker leaves it out unless it has changed
	Now     time.Duration `json:"now"`
	Wake    time.Duration `json:"wake"`
	Refused string        `json:"refused,omitempty"`
}

// An input is something that has happened. The inbox's signal carries one.
type input struct {
	Set    string          `json:"set,omitempty"`
	Send   string          `json:"send,omitempty"`
	Value  json.RawMessage `json:"value,omitempty"`  // from another language
	Stored []byte          `json:"stored,omitempty"` // from Go, with its type

	Step    string `json:"step,omitempty"`
	Outcome []byte `json:"outcome,omitempty"` // a saved.Outcome

	At time.Time `json:"at,omitzero"` // by its sender's clock, since a workflow is not told when a signal or a result came

	isReturn, isCancel bool // which no signal can claim
}

// A turn is what came of some inputs. It is kept in a marker, and replay reads that in place of ticking the tree.
type turn struct {
	Point   point    `json:"point"`
	Waiting []string `json:"waiting,omitempty"`
	Launch  []step   `json:"launch,omitempty"`
	Halt    []halt   `json:"halt,omitempty"`
	Ended   bool     `json:"ended,omitempty"`
}

// A step is an activity's input.
type step struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Path string `json:"path"`
	Data []byte `json:"data"` // a saved.Step
}

// A report is an activity's result.
type report struct {
	Failure string    `json:"failure,omitempty"` // only for people who read the history
	Outcome []byte    `json:"outcome"`
	At      time.Time `json:"at"`
}

// A halt is a [bt.HaltCause].
type halt struct {
	Step   string `json:"step"`
	By     string `json:"by,omitempty"` // a path
	Reason string `json:"reason,omitempty"`
}

// An ending is a workflow's result, or the details of its failure or cancellation.
type ending struct {
	State Info  `json:"state"`
	Point point `json:"point"`
}
