package main

import (
	"cmp"
	"context"
	"log"
	"sync"
	"time"
)

// Base stands in for the hardware: wheels in a corridor, with a charger at 0 m. It knows nothing of trees.
type Base struct {
	log *log.Logger

	mu               sync.Mutex
	position, charge int
	moving           bool
}

// Drive blocks until it is at the goal, and reports each metre. Once cancelled, it needs a second to stop.
func (b *Base) Drive(ctx context.Context, goal int, progress func(left int)) error {
	b.log.Printf("driving to %d m", goal)
	defer b.stop()
	for left := b.advance(goal, 0); left > 0; left = b.advance(goal, 1) {
		progress(left)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			b.log.Print("braking")
			time.Sleep(time.Second)
			return ctx.Err()
		}
	}
	progress(0)
	return nil
}

func (b *Base) advance(goal, metres int) (left int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.position += metres * cmp.Compare(goal, b.position)
	b.charge -= 5 * metres
	b.moving = true
	return max(goal-b.position, b.position-goal)
}

func (b *Base) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.moving = false
	b.log.Printf("standing at %d m", b.position)
}

// Battery blocks until the next reading, in percent.
func (b *Base) Battery() int {
	time.Sleep(370 * time.Millisecond)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.position == 0 && !b.moving {
		b.charge = min(b.charge+15, 100)
	}
	return b.charge
}
