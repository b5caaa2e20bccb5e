package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// boundGarbage collects more often than Go would, which lets the heap double, while most of the heap is a tree
// that lives until the command ends. Past a size, collections take too long for that. A user's GOGC comes first.
func boundGarbage() {
	if os.Getenv("GOGC") == "" {
		paceNextCollection(struct{}{})
	}
}

// A command that reads a recording makes garbage all the time. These spare it most collections.
var (
	streamsTicks atomic.Bool // so a small heap may have as much garbage as a larger one
	keepsTicks   atomic.Bool // so the heap grows, and to collect often would mark the same ticks again and again
)

func paceNextCollection(struct{}) {
	const garbage, largestHeap, leastPercent, usualPercent = 16 << 20, 256 << 20, 12, 100
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	percent := usualPercent
	const smallestHeap, growingPercent = 4 << 20, 200 // the first is Go's
	switch live := sample[0].Value.Uint64(); {
	case streamsTicks.Load() && live <= garbage:
		percent = int(100 * garbage / max(live, smallestHeap))
	case keepsTicks.Load() && live < largestHeap:
		percent = growingPercent
	case live > garbage && live < largestHeap:
		percent = max(int(100*garbage/live), leastPercent)
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), paceNextCollection, struct{}{}) // the next collection finds it unused
}
