package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Draw is what a node type leaves to chance. Each outcome is a number, which traces store.
type Draw string

// The kinds of draw.
const (
	NoDraw     Draw = ""
	DrawsChild Draw = "child" // the position of the next one, from 0
	DrawsTruth Draw = "truth" // 1 if it ticks its child, and 0 if not
	DrawsTime  Draw = "time"  // the milliseconds that it waits
)

// Spell returns an outcome as a scenario has it.
func (d Draw) Spell(outcome int64) string {
	switch d {
	case DrawsChild:
		return strconv.FormatInt(outcome+1, 10)
	case DrawsTruth:
		return strconv.FormatBool(outcome != 0)
	}
	return (time.Duration(outcome) * time.Millisecond).String()
}

// A Lot is the outcomes that one draw can have, however unlikely.
type Lot struct {
	Draw        Draw
	Least, Most int64
	Only        []int64 // in order; nil if it has all from Least to Most
}

// IsCertain reports whether there is only one.
func (l Lot) IsCertain() bool { return l.Least == l.Most }

// Nearest returns an outcome if the lot has it. Otherwise it returns the nearer end of a range, or the first of a list.
func (l Lot) Nearest(outcome int64) int64 {
	if l.Only != nil && !slices.Contains(l.Only, outcome) {
		return l.Least
	}
	return min(max(outcome, l.Least), l.Most)
}

func (l Lot) String() string {
	switch {
	case l.Draw == DrawsChild:
		var positions []string
		for _, position := range l.Only {
			positions = append(positions, l.Draw.Spell(position))
		}
		return "child " + strings.Join(positions, " or ")
	case l.IsCertain():
		return l.Draw.Spell(l.Least)
	case l.Draw == DrawsTruth:
		return "true or false"
	}
	return fmt.Sprintf("a time from %s to %s", l.Draw.Spell(l.Least), l.Draw.Spell(l.Most))
}

// LeavesOut reports whether literal weights give the child at a position no chance.
func (u Use) LeavesOut(position int) bool {
	weights := strings.Split(u.Text(Weights), ";")
	if position >= len(weights) {
		return false
	}
	weight, err := strconv.ParseFloat(strings.TrimSpace(weights[position]), 64)
	return err == nil && weight == 0
}

// shuffled returns what a Shuffled flow gives. Any child may come first, and a weight may leave out any but one.
func (u Use) shuffled(children []Set, some, all Set) Set {
	if u.Text(Weights) != "" {
		return some
	}
	getsPastAll := !slices.ContainsFunc(children, func(child Set) bool { return !child.Has(u.GoOn | Skips) })
	return some&^(u.GoOn|Skips) | (some & u.GoOn).If(getsPastAll) | all&Skips
}
