package incident

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A draw is a recorded one of some built-in.
type draw struct {
	tick    int // its place in the timeline's ticks
	outcome int64
}

// deal gives a built-in its recorded draws in turn. One that is asked on every tick goes by time, as the run may
// have more or fewer ticks than the recording.
func (r *run) deal(node int32, lot spec.Lot) (int64, bool) {
	uid := int(node) + 1
	if r.leading != nil {
		return r.leading.deal(uid, lot), true
	}
	all, next := r.draws[uid], r.dealt[uid]
	for next+1 < len(all) && all[next].tick < r.reached && all[next+1].tick <= r.reached && r.pollers[uid] != 0 {
		next++
	}
	isEarly := next < len(all) && all[next].tick > r.reached
	switch {
	case next > 0 && r.pollers[uid] != 0 && (isEarly || next == len(all)) && all[next-1].tick == r.reached && lot.Draw != spec.DrawsTime:
		return all[next-1].outcome, true
	case next == len(all):
		return lot.Least, true
	case lot.Nearest(all[next].outcome) != all[next].outcome:
		r.slips++
	}
	r.dealt[uid] = next + 1
	return all[next].outcome, true
}

// deal makes up a draw that leads to the state in which the timeline begins.
func (l *leader) deal(uid int, lot spec.Lot) int64 {
	children := l.Children[uid]
	switch {
	case lot.Draw == spec.DrawsTime:
		if l.pauses[uid]++; !l.isWaiting(uid) || l.lacksPauses(uid) {
			return lot.Least
		}
		slot, ends := l.endOfWait(uid)
		if !ends {
			return lot.Most
		}
		return l.duration(max(l.leadIn.settles-l.now, 0) + l.leadIn.wait + 1 + slot).Milliseconds()
	case lot.Draw == spec.DrawsTruth:
		if l.strays() != (l.wanted[uid] != spec.Failure) {
			return 1
		}
		return 0
	case l.strays():
		return lot.Only[l.dice.IntN(len(lot.Only))]
	}
	for _, isNext := range []func(child int) bool{func(child int) bool { return l.wasTried(uid, child) }, l.wasRunning} {
		if i := slices.IndexFunc(lot.Only, func(position int64) bool { return isNext(children[position]) }); i >= 0 {
			return lot.Only[i]
		}
	}
	return lot.Least
}

// isWaiting reports whether the timeline begins while a node is RUNNING and none of its children is.
func (l *leader) isWaiting(uid int) bool {
	return l.wasRunning(uid) && !slices.ContainsFunc(l.Children[uid], l.wasRunning)
}

// lacksPauses reports whether a node that pauses between rounds has yet to make as many as the lead-in tries.
func (l *leader) lacksPauses(uid int) bool {
	if l.Nodes[uid].Rules().Flow != spec.Pausing || !l.wasRunning(uid) {
		return false
	}
	wanted := l.leadIn.pauses
	if l.isWaiting(uid) {
		wanted++
	}
	return l.pauses[uid] < wanted
}

// endOfWait returns the slot in which a waiting node's time is up, if the timeline shows that.
func (l *leader) endOfWait(uid int) (slot int, ends bool) {
	for i, t := range l.ticks {
		for _, e := range t.Events {
			switch {
			case e.UID == uid && (e.Kind == record.Halt || e.Kind == record.Guard):
				return 0, false
			case e.UID == uid && e.Status != spec.Running, l.Nodes[e.UID].Parent == uid:
				return l.slots[i], true
			}
		}
	}
	return 0, false
}

// wasTried reports whether a child had had its turn when the timeline began: its parent ran out of children without it.
func (l *leader) wasTried(parent, child int) bool {
	if !l.wasRunning(parent) {
		return false
	}
	for _, t := range l.ticks {
		for _, e := range t.Events {
			if e.UID == child {
				return false
			}
			if e.UID == parent && e.Status != spec.Running {
				return l.Nodes[parent].Rules().GoOn.Has(e.Status.Set())
			}
		}
	}
	return false
}

func (r *run) allDraws() (draws []record.Draw) {
	for _, t := range r.played {
		draws = append(draws, t.Draws...)
	}
	return draws
}
