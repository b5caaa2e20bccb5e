package bt

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Chance runs its child with a probability from 0 to 1, and otherwise fails. It draws at each start.
func Chance(probability float64, child Node) Node {
	return build("Chance", []Node{child}, "probability", spellNumber(probability))
}

// RandomWait is a [Sleep] that draws its time at each start, evenly from least to most, both rounded up to milliseconds.
func RandomWait(least, most time.Duration) Node {
	return build("RandomWait", nil, "min_msec", milliseconds(least), "max_msec", milliseconds(most))
}

func spellNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

var chanceType = builtin(spec.Spec{
	ID: "Chance", Origin: spec.Ticktree, Flow: spec.Gate, Alone: spec.Fails, Withholds: spec.UnlessRunning, Draws: spec.DrawsTruth,
	Words: spec.Words{
		Alone: "lost its draw{ports probability}{values}",
		Cure:  "put this Chance under a Hold, or under a parent that is not reactive, since it draws anew at each start",
	},
	Doc:      "At each start it runs its child with that probability, from 0 to 1, and otherwise fails.",
	Portable: "put a condition of your own, which draws, before the child in a Sequence",
}, &chance{})

type chance struct {
	Probability In[float64] `port:"probability" role:"share" doc:"that the child runs, from 0 to 1"`
}

// checkShare is for a port that takes a number from 0 to 1.
func checkShare(port In[float64], x float64) error {
	if x >= 0 && x <= 1 {
		return nil
	}
	return fmt.Errorf("%v: %v is not a number from 0 to 1, such as 0.25 for 25%%", port.b, x)
}

// must faults the running node if there is an error.
func (e *engine) must(err error) {
	if err != nil {
		e.raise(err)
	}
}

func (d *chance) prepare(*compiler, *node) error {
	probability, _ := literalOf(d.Probability)
	return checkShare(d.Probability, probability)
}

func (d *chance) tick(e *engine, n *node) Status {
	if !e.state.isRunning(n.first) {
		probability := d.Probability.Get(&e.Context)
		if e.must(checkShare(d.Probability, probability)); !e.drawTruth(n, probability) {
			return Failure
		}
	}
	return e.tickChild(n, 0)
}

var randomWaitType = builtin(spec.Spec{
	ID: "RandomWait", Origin: spec.Ticktree, Category: spec.Action, Flow: spec.Leaf, Alone: spec.Runs | spec.Succeeds,
	Keeps: deadline, Draws: spec.DrawsTime,
	Words: spec.Words{
		Alone:        "had not yet waited the time that it drew{drawn} between {attr min_msec} and {attr max_msec}",
		AloneSuccess: "had waited the time that it drew{drawn} between {attr min_msec} and {attr max_msec}",
	},
	Doc:      "It is a Sleep that draws its time at each start. Each millisecond of the range, with both ends, is equally likely.",
	Portable: "let an action of your own draw the time into an entry, and give that to a Sleep or a Delay",
}, &randomWait{})

type randomWait struct {
	Least In[uint32] `port:"min_msec" role:"wait" doc:"the shortest wait, in milliseconds"`
	Most  In[uint32] `port:"max_msec" role:"longest" doc:"the longest wait, in milliseconds"`
}

// checkRange is for two ports that bound a time.
func checkRange(from, to In[uint32], least, most uint32) error {
	if least <= most {
		return nil
	}
	return fmt.Errorf("%s is %d, which is more than %s, %d", from.b.name, least, to.b.name, most)
}

func checkLiteralRange(from, to In[uint32]) error {
	least, _ := literalOf(from)
	if most, known := literalOf(to); known {
		return checkRange(from, to, least, most)
	}
	return nil
}

func (w *randomWait) prepare(*compiler, *node) error { return checkLiteralRange(w.Least, w.Most) }

// drawDeadline begins a wait.
func (e *engine) drawDeadline(n *node, least, most uint32) {
	e.state.setDeadline(n, e.Now()+time.Duration(e.drawMilliseconds(n, int64(least), int64(most)))*time.Millisecond)
}

func (w *randomWait) tick(e *engine, n *node) Status {
	if !e.state.isRunning(n) {
		least, most := w.Least.Get(&e.Context), w.Most.Get(&e.Context)
		e.must(checkRange(w.Least, w.Most, least, most))
		e.drawDeadline(n, least, most)
	}
	if e.clock.reached(e.state.deadline(n)) {
		return Success
	}
	return Running
}
