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
	header      record.Header
	ran, edited []bagtrees.Tree
	players     map[string]*playerPair // by the file that ran; nil if there is no edited form of it
	last        *playerPair
	outcome     Outcome
	skipped     map[string][]string // the numbers of the goals that were not played to their end, by the reason
	reasons     []string

	// Not every loss of messages shows, and one that does not looks like a difference. So in a bag that is known to
	// have lost some, a difference counts only if the tree that ran follows the bag at that place.
	hasLosses bool
	suspects  []suspect
}

// A playerPair plays an edited tree and the one that ran, which may be the same.
type playerPair struct{ edited, ran *goalPlayer }

// A suspect is a difference that the tree which ran shows too.
type suspect struct {
	goal int
	*Difference
}

// RunBag plays the goals of a bag, whose source was opened with the trees that ran, up to the first difference.
func RunBag(source record.Source, ran, edited []bagtrees.Tree) (Outcome, error) {
	b := &bagReplay{header: source.Header(), ran: ran, edited: edited, players: map[string]*playerPair{}, skipped: map[string][]string{}}
	var ticks []record.Tick
	for played := 0; ; {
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
		if ticks, b.hasLosses = append(ticks, t), b.hasLosses || t.Lost > 0; err != nil {
			return b.conclude()
		}
	}
}

func (b *bagReplay) conclude() (Outcome, error) {
	if len(b.suspects) > 0 && !b.hasLosses {
		b.outcome.Difference = b.suspects[0].Difference
	}
	for _, s := range b.suspects {
		b.skip(fmt.Sprint(s.goal), "the tree that ran does not follow the bag, which may have lost messages there as it has elsewhere")
	}
	var left []string
	for _, reason := range b.reasons {
		left = append(left, "in "+describeGoals(b.skipped[reason])+", "+reason)
	}
	if b.outcome.Stopped = strings.Join(left, "; "); b.outcome.Ticks == 0 {
		return b.outcome, fmt.Errorf("the bag cannot be replayed: %s", b.outcome.Stopped)
	}
	notices := []string{"a bag has no entries, and none of the ticks that changed nothing, so only the leaves' starts, results and halts " +
		"and the root's result are compared, and timers only to within " + earliness.String()}
	for _, t := range b.ran {
		if pair := b.players[t.File]; pair != nil && pair.edited.guessed != nil {
			notices = append(notices, pair.edited.guessed.Label()+" remembers its position from a time that the bag does not show, so it is taken to have been where the bag first has it")
		}
	}
	b.outcome.addNotices(notices)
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
	if b.outcome.Difference != nil {
		return nil
	}
	pair, err := b.playersFor(goal.File)
	if err != nil {
		return err
	} else if pair == nil {
		b.skip(fmt.Sprint(number), fmt.Sprintf("%s ran, and no edited tree is named %s", goal.File, filepath.Base(goal.File)))
		return nil
	}
	if pair != b.last && b.last != nil {
		pair.edited.load()
		pair.ran.load()
	}
	compared, d, reason := pair.edited.playGoal(goal, ticks)
	if d != nil {
		d.place(b.header, record.Tick{Number: d.Tick, Time: d.Time})
	}
	followed, own := compared, d
	if pair.ran != pair.edited {
		followed, own, _ = pair.ran.playGoal(goal, ticks)
	}
	switch b.outcome.Ticks, b.last = b.outcome.Ticks+compared, pair; {
	case d != nil && own != nil && followed <= compared:
		b.suspects = append(b.suspects, suspect{number, d})
	case d != nil:
		b.outcome.Difference = d
	case reason != "":
		label := fmt.Sprint(number)
		if compared < len(ticks) {
			label += fmt.Sprintf(" (tick %d)", ticks[compared].Number)
		}
		b.skip(label, reason)
	}
	return nil
}

func (b *bagReplay) skip(goal, reason string) {
	if b.skipped[reason] == nil {
		b.reasons = append(b.reasons, reason)
	}
	b.skipped[reason] = append(b.skipped[reason], goal)
}

func (b *bagReplay) playersFor(file string) (pair *playerPair, err error) {
	if pair, isKnown := b.players[file]; isKnown {
		return pair, nil
	}
	ran := b.ran[slices.IndexFunc(b.ran, func(t bagtrees.Tree) bool { return t.File == file })]
	same := slices.IndexFunc(b.edited, func(t bagtrees.Tree) bool { return t.File == file })
	i := same
	if i < 0 {
		i = slices.IndexFunc(b.edited, func(t bagtrees.Tree) bool { return filepath.Base(t.File) == filepath.Base(file) })
	}
	if len(b.ran) == 1 && len(b.edited) == 1 {
		i = 0
	}
	if b.players[file] = nil; i < 0 {
		return nil, nil
	}
	pair = &playerPair{}
	if pair.edited, err = newGoalPlayer(ran, b.edited[i]); err == nil && same < 0 {
		pair.ran, err = newGoalPlayer(ran, ran)
	} else {
		pair.ran = pair.edited
	}
	b.players[file] = pair
	return pair, err
}
