package sim

import (
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// As under Run and Stop, cleanups that outlast the root get ticks of their own. Those are no results of the root.

// A rootState is what a run knows of its root.
type rootState struct {
	last       record.Tick // the latest in which it was ticked, or else the one before which it was stopped
	isStopping bool        // the next tick is part of a stop
}

func (r *rootState) isOver() bool { return r.last.Number > 0 && r.last.Status != spec.Running }

// RootIsRunning reports whether the root was RUNNING when it was last ticked, and has not been stopped.
func (s *Simulation) RootIsRunning() bool { return s.root.last.Status == spec.Running }

// OnlyCleansUp reports whether the next tick leaves the root out, unless a change that is due stops the tree.
func (s *Simulation) OnlyCleansUp() bool {
	return s.root.isStopping || !s.length.isExact && s.root.isOver() && s.instance.CleansUp()
}

func (s *Simulation) tickAt(now time.Duration) (err error) {
	if s.OnlyCleansUp() {
		err = inside.TickCleanups(s.instance, now)
		s.root.isStopping = s.root.isStopping && s.instance.CleansUp()
	} else {
		_, err = s.instance.TickAt(now)
	}
	if !s.last.CleanupsOnly || !s.root.isOver() {
		if s.root.last = s.last; s.root.isOver() && s.hasCleanups {
			s.root.last.Events = slices.Clone(s.last.Events) // the next tick may reuse them
		}
	}
	return err
}

// rootDid completes "the tree …" for a tick.
func rootDid(t record.Tick) string {
	if t.CleanupsOnly {
		return "had ended or been stopped, so only cleanups were ticked"
	}
	return "returned " + t.Status.String()
}

// runningCleanups names those that are RUNNING.
func (s *Simulation) runningCleanups() (names []string) {
	for i, isRunning := range s.running {
		if isRunning && s.outline.IsCleanup(int32(i)) {
			names = append(names, s.header.Nodes[i].Label())
		}
	}
	return names
}
