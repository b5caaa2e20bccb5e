package viewer

// A page that opens from disk has no server to ask, and the rules of a tree are not written a second time in JavaScript.
// So it holds a bundle of the answers that a server would give, in parts that are each compressed, and that page/bundle.js
// unpacks when it needs them: an index, blocks of ticks, and blocks of what there is to say of each node in each tick.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/serve/viewer/history"
	"github.com/ticktree/ticktree/internal/show/draw"
	dataflow "github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/study/why"
)

// What a bundle may hold, so that it stays fit to send. An answer is about one node in one tick.
const (
	mostBundledTicks   = 200_000
	mostBundledAnswers = 500_000
	eventsInABlock     = 20_000 // at most, if every node is ticked once
	answersInABlock    = 4_000
)

type bundle struct {
	whole     *Viewer // also has the ticks before the range, which the answers may name
	part      *Viewer
	numbers   []int // of the ticks in the range
	explained []int // those of them that have answers
}

func readBundle(title string, source record.Source, ticks moment.Range, mostAnswers int) (*bundle, error) {
	b := &bundle{whole: newViewer("recording", title, recordingWindow), part: newViewer("recording", title, recordingWindow)}
	b.whole.begin(source.Header(), nil, nil)
	r := b.whole.run
	r.accounts = map[int]*dataflow.Account{}
	count := 0
	err := ticks.Read(source, func(t record.Tick, side moment.Side) {
		if side == moment.Inside {
			count++
		}
		if side == moment.After || count > mostBundledTicks {
			return
		}
		if r.history.Add(t); side == moment.Inside {
			_, last := r.history.Range()
			b.numbers = append(b.numbers, last)
		}
	})
	switch first, _ := r.history.Range(); {
	case err != nil:
		return nil, err
	case count == 0:
		return nil, errors.New("the recording has no ticks")
	case count > mostBundledTicks:
		return nil, tooLong(count, mostBundledTicks)
	case first > b.numbers[0]:
		return nil, errors.New("these ticks are too large for a page; choose fewer with --from and --to")
	}
	part := *r
	part.history = r.history.Since(b.numbers[0])
	b.part.run, b.part.status.notes, b.part.status.file = &part, source.Notes(), statusOf(source)
	return b, b.chooseExplained(mostAnswers / max(1, len(r.header.Nodes)))
}

func tooLong(ticks, most int) error {
	return fmt.Errorf("%d ticks are too many for a page, which has room for %d of these; choose a range with --from and --to", ticks, most)
}

// chooseExplained takes every tick or, if those are too many, those in which the nodes did not do just as in the one before.
func (b *bundle) chooseExplained(most int) error {
	if len(b.numbers) <= most {
		b.explained = b.numbers
		return nil
	}
	var before record.Tick
	isAlike := func(e, f record.Event) bool { return e.UID == f.UID && e.Kind == f.Kind && e.Status == f.Status }
	for t := range b.part.run.history.Ticks() {
		if before.Number == 0 || t.Lost > 0 || len(t.Faults) > 0 || !slices.EqualFunc(t.Events, before.Events, isAlike) {
			b.explained = append(b.explained, t.Number)
		}
		before = t
	}
	if len(b.explained) > most {
		fitting, _ := slices.BinarySearch(b.numbers, b.explained[most])
		return tooLong(len(b.numbers), fitting)
	}
	return nil
}

func (b *bundle) perBlock(most int) int { return max(1, most/max(1, len(b.whole.run.header.Nodes))) }

// An emitter takes a part of a bundle.
type emitter func(name string, content any) error

func (b *bundle) write(emit emitter) error {
	if err := b.writeIndex(emit); err != nil {
		return err
	}
	if err := b.writeTicks(emit); err != nil {
		return err
	}
	return b.writeAnswers(emit)
}

type bundledLane struct {
	Ticks []int                        `json:"ticks"`
	Masks []history.Mask               `json:"masks"`
	Steps map[history.Kind]bundledStep `json:"steps"`
}

type bundledStep struct {
	Ticks  []int  `json:"ticks"` // the first and the last of each row of ticks
	Caveat string `json:"caveat,omitempty"`
}

func (b *bundle) writeIndex(emit emitter) error {
	r := b.part.run
	var tree bytes.Buffer
	if err := r.writeTree(&tree); err != nil {
		return err
	}
	layouts := map[draw.Direction]draw.Layout{}
	for _, d := range []draw.Direction{draw.Auto, draw.Down, draw.Right} {
		layouts[d] = arrangeFolded(r.header, nil, d)
	}
	lanes := make([]bundledLane, len(r.header.Nodes)+1) // the first is for all nodes together
	for uid := range lanes {
		lanes[uid] = b.lane(uid)
	}
	var times []float64
	var clocks []string
	start := b.whole.run.history.Tick(0).Time
	for t := range r.history.Ticks() {
		if times = append(times, t.Time-start); !r.header.Began.IsZero() {
			clocks = append(clocks, moment.Show(r.header.At(t)))
		}
	}
	return emit("index", map[string]any{
		"status": b.status(), "tree": json.RawMessage(tree.Bytes()), "layouts": layouts, "overview": b.part.overview(), "gaps": b.gaps(), "lanes": lanes,
		"numbers": b.numbers, "times": times, "clocks": clocks, "ticksPerBlock": b.perBlock(eventsInABlock),
		"explained": b.explained, "explainedPerBlock": b.perBlock(answersInABlock),
	})
}

// gaps includes one that ends just before the range.
func (b *bundle) gaps() []history.Gap {
	return slices.DeleteFunc(append([]history.Gap{}, b.whole.run.history.Gaps()...), func(g history.Gap) bool { return g[1] < b.numbers[0]-1 })
}

// status leaves out what would make two pages of the same ticks differ.
func (b *bundle) status() state {
	s := b.part.state(false)
	s.Life, s.Now, s.Notes = "", time.Time{}, b.part.status.notes
	if gaps := b.gaps(); len(gaps) > 0 {
		s.LastGap = gaps[len(gaps)-1][1]
	}
	if b.part.run.history.Dropped() > 0 {
		s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("This page has ticks %d to %d of a longer recording.", s.First, s.Last))
	}
	return s
}

func (b *bundle) lane(uid int) bundledLane {
	r := b.part.run
	l := bundledLane{Steps: map[history.Kind]bundledStep{}}
	l.Ticks, l.Masks = r.history.Masks(uid)
	for _, kind := range history.Kinds {
		stepper := r.history.Stepper(uid, kind)
		step := bundledStep{[]int{}, r.caveat(stepper, kind, b.part.status.file)}
		for n := stepper.Next(0, true); n != 0; n = stepper.Next(n, true) {
			if last := len(step.Ticks) - 1; last > 0 && step.Ticks[last] == n-1 {
				step.Ticks[last] = n
			} else {
				step.Ticks = append(step.Ticks, n, n)
			}
		}
		l.Steps[kind] = step
	}
	return l
}

type bundledTick struct {
	tickState
	Entries map[string]bundledEntry `json:"entries,omitempty"` // those that it lists; in a block's first tick, all
}

type bundledEntry struct {
	Value any       `json:"value"`
	Write lastWrite `json:"write"`
}

func (b *bundle) writeTicks(emit emitter) error {
	r, written := b.whole.run, 0
	for numbers := range slices.Chunk(b.numbers, b.perBlock(eventsInABlock)) {
		block := make([]bundledTick, len(numbers))
		for i, n := range numbers {
			t, board := r.history.Tick(n), r.history.Board(n)
			keys := maps.Keys(t.Set)
			if i == 0 || t.Damaged {
				keys = r.history.Keys()
			}
			block[i] = bundledTick{r.tickState(t), map[string]bundledEntry{}}
			for key := range keys {
				if write := b.whole.lastWrite(n, key); write.Tick > 0 {
					block[i].Entries[key] = bundledEntry{board[key], write}
				}
			}
		}
		if err := emit(fmt.Sprint("ticks-", written), block); err != nil {
			return err
		}
		written++
	}
	return nil
}

type bundledAnswer struct {
	Answer why.Answer `json:"answer"`
	Ports  *ports     `json:"ports,omitempty"` // nil if they are as in the answer before
}

// writeAnswers puts a node's answers next to each other in a block, where they compress best.
func (b *bundle) writeAnswers(emit emitter) error {
	r := b.whole.run
	explainer, rest, written := why.New(r.header), b.explained, 0
	block, ran := make([][]bundledAnswer, len(r.header.Nodes)), make([]int, len(r.header.Nodes))
	for t := range r.history.Ticks() {
		if explainer.Add(t); len(rest) == 0 || t.Number != rest[0] {
			continue
		}
		for i := range block {
			a := bundledAnswer{Answer: explainer.Explain(i + 1)}
			if last := r.history.LastRan(t.Number, i+1); len(block[i]) == 0 || last != ran[i] {
				a.Ports, ran[i] = new(b.whole.ports(i+1, t.Number)), last
			}
			block[i] = append(block[i], a)
		}
		if rest = rest[1:]; len(rest) > 0 && len(block[0]) < b.perBlock(answersInABlock) {
			continue
		}
		if err := emit(fmt.Sprint("answers-", written), block); err != nil {
			return err
		}
		clear(block)
		written++
	}
	return nil
}
