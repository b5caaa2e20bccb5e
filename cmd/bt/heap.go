package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// boundGarbage collects more often than Go would, which lets the heap double, while most of the heap is a tree
// that lives until the command ends. Past a size, collections take too long for that. A user's GOGC comes first.
func boundGarbage() {
	if os.Getenv("GOGC") == "" {
		paceNextCollection(struct{}{})
	}
}

func paceNextCollection(struct{}) {
	const garbage, largestHeap, leastPercent, usualPercent = 16 << 20, 256 << 20, 12, 100
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	percent := usualPercent
	if live := sample[0].Value.Uint64(); live > garbage && live < largestHeap {
		percent = max(int(100*garbage/live), leastPercent)
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), paceNextCollection, struct{}{}) // the next collection finds it unused
}
