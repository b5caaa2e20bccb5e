package replay

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/bagtrees"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/plural"
)

// A bagReplay plays each goal of a bag to the edited form of the tree that ran it.
type bagReplay struct {
	ran, edited []bagtrees.Tree
	players     map[string]*goalPlayer // by the file that ran; nil if there is no edited form of it
	last        *goalPlayer
	outcome     Outcome
	skipped     map[string][]string // the numbers of the goals that were not played to their end, by the reason
	reasons     []string
}

// RunBag plays the goals of a bag, whose source was opened with the trees that ran, up to the first difference.
func RunBag(source record.Source, ran, edited []bagtrees.Tree) (Outcome, error) {
	b := &bagReplay{ran: ran, edited: edited, players: map[string]*goalPlayer{}, skipped: map[string][]string{}}
	var ticks []record.Tick
	for played := 0; b.outcome.Difference == nil; {
		t, err := source.Next()
		if err != nil && !errors.Is(err, io.EOF) {
			return b.outcome, err
		}
		if goals := record.GoalsOf(source); played < len(goals) && (err != nil || t.Number > goals[played].LastTick) {
			if err := b.play(played+1, goals[played], ticks); err != nil {
				return b.outcome, err
			}
			played, ticks = played+1, ticks[:0]
		}
		if ticks = append(ticks, t); err != nil {
			break
		}
	}
	var notes []string
	for _, reason := range b.reasons {
		notes = append(notes, "in "+describeGoals(b.skipped[reason])+", "+reason)
	}
	if b.outcome.Ticks == 0 {
		return b.outcome, fmt.Errorf("the bag cannot be replayed: %s", strings.Join(notes, "; "))
	}
	if len(notes) > 0 {
		b.outcome.Stopped = strings.Join(notes, "; ")
	}
	b.outcome.addNotices([]string{"a bag has no entries, and none of the ticks that changed nothing, so only the leaves' starts, results and halts " +
		"and the root's result are compared, and timers only to within " + earliness.String()})
	for _, t := range ran {
		if x := b.players[t.File]; x != nil && x.guessed != nil {
			b.outcome.addNotices([]string{x.guessed.Label() + " remembers its position from a time that the bag does not show, so it is taken to have been where the bag first has it"})
		}
	}
	return b.outcome, nil
}

func describeGoals(numbers []string) string {
	const most = 8
	if len(numbers) == 1 {
		return "goal " + numbers[0]
	} else if len(numbers) > most {
		numbers = append(numbers[:most-1:most-1], fmt.Sprintf("%d more", len(numbers)-most+1))
	}
	return "goals " + plural.List(numbers)
}

func (b *bagReplay) play(number int, goal record.Goal, ticks []record.Tick) error {
	x, err := b.playerFor(goal.File)
	if err != nil {
		return err
	}
	reason := "no edited tree has the name of " + goal.File
	if x != nil {
		if x != b.last && b.last != nil {
			x.load()
		}
		var matched int
		matched, b.outcome.Difference, reason = x.playGoal(goal, ticks)
		b.outcome.Ticks, b.last = b.outcome.Ticks+matched, x
	}
	if reason != "" {
		if b.skipped[reason] == nil {
			b.reasons = append(b.reasons, reason)
		}
		b.skipped[reason] = append(b.skipped[reason], fmt.Sprint(number))
	}
	return nil
}

func (b *bagReplay) playerFor(file string) (x *goalPlayer, err error) {
	x, isKnown := b.players[file]
	if isKnown {
		return x, nil
	}
	ran := b.ran[slices.IndexFunc(b.ran, func(t bagtrees.Tree) bool { return t.File == file })]
	i := slices.IndexFunc(b.edited, func(t bagtrees.Tree) bool { return t.File == file })
	if i < 0 {
		i = slices.IndexFunc(b.edited, func(t bagtrees.Tree) bool { return filepath.Base(t.File) == filepath.Base(file) })
	}
	if len(b.ran) == 1 && len(b.edited) == 1 {
		i = 0
	}
	if i >= 0 {
		x, err = newGoalPlayer(ran, b.edited[i])
	}
	b.players[file] = x
	return x, err
}
