package why

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
)

// The limits that keep a Summary small, however long the run.
const (
	mostGroups = 50
	mostSpans  = 6
)

// A Summary groups like answers about one node over a run.
type Summary struct {
	explainer *Explainer
	uid       int
	groups    []*group // in the order in which they first came
	byText    map[string]*group
	rest      group  // the answers for which there was no room
	lastHalt  string // what a halt after the last tick did to the node, with its heading
	named     []int
	repeats   repeats
}

type group struct {
	text  string
	count int
	spans []span // the first few, and the last
	cut   bool   // some are missing before the last

	began, ended float64 // its first and last ticks by the wall clock, in seconds from tick 1
}

type span struct{ from, to int }

// Summarize begins a Summary of a node.
func (x *Explainer) Summarize(uid int) *Summary {
	return &Summary{explainer: x, uid: uid, byText: map[string]*group{}}
}

// Note counts the tick that was last added to the Explainer.
func (s *Summary) Note() {
	x := s.explainer
	if x.tick.IsLastHalt() {
		s.noteLastHalt()
		return
	}
	g := s.repeats.find(x)
	if g == nil {
		x.lookups = x.lookups[:0]
		g = s.groupOfAnswer()
		s.repeats.keep(x, x.lookups, g)
	}
	if g.ended = x.tick.Time + x.tick.Lag; g.count == 0 {
		g.began = g.ended
	}
	g.add(x.tick.Number)
}

func (s *Summary) groupOfAnswer() *group {
	t := teller{Explainer: s.explainer, timeless: true}
	text := linesText(t.tell(s.uid))
	g := s.byText[text]
	switch {
	case g != nil:
	case len(s.groups) == mostGroups:
		g = &s.rest
	default:
		g = &group{text: text}
		s.groups, s.byText[text] = append(s.groups, g), g
		s.name(t.named)
	}
	return g
}

func (s *Summary) noteLastHalt() {
	if t := (teller{Explainer: s.explainer, timeless: true}); t.HasEvent(s.uid) || len(s.groups) == 0 {
		at := t.tick.Time + t.tick.Lag
		s.lastHalt = fmt.Sprintf("After tick %d:", t.tick.Number-1) + s.body(&group{text: linesText(t.tell(s.uid)), began: at, ended: at})
		s.name(t.named)
	}
}

func (s *Summary) name(uids []int) {
	s.named = slices.Compact(slices.Sorted(slices.Values(append(s.named, uids...))))
}

// body is the indented lines under a group's heading.
func (s *Summary) body(g *group) string {
	text := "\n" + cmp.Or(g.text, "There were other answers, too many to list; ask about one tick.")
	if h := s.explainer.header; !h.Began.IsZero() {
		text += "\n(" + moment.ShowRange(h.At(record.Tick{Time: g.began}), h.At(record.Tick{Time: g.ended})) + ")"
	}
	return strings.ReplaceAll(text, "\n", "\n  ")
}

func (g *group) add(tick int) {
	g.count++
	switch last := len(g.spans) - 1; {
	case last >= 0 && g.spans[last].to == tick-1:
		g.spans[last].to = tick
	case len(g.spans) == mostSpans:
		g.spans[last], g.cut = span{tick, tick}, true
	default:
		g.spans = append(g.spans, span{tick, tick})
	}
}

func (g *group) heading() string {
	if g.count == 1 {
		return fmt.Sprintf("Tick %d:", g.spans[0].from)
	}
	var all []string
	for i, s := range g.spans {
		if g.cut && i == len(g.spans)-1 {
			all = append(all, "…")
		}
		text := strconv.Itoa(s.from)
		if s.to != s.from {
			text += "-" + strconv.Itoa(s.to)
		}
		all = append(all, text)
	}
	return fmt.Sprintf("Ticks %s (%d ticks):", strings.Join(all, ", "), g.count)
}

// Text gives each group's ticks and its indented answer, and then the places of the nodes named.
func (s *Summary) Text() string {
	var lines []string
	for _, g := range append(slices.Clip(s.groups), &s.rest) {
		if g.count > 0 {
			lines = append(lines, g.heading()+s.body(g))
		}
	}
	if s.lastHalt != "" {
		lines = append(lines, s.lastHalt)
	}
	if places := placesText(s.explainer.places(s.named)); places != "" {
		lines = append(lines, places)
	}
	return strings.Join(lines, "\n")
}
