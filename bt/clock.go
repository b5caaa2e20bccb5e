package bt

import "time"

// A clock gives all nodes of a tick the same instant, and notes when they want the next tick.
// It reads the wall clock only if a node asks.
type clock struct {
	now     time.Duration
	wall    *wallClock // nil until it is first read
	source  clockSource
	rests   bool // somebody has asked when the instance is due, so the promises of controls are worth keeping
	borrows bool // it has needed room for promises, and for nothing else
	wishes
}

type wallClock struct {
	origin time.Time     // of the instance's time; zero if that is to go on from now
	wakeAt time.Duration // the earliest deadline that a node waits for
	late   time.Duration // how long ago it was that a durable run got what this tick is for
}

type clockSource uint8

const (
	wallUnread clockSource = iota // the wall clock, not yet read in this tick
	wallRead
	given // by TickAt or Restore
)

// An instant is when a tick happens: at a given time, or else by the wall clock.
type instant struct {
	isGiven bool
	time    time.Duration
}

func (k *clock) beginTick(at instant) {
	if at.isGiven {
		k.set(at.time)
	} else {
		k.followWall()
	}
}

func (k *clock) followWall() {
	if k.source == given {
		k.wallTime() // the wall clock goes on from here, whether or not a node reads it
	}
	k.source = wallUnread
}

func (k *clock) read() time.Duration {
	if k.source == wallUnread {
		k.now, k.source = k.wallTime(), wallRead
	}
	return k.now
}

// set makes the wall clock, when it is next read, go on from now.
func (k *clock) set(now time.Duration) {
	if k.source != given && k.wall != nil {
		k.wall.origin = time.Time{}
	}
	k.now, k.source = now, given
}

// expire makes the next reading a fresh one.
func (k *clock) expire() {
	if k.source == wallRead {
		k.source = wallUnread
	}
}

// current returns the time between two ticks, when now is only the last reading.
func (k *clock) current() time.Duration {
	if k.source != given && k.wall != nil && !k.wall.origin.IsZero() {
		return k.wallTime()
	}
	return k.now
}

// resume goes on with a tick that began as before, after the program may have restored another time.
// The wall clock goes on from that time, but a given time overrules it.
func (k *clock) resume(before clock) {
	if before.source == given {
		k.now = before.now
	} else if k.source == given {
		k.wallTime()
	}
	k.source = before.source
}

func (k *clock) needWall() *wallClock {
	if k.wall == nil {
		k.wall = &wallClock{}
	}
	return k.wall
}

func (k *clock) wallTime() time.Duration {
	if k.needWall().origin.IsZero() {
		k.wall.origin = time.Now().Add(-k.now)
		return k.now
	}
	return time.Since(k.wall.origin)
}

// wallInstant returns the time of day of this tick. It reads no clock if the instance's time has done so.
func (k *clock) wallInstant() time.Time {
	if k.source == wallRead {
		return k.wall.origin.Add(k.now)
	}
	return time.Now()
}

// reached reports whether a deadline has passed. If not, Run will wake for it.
func (k *clock) reached(deadline time.Duration) bool {
	now := k.read()
	if k.wall == nil {
		return now >= deadline
	}
	if now-k.wall.late >= deadline {
		return true
	}
	k.wall.wakeAt = min(k.wall.wakeAt, deadline)
	return false
}

// forgetWishes precedes a tick of Run.
func (k *clock) forgetWishes() { k.needWall().wakeAt = Forever }

// until returns how long it is to a time, by the wall clock.
func (k *clock) until(t time.Duration) time.Duration {
	if t == Forever {
		return Forever
	}
	return t - k.wallTime()
}
