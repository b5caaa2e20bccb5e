package incident

import (
	"math/rand/v2"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A leadIn is some made-up ticks that bring a new tree into the state in which a timeline begins. After a detour, which uses
// up retries and turns, the leaves answer what leads to the nodes that were RUNNING. Then it waits, which uses up timers.
type leadIn struct {
	seed   uint64 // 0 for no chance at all
	detour int    // ticks
	wait   int    // ticks

	pauses  int // that a node which backs off has behind it
	settles int // the tick after which the wait begins, if an earlier try has shown it
}

type leader struct {
	*run
	dice   *rand.Rand
	chance float64 // that an answer is not the wanted one
	wanted []spec.Status
	pauses map[int]int // by UID, the times that it has drawn since it started
}

// lead plays the lead-in, and reports whether the right nodes are then RUNNING.
func (r *run) lead() bool {
	l := &leader{run: r, dice: rand.New(rand.NewPCG(r.leadIn.seed, 0)), wanted: make([]spec.Status, len(r.Nodes)), pauses: map[int]int{}}
	r.leading = l
	defer func() { r.leading = nil }()
	l.want(1, spec.Running)
	r.change(scenario.Change{Set: entryList(r.timeline.entries)})
	running := make([]bool, len(r.Nodes))
	tick := func() {
		r.now++
		r.change(scenario.Change{Set: slices.Concat(r.guesses[r.now], l.otherEntries())})
		for _, e := range r.tick().Events {
			if running[e.UID] = e.Status == spec.Running; !running[e.UID] {
				delete(l.pauses, e.UID)
			}
		}
		if l.drawsTimes {
			l.want(1, spec.Running)
		}
	}
	for range r.leadIn.detour {
		l.chance = 0.6
		tick()
	}
	for l.chance = float64(r.leadIn.seed%3) / 5; r.now == 0 || !l.fits(running); tick() {
		if r.now > r.leadIn.detour+len(r.Nodes)+l.longestWait() || r.departure != "" {
			return false
		}
	}
	l.chance, r.settled = 0, r.now
	for range r.leadIn.wait {
		tick()
	}
	return r.departure == "" && l.fits(running)
}

// longestWait is for the timers that stand before the wanted nodes. Only the first tries can afford it.
func (l *leader) longestWait() int {
	if l.hasTimers && l.leadIn.seed < 10 {
		return 10_000
	}
	return 0
}

func (l *timeline) wasRunning(uid int) bool {
	kind := l.began[uid].Kind
	return kind == record.Running || kind == record.Halt
}

func (l *leader) fits(running []bool) bool {
	for uid, e := range l.began {
		if running[uid] != l.wasRunning(uid) && e.Kind != record.Guard && (!l.IsLog || !running[uid]) || l.lacksPauses(uid) {
			return false
		}
	}
	return true
}

// want works out what each node below should return, for a node to return a status.
func (l *leader) want(uid int, status spec.Status) {
	rules, children := l.Nodes[uid].Rules(), l.Children[uid]
	l.wanted[uid] = status
	if status != spec.Running {
		for _, given := range []spec.Status{spec.Success, spec.Failure} {
			if rules.Results[given].Only() == status && len(rules.Results) > 1 {
				status = given
				break
			}
		}
		for _, child := range children {
			l.want(child, status)
		}
		return
	}
	if l.lacksPauses(uid) {
		l.want(children[0], rules.GoOn.Only())
		return
	}
	last := 0 // the position of the child that is to be RUNNING
	for i, child := range slices.Backward(children) {
		if l.wasRunning(child) {
			last = i
			break
		}
		if l.IsLog && l.began[child].UID != 0 && len(l.events) > 0 && l.events[0].uid == child {
			last = i
		}
	}
	goOn := spec.Success
	if rules.GoOn == spec.Fails || rules.Flow == spec.Recover || rules.Flow == spec.Rotate || (rules.Flow == spec.Branch || rules.Flow == spec.Catch) && last == len(children)-1 && last != 1 {
		goOn = spec.Failure
	}
	for i, child := range children {
		_, isSeen := l.began[child]
		if i == last || l.wasRunning(child) || rules.Flow == spec.SideBySide && l.IsLog && (!isSeen || l.IsLeaf(child)) {
			l.want(child, spec.Running)
		} else {
			l.want(child, goOn)
		}
	}
}

func (l *leader) strays() bool { return l.dice.Float64() < l.chance }

func (l *leader) answer(c sim.Call) spec.Status {
	status := l.wanted[c.UID]
	if l.strays() {
		status = []spec.Status{spec.Success, spec.Failure, spec.Failure, spec.Success, spec.Running}[l.dice.IntN(5)]
	}
	if status == spec.Running && l.Nodes[c.UID].Category == string(spec.Condition) && !l.wasRunning(c.UID) {
		return spec.Failure
	}
	return status
}

func (l *leader) trigger(uid int) bool {
	return l.strays() != (l.Nodes[uid].Rules().Flow != spec.Modes && l.wasRunning(l.Children[uid][0]))
}

// otherEntries tries other values for what the tree decides by, which may have changed since it came this way.
func (l *leader) otherEntries() (set []scenario.Entry) {
	for _, in := range l.inputs {
		if l.strays() {
			set = append(set, entry(in.name, in.values[l.dice.IntN(len(in.values))]))
		}
	}
	return set
}
