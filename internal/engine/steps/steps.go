// Package steps is a run that outlives its process, as a state machine with no clock, no goroutine and no store.
// A back end adds those. It keeps the law of steps by going round like this:
//
//  1. It stores each input, and only then gives it to the Machine: an outcome, a value, an event or a cancellation.
//  2. It calls Tick, once or several times, and then Take. It stores what SaveBare then returns, in place of the state and the inputs that led to it.
//  3. Only then does it launch the steps that Take returned, each as a [NewJob].
//
// After LoadBare, the first Take returns the steps that were cut off, with their old IDs and inputs.
package steps

import (
	"errors"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// Options are what a back end decides.
type Options struct {
	// Key begins each StepID, so no other run anywhere may have it. A step keeps its ID if the run is loaded under another.
	Key string
	// Period is how soon a tree that is not quiet is ticked again.
	Period time.Duration
	// TrustsConditions lets a tree sleep once a tick has changed nothing, as if its conditions depended on entries alone.
	TrustsConditions bool
}

// A Machine is one run. It belongs to one goroutine at a time. Values and events go straight to its instance.
type Machine struct {
	in      *bt.Instance
	stepper hook.Stepper
	options Options
	state   saved.Run

	wake             time.Duration
	reason, cleanups error // the originals of the texts in state, in the process in which they arose
}

// New takes over an instance in which nothing has started.
func New(in *bt.Instance, options Options) *Machine {
	m := &Machine{in: in, options: options}
	m.stepper = hook.Engine.Steps(in, func() string {
		m.state.Steps++
		return fmt.Sprintf("%s-%d", options.Key, m.state.Steps)
	})
	return m
}

// LoadBare takes up what SaveBare returned, with the edition that it left out. The Machine must be new, and may have a later edition.
func (m *Machine) LoadBare(data []byte, edition string) error {
	state, err := saved.DecodeRun(data)
	if err == nil && edition != "" {
		state.Instance, err = saved.WithEdition(state.Instance, edition)
	}
	if err != nil {
		return err
	}
	m.state, m.reason = *state, state.Err()
	if m.state.Instance = nil; state.Cleanups != "" {
		m.cleanups = StoredCleanups(state.Cleanups)
	}
	return m.stepper.Load(state.Instance)
}

// StoredCleanups is what is left of errors that wrapped [bt.ErrCleanup], or were faults in a cleanup.
type StoredCleanups string

func (s StoredCleanups) Error() string { return string(s) }
func (StoredCleanups) Unwrap() error   { return bt.ErrCleanup }

// SaveBare returns the state as the last Take left it, without [hook.Host.Edition], which a back end stores only once.
func (m *Machine) SaveBare() (data []byte, err error) {
	state := m.state
	if state.Instance, err = m.stepper.SaveBare(); err != nil {
		return nil, err
	}
	return state.Encode(), nil
}

// Host is for a back end whose instance is the program's own.
func (m *Machine) Host() hook.Host { return m.stepper }

// Adopt is [hook.Stepper.Adopt], for a back end whose steps outlive the process that launched them.
func (m *Machine) Adopt(step []byte) error { return m.stepper.Adopt(step) }

// Deliver is [hook.Stepper.Deliver].
func (m *Machine) Deliver(id string, outcome []byte, reason error) error {
	return m.stepper.Deliver(id, outcome, reason)
}

// Cancel halts the tree, unless its root has ended. The run then goes on until its cleanups have.
func (m *Machine) Cancel(why error) {
	if m.state.Ending == saved.Unfinished {
		m.end(saved.Cancelled, why)
		m.noteCleanups(m.stepper.Halt(why))
	}
}

// Effects are what the back end must do after Take.
type Effects struct {
	Launch []hook.Step
	Halt   []hook.HaltedStep // each still needs its last Deliver, for which other steps may wait
	Wake   time.Duration     // when to Tick again if no input comes first; may be [bt.Forever]
	Ended  bool              // the root has ended or been cancelled, and no cleanup is left
}

// mostYields bounds the ticks of one Tick, for a tree that never stops yielding.
const mostYields = 1000

// Tick ticks the tree at a time since the run began, and again while it yields. It returns when the next is due.
// Deadlines that were set before are judged as of an earlier time,
// so that a Timeout goes by when a result came. New ones count from now, since no step ran meanwhile.
func (m *Machine) Tick(now, asOf time.Duration) (wake time.Duration) {
	for range mostYields {
		if m.HasEnded() {
			break
		}
		wasOpen := m.state.Ending == saved.Unfinished
		ticked := m.tick(now, asOf)
		m.wake = m.wakeAfter(ticked, now)
		if justEnded := wasOpen && m.state.Ending != saved.Unfinished; !ticked.Yielded && !justEnded {
			break
		}
	}
	if m.HasEnded() {
		m.wake = bt.Forever
	}
	return m.wake
}

// Take follows one Tick or several. After an error the Machine must be dropped, and what was stored before is still good.
func (m *Machine) Take() (effects Effects, err error) {
	effects.Wake, effects.Ended = m.wake, m.HasEnded()
	effects.Launch, effects.Halt, err = m.stepper.Take()
	return effects, err
}

// HasEnded is as [Effects.Ended].
func (m *Machine) HasEnded() bool { return m.state.Ending != saved.Unfinished && !m.in.CleansUp() }

var endings = map[bt.Status]saved.Ending{bt.Success: saved.Succeeded, bt.Failure: saved.Failed, bt.Skipped: saved.Skipped}

func (m *Machine) tick(now, asOf time.Duration) hook.Ticked {
	rootEnded := m.state.Ending != saved.Unfinished
	ticked := m.stepper.Tick(now, asOf, rootEnded)
	m.noteCleanups(ticked.FailedCleanups)
	switch status := bt.Status(ticked.Status); {
	case rootEnded:
		m.noteCleanups(ticked.Fault)
	case ticked.Fault != nil:
		m.end(saved.Faulted, ticked.Fault)
	case status != bt.Running:
		m.end(endings[status], m.in.Reason())
	}
	return ticked
}

func (m *Machine) wakeAfter(ticked hook.Ticked, now time.Duration) time.Duration {
	switch {
	case ticked.Wake > now:
		return ticked.Wake
	case m.options.TrustsConditions && ticked.Settled && !ticked.Yielded:
		return ticked.Deadline
	}
	return min(now+m.options.Period, ticked.Deadline)
}

func (m *Machine) end(ending saved.Ending, reason error) {
	if m.state.Ending, m.reason = ending, reason; reason != nil {
		m.state.Reason = reason.Error()
	}
}

func (m *Machine) noteCleanups(err error) {
	if err != nil {
		m.cleanups = errors.Join(m.cleanups, err)
		m.state.Cleanups = m.cleanups.Error()
	}
}

// A Result is how a run ended.
type Result struct {
	Ending   saved.Ending
	Reason   error // of a failure, if it has one; or the fault; or what Cancel was given
	Cleanups error // those that failed after a halt, at any time in the run
}

var statuses = map[saved.Ending]bt.Status{
	saved.Succeeded: bt.Success, saved.Failed: bt.Failure, saved.Skipped: bt.Skipped, saved.Faulted: bt.Failure, saved.Cancelled: bt.Idle,
}

// StatusOf is what every back end returns for a run that has ended so.
func StatusOf(ending saved.Ending) bt.Status { return statuses[ending] }

// Result is complete once Take has said that the run ended.
func (m *Machine) Result() Result {
	result := Result{m.state.Ending, m.reason, m.cleanups}
	if m.state.Reason == "" {
		result.Reason = nil
	}
	return result
}

// NewJob prepares a step. Of the instance it uses only the tree and the agent, so it may be another than the run's.
// Nothing else may be using the instance meanwhile.
func NewJob(in *bt.Instance, step []byte) (hook.Job, error) {
	return hook.Engine.Job(in, step)
}
