package suite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/text/source"
)

// mostExplained bounds the failures of a scenario that get a reason, since each may take a look at a whole tick.
const mostExplained = 200

// mostShown bounds the timelines of a scenario.
const mostShown = 5

// How many ticks are shown on each side of a failure.
const ticksBefore, ticksAfter = 4, 2

// A witness follows a run, and keeps what explains its failures.
type witness struct {
	header    record.Header
	explainer *why.Explainer
	recent    []record.Tick
	failures  []Failure

	scenes  []*scene     // those that still take ticks, oldest first
	clues   map[int]clue // by check
	shownAt map[int]int  // by tick: the failure that its scene follows
}

// A scene is the ticks around one.
type scene struct {
	Excerpt
	tick int
}

type clue struct {
	scene *scene
	why   string
}

func newWitness(h record.Header) *witness {
	return &witness{header: h, explainer: why.New(h), clues: map[int]clue{}, shownAt: map[int]int{}}
}

func (w *witness) see(t record.Tick, clues []sim.Clue) {
	w.explainer.Add(t)
	w.recent = append(w.recent[max(len(w.recent)-ticksBefore, 0):], t)
	w.scenes = slices.DeleteFunc(w.scenes, func(s *scene) bool { return t.Number > s.tick+ticksAfter })
	for _, s := range w.scenes {
		s.Ticks = append(s.Ticks, t)
	}
	for _, c := range clues {
		w.clues[c.Check] = clue{w.scene(), w.explain(c.UID)}
	}
}

// scene returns that of the last tick, or nil before the first.
func (w *witness) scene() *scene {
	if len(w.recent) == 0 {
		return nil
	}
	now := w.recent[len(w.recent)-1].Number
	if len(w.scenes) == 0 || w.scenes[len(w.scenes)-1].tick != now {
		w.scenes = append(w.scenes, &scene{Excerpt{w.header, slices.Clone(w.recent)}, now})
	}
	return w.scenes[len(w.scenes)-1]
}

// firstScene is scene for the first tick that has a failure, and nil for a later one, which mostly follows from it.
func (w *witness) firstScene() *scene {
	if s := w.scene(); s != nil {
		if _, isShown := w.shownAt[s.tick]; isShown || len(w.shownAt) == 0 {
			return s
		}
	}
	return nil
}

func (w *witness) mismatched(mismatches []sim.Mismatch) {
	for _, m := range mismatches {
		f := Failure{
			Outcome: NotHeld, Pos: m.Pos, Message: source.Errorf(m.Pos, "tick %d: %s", m.Tick, m.Field).Error(),
			Expected: m.Subject() + " to " + m.Expected, Actual: "it " + m.Actual, Why: m.Why,
		}
		if m.Field == sim.Reached {
			f.Message, m.UID = source.Errorf(m.Pos, "tick %d never came", m.Tick).Error(), 1
		}
		if m.AtClue {
			f.Why = cmp.Or(f.Why, w.clues[m.Check].why)
			w.fail(f, w.clues[m.Check].scene)
			continue
		}
		if f.Why == "" {
			f.Why = w.explain(m.UID)
		}
		if m.Check > 0 {
			w.fail(f, w.scene())
		} else {
			w.fail(f, w.firstScene())
		}
	}
}

func (w *witness) explain(uid int) string {
	switch {
	case uid == 0:
		return ""
	case len(w.failures) >= mostExplained:
		return fmt.Sprintf("Only the first %d failures are explained.", mostExplained)
	}
	return w.explainer.Explain(uid).Text
}

// fail adds a failure. Its scene, which may be nil, follows the last failure that shares it.
func (w *witness) fail(f Failure, s *scene) {
	if s != nil {
		earlier, isShown := w.shownAt[s.tick]
		if isShown {
			w.failures[earlier].Excerpt = nil
		}
		if isShown || len(w.shownAt) < mostShown {
			f.Excerpt, w.shownAt[s.tick] = &s.Excerpt, len(w.failures)
		}
	}
	w.failures = append(w.failures, f)
}
