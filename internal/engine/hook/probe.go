package hook

import (
	"context"
	"time"
)

// A Probe gives an observer what spans need and events do not say. It belongs to the goroutine that ticks.
type Probe interface {
	// RunContext returns the values of the context that Run was given, and has none outside Run.
	RunContext() context.Context
	IsRunning(node int32) bool
	// CleansUp is the instance's, and CleanupsOnly reports whether the tick under way leaves the root out.
	CleansUp() bool
	CleanupsOnly() bool
	// Began returns the time of day at which a leaf started. Call it on hearing that the leaf has started and is RUNNING.
	Began(node int32) time.Time
	// WrapAsync adds values to the context of a node's Async run. It does nothing unless the run started in this tick.
	WrapAsync(node int32, wrap func(context.Context) context.Context)
	// Close ends the cost of Began. Call it once.
	Close()
}
