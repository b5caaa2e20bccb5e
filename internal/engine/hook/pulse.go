package hook

import "time"

// A Pulse shows what an instance is doing while it makes no events.
type Pulse interface {
	// Read may be called by any goroutine. Its answer holds only if the instance stays as it is for a while.
	Read() Beat
	// Cancelled is closed when the context of Run ends, and is nil outside Run. It is for the goroutine that ticks.
	Cancelled() <-chan struct{}
	// Wrote tells the tapes of a write that no node made. It is for the goroutine that ticks.
	Wrote(slot int32)
}

// A Beat is one reading of a Pulse.
type Beat struct {
	Busy bool  // with a tick, a halt or the inbox
	UID  int32 // of the node that was called last; 0 if something else has been called since

	Pace  Pace
	Since time.Time
	For   time.Duration // of Asleep and Quiet, from Since; the longest there is, if it has no end
}

// A Pace is the last thing that was known of an instance's next tick.
type Pace uint8

// The paces.
const (
	Unpaced  Pace = iota
	Awake         // Run is at work
	Asleep        // Run waits
	Returned      // Run has
	Quiet         // whoever ticks it has learnt that it may sleep, by the instance's own clock
)
