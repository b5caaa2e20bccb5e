package bt

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/text/source"
)

// UtilityFunc returns a control that chooses as [Utility] does, with scores from Go. Its port "margin" is 0 unless it is given.
// Like a [Control], it is a type of the program's own, which a file uses by its ID.
//
// A child's function is the one under its name, or if it has none, under its subtree's ID or its type. A child that is a [Score]
// needs none. The functions are called on every tick, and one that returns NaN is a [Fault].
// The instance may sleep if each of them calls [Context.QuietUntil].
func UtilityFunc(id string, scores map[string]func(*Context) float64) Node {
	return Control(id, utilityFunc{byName: maps.Clone(scores)})
}

type utilityFunc struct {
	utility
	byName  map[string]func(*Context) float64
	byChild []func(*Context) float64 `bt:"shared"` // nil for a Score
}

// isUtilityFunc tells the one control of a program's that is known to hold no positions.
func (t *nodeType) isUtilityFunc() bool { return t.prototype.Type() == reflect.TypeFor[*utilityFunc]() }

func (*utilityFunc) ChildCount() (least, most int) { return 1, mostOptions }

func (u *utilityFunc) prepare(c *compiler, n *node) error {
	err := u.utility.prepare(c, n)
	u.byChild = make([]func(*Context) float64, len(u.scorers))
	for _, child := range c.outline.ChildNames(n.id) {
		if u.byChild[child.Position] == nil && u.scorers[child.Position] < 0 {
			u.byChild[child.Position] = u.byName[child.Name]
		}
	}
	d := c.outline.Nodes[n.id]
	for position, child := range d.Children {
		if name := child.DisplayName(); u.byChild[position] == nil && u.scorers[position] < 0 {
			c.errors.Addf(child.Pos, "%s has no function that scores %q, which is no Score either%s",
				d.Type, name, source.Suggest(name, slices.Values(slices.Sorted(maps.Keys(u.byName)))))
		}
	}
	return err
}

func (u *utilityFunc) Tick(c *Context, children []Child) Status {
	e, n := children[0].e, &c.program.nodes[c.node]
	var r ranking
	quietUntil, isQuiet := Forever, true
	for position, score := range u.byChild {
		if score == nil {
			r.scores[position] = u.scriptedScore(e, position)
			continue
		}
		if r.scores[position] = score(c); math.IsNaN(r.scores[position]) {
			child := c.program.info(n.kids[position].id)
			c.raise(fmt.Errorf("the score of %s (%s) is NaN", child.Path(), child.Source()))
		}
		until, promised := c.takeBackPromise()
		quietUntil, isQuiet = min(quietUntil, until), isQuiet && promised
	}
	if isQuiet {
		c.QuietUntil(quietUntil)
	}
	u.rank(e, n, &r)
	s := r.try(e, n, func(position int) Status {
		s := children[position].Tick()
		if s != Running {
			children[position].Reset()
		}
		return s
	})
	if r.running >= 0 && !e.state.isRunning(n.kids[r.running]) {
		c.clock.stirred = true // without that child's margin, the next tick may rank them otherwise
	}
	return s
}

func (*utilityFunc) OnHalted(*Context) {}

// takeBackPromise voids what the running node has just promised, and returns that.
func (c *Context) takeBackPromise() (until time.Duration, promised bool) {
	if !c.clock.promised {
		return 0, false
	}
	all := *c.extra.promises
	last := &all[len(all)-1]
	if last.node != c.node || last.answer != unanswered {
		return 0, false
	}
	last.answer = Idle
	return last.until, true
}
