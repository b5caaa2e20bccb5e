package live

import (
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	lull     = 5 * time.Second // between ticks, which needs no explaining
	rerun    = time.Second     // between two calls of Run, which is no stop
	hangTime = 2 * time.Second // in one tick
)

// An Activity says why a program makes no ticks. The zero Activity is that of one that does, or that waits at a breakpoint.
type Activity struct {
	State State     `json:"state,omitempty"`
	Node  int       `json:"node,omitempty"`  // in which it is hung, if that is known
	Words string    `json:"words,omitempty"` // sentences, in which {since} and {until} stand for the times
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// A State is a reason for making no ticks.
type State string

// The states.
const (
	Waiting    State = "waiting"
	Stopped    State = "stopped"
	Hung       State = "hung"
	Silent     State = "silent" // and no more is known
	Unanswered State = "unanswered"
)

// A sighting is when a tick was first seen to be under way.
type sighting struct {
	after collect.Last
	at    time.Time
}

// Activity says what the instance is doing. Unless Run ticks it, a hang shows only to one who has been asking for a while.
func (t *Tap) Activity() Activity {
	beat, last := t.pulse.Read(), t.reel.Last()
	if last.At.After(beat.Since) && (beat.Pace == hook.Returned || beat.Pace == hook.Quiet) {
		beat.Pace = hook.Unpaced
	}
	_, paused := t.Paused()
	switch {
	case paused:
		return Activity{}
	case beat.Busy || beat.Pace == hook.Awake:
		return t.hang(beat, last)
	case beat.Pace == hook.Returned && time.Since(beat.Since) >= rerun:
		return Activity{State: Stopped, Since: beat.Since, Words: "Run returned at {since}." + ending(last, " %s.")}
	case beat.Pace != hook.Unpaced && time.Since(beat.Since) < lull, time.Since(last.At) < lull:
		return Activity{}
	case beat.Pace == hook.Asleep || beat.Pace == hook.Quiet:
		return waiting(beat)
	case last.At.IsZero():
		return Activity{State: Silent, Since: t.attached, Words: "The program has made no tick since the monitor was attached, at {since}."}
	case last.Halted || last.Status != spec.Running:
		return Activity{State: Stopped, Since: last.At, Words: ending(last, "%s at {since}, and there has been no tick since.")}
	}
	return Activity{State: Silent, Since: last.At,
		Words: "The last tick was at {since}. The program makes the ticks itself, so it is not known whether another will come."}
}

// ending puts into a format how the tree ended, if it has.
func ending(last collect.Last, format string) string {
	switch {
	case last.Faulted:
		return fmt.Sprintf(format, "A fault halted the tree")
	case last.Halted:
		return fmt.Sprintf(format, "The tree was halted")
	case last.Status == spec.Idle || last.Status == spec.Running:
		return ""
	}
	return fmt.Sprintf(format, "The root finished with "+last.Status.String())
}

func waiting(beat hook.Beat) Activity {
	const woken = "an entry is written or something else wakes it"
	a := Activity{State: Waiting, Since: beat.Since, Words: "It has had nothing to do since {since}, and sleeps "}
	switch {
	case beat.For == bt.Forever:
		a.Words += "until " + woken + "."
	case beat.Pace == hook.Quiet:
		a.Words += fmt.Sprintf("for %v of its own clock, unless %s.", beat.For.Round(time.Millisecond), woken)
	default:
		a.Words, a.Until = a.Words+"until {until}, unless "+woken+".", beat.Since.Add(beat.For)
	}
	return a
}

// hang is for an instance that is at work. The time at a breakpoint does not count.
func (t *Tap) hang(beat hook.Beat, last collect.Last) Activity {
	released := t.lastRelease()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy.at.IsZero() || t.busy.after != last {
		t.busy = sighting{last, time.Now()}
	}
	a, began := Activity{State: Hung, Since: beat.Since, Words: "It has been busy since {since}."}, beat.Since
	switch {
	case beat.Pace == hook.Awake:
	case last.At.IsZero():
		a.Since, a.Words, began = t.attached, "No tick has ended since the monitor was attached, at {since}.", t.busy.at
	default:
		a.Since, a.Words, began = last.At, "The last tick to end was that of {since}.", t.busy.at
	}
	if released.After(a.Since) {
		a.Since, a.Words = released, "It has been busy since it left a breakpoint, at {since}."
	}
	if min(time.Since(began), time.Since(released)) < hangTime {
		return Activity{}
	}
	// Only a program's code can block, so a built-in was merely the last to be called.
	if nodes := t.outline.Nodes; beat.UID > 0 && int(beat.UID) <= len(nodes) && !nodes[beat.UID-1].Impl.IsBuiltin() {
		a.Node = int(beat.UID)
	} else {
		a.Words += " It is not known where: it may be in an observer or an inbox function."
	}
	return a
}
