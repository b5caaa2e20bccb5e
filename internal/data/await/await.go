// Package await has the two ways in which a loop waits: for news, and for a while.
package await

import (
	"context"
	"time"
)

// A Signal says that something has happened since it was last taken. Several sends count as one.
type Signal chan struct{}

// NewSignal returns one that has not been sent.
func NewSignal() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Take reports whether the signal was sent, and clears it.
func (s Signal) Take() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

// Pause reports whether the time passed before ctx ended.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
