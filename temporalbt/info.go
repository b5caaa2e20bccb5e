package temporalbt

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// An Info says where a run stands. It is also the answer to the workflow's query "state".
type Info struct {
	_ struct{}

	// Status is the root's: RUNNING, SUCCESS, FAILURE, SKIPPED, FAULT or CANCELLED.
	Status string `json:"status"`
	// Ended is true once the root has ended and no cleanup is left.
	Ended bool `json:"ended"`
	// Reason is the text of the error behind a Status, and Cleanups is that of the cleanups that failed after a halt.
	Reason   string `json:"reason,omitempty"`
	Cleanups string `json:"cleanups,omitempty"`
	// Waiting has the paths of the RUNNING nodes that have no RUNNING child, in the tree's order.
	Waiting []string `json:"waiting,omitempty"`
	// WakesAt is when the run is ticked if nothing happens before. It is zero if it can wait for ever.
	WakesAt time.Time `json:"wakesAt,omitzero"`
	// Entries are the root entries that are set. One that JSON cannot hold, or that is too large in it, is null.
	Entries map[string]json.RawMessage `json:"entries,omitempty"`
	// Refused says what was wrong with the last signal that could not be applied.
	Refused string `json:"refused,omitempty"`
}

var statusNames = map[saved.Ending]string{
	saved.Unfinished: "RUNNING", saved.Succeeded: "SUCCESS", saved.Failed: "FAILURE",
	saved.Skipped: "SKIPPED", saved.Faulted: "FAULT", saved.Cancelled: "CANCELLED",
}

// Info asks a worker where a run stands, so one must be up. For a run that no worker can go on with,
// as after an edit of the tree that was refused, it returns the reason as its error.
func (r *Runs) Info(ctx context.Context, run string) (state Info, err error) {
	id := r.workflowID(run)
	if err := r.whyStuck(ctx, id); err != nil {
		return state, about(run, err)
	}
	answer, err := r.client.QueryWorkflow(ctx, id, "", stateQuery)
	if err == nil {
		err = answer.Get(&state)
	}
	return state, about(run, err)
}

// whyStuck reads the history, since a workflow whose task keeps failing answers no query.
func (r *Runs) whyStuck(ctx context.Context, id string) (why error) {
	described, err := r.client.DescribeWorkflow(ctx, id, "")
	if err != nil || described.RawResponse.GetPendingWorkflowTask().GetAttempt() < 2 {
		return err
	}
	for events := r.client.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return err
		}
		if text := event.GetWorkflowTaskFailedEventAttributes().GetFailure().GetMessage(); strings.HasPrefix(text, cannotGoOn) {
			why = errors.New(text)
		} else if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			why = nil
		}
	}
	return why
}

func (e *execution) state() (Info, error) {
	at := e.last.Point
	run, err := saved.DecodeRun(at.Saved)
	if err != nil {
		return Info{}, err
	}
	instance, err := saved.Decode(run.Instance)
	if err != nil {
		return Info{}, err
	}
	state := Info{
		Status: statusNames[run.Ending], Ended: e.last.Ended, Reason: run.Reason, Cleanups: run.Cleanups,
		Waiting: e.last.Waiting, Entries: jsonEntries{}, Refused: at.Refused,
	}
	if at.Wake != bt.Forever {
		state.WakesAt = e.began.Add(at.Wake)
	}
	room := mostInState // JSON can take six times the bytes
	for _, record := range instance.Entries {
		var entry value.Entry
		if record.Scope != 0 {
			continue
		}
		if err := record.Decode(&entry, e.portTypes); err == nil && entry.Kind() == value.Unset {
			continue
		}
		data, err := json.Marshal(entry.Value().Any())
		if err != nil || len(data) > room {
			data = []byte("null")
		}
		state.Entries[record.Key], room = data, room-len(data)
	}
	return state, nil
}
