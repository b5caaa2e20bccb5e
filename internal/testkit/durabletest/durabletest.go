// Package durabletest is the behaviour that every back end of durable runs must have. Its tests go by real time,
// so that a back end may have a server, and they also pass within a [testing/synctest] bubble.
package durabletest

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
)

// A Backend is a store of runs, and one process or worker that drives them. Its methods fail the test on any error
// but a run's own, and only the test's goroutine calls them. A run's name is unique within its Backend.
type Backend interface {
	// Up starts the process, which takes up the unfinished runs. It makes its instances with tree.New(options...).
	Up(tree *bt.Tree, options ...bt.Option)
	// Down ends the process as a deployment would: steps are cut off, and no run is halted. It returns once they have.
	Down()

	// Start begins a run with some root entries. The process is up. The name of an earlier run starts nothing new.
	Start(run string, entries map[string]any)
	// Result waits for a run to end. The process is up.
	Result(run string) Result

	// Set, Send and Cancel return once the request is stored. The process may be down.
	Set(run, key string, v any)
	Send(run, event string, payload any)
	Cancel(run string)

	// Running returns the paths of a run's RUNNING leaves, in the tree's order. It may lag. The process is up.
	Running(run string) []string
}

// A Result is how a run ended.
type Result struct {
	Status    bt.Status // Idle if it was cancelled, and Failure after a fault
	Cancelled bool
	Err       error // a fault, failed cleanups or the cancellation; only its text is looked at
	Reason    error // as [bt.Instance.Reason]; only its text is looked at

	// Get is as [bt.Instance.Get]. Only integers, texts and booleans are asked for.
	Get func(key string) (any, bool)
}

// An Opener gives a test a new Backend, whose process is down, and closes it once the test has returned.
type Opener func(t *testing.T, test func(*testing.T, Backend))

// Run makes each test a subtest.
func Run(t *testing.T, open Opener) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			open(t, func(t *testing.T, b Backend) { test.run(newWorld(t, b)) })
		})
	}
}
