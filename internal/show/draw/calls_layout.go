package draw

// This file places a graph of calls in columns, each tree to the right of all its callers. An arrow that
// passes a column gets a slot of its own there, so that it crosses no box.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	columnGap = 128
	landing   = 36 // the straight end of an arrow, on which its label stands
)

// A slot is the place of a tree, or of an arrow that passes.
type slot struct {
	Rect
	column  int
	callers []*slot // in the column before, unless the calls go in a circle
}

func (s *slot) middle() int { return s.Y + s.H/2 }

// entry is the height at which a caller's arrow arrives.
func (s *slot) entry(caller *slot) int {
	return s.middle() + leading*slices.Index(s.callers, caller) - leading*(len(s.callers)-1)/2
}

type arrow struct {
	through []*slot // from the caller to the callee
	label   string
}

type callLayout struct {
	slots         []*slot // the trees' first
	arrows        []arrow
	width, height int
}

func (g CallGraph) arrange() callLayout {
	var l callLayout
	for i, column := range g.columns() {
		w, h := boxSize(spec.SubTree, treeLabel(g.trees[i]))
		l.slots = append(l.slots, &slot{Rect: Rect{W: w, H: h}, column: column})
	}
	for i, t := range g.trees {
		for _, c := range t.Calls {
			l.connect(l.slots[i], l.slots[g.index[c.Tree]], times(c))
		}
	}
	l.stack()
	return l
}

// columns gives each tree the length of the longest chain of calls that leads to it, without going round a circle.
func (g CallGraph) columns() []int {
	var calleesFirst []int
	seen := make([]bool, len(g.trees))
	var visit func(int)
	visit = func(i int) {
		if !seen[i] {
			seen[i] = true
			for _, c := range g.trees[i].Calls {
				visit(g.index[c.Tree])
			}
			calleesFirst = append(calleesFirst, i)
		}
	}
	for _, i := range g.tops() {
		visit(i)
	}
	columns, placed := make([]int, len(g.trees)), make([]bool, len(g.trees))
	for _, i := range slices.Backward(calleesFirst) {
		placed[i] = true
		for _, c := range g.trees[i].Calls {
			if callee := g.index[c.Tree]; !placed[callee] {
				columns[callee] = max(columns[callee], columns[i]+1)
			}
		}
	}
	return columns
}

func (l *callLayout) connect(from, to *slot, label string) {
	through := []*slot{from}
	for column := from.column + 1; column < to.column; column++ {
		passing := &slot{column: column, callers: []*slot{through[len(through)-1]}}
		l.slots, through = append(l.slots, passing), append(through, passing)
	}
	to.callers = append(to.callers, through[len(through)-1])
	l.arrows = append(l.arrows, arrow{append(through, to), label})
}

// stack orders each column by where its arrows come from, and centres it.
func (l *callLayout) stack() {
	var columns [][]*slot
	for _, s := range l.slots {
		columns = append(columns, make([][]*slot, max(0, s.column+1-len(columns)))...)
		columns[s.column] = append(columns[s.column], s)
	}
	heights := make([]int, len(columns))
	for i, column := range columns {
		for _, s := range column {
			s.H = max(s.H, leading*len(s.callers)+leading/2)
			heights[i] += s.H + siblingGap
		}
		l.height = max(l.height, heights[i])
	}
	for i, column := range columns {
		slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.pull(), b.pull()) })
		y, width := (l.height-heights[i])/2, 0
		for _, s := range column {
			s.X, s.Y = l.width, y
			y, width = y+s.H+siblingGap, max(width, s.W)
		}
		for _, s := range column {
			s.W = width
			slices.SortStableFunc(s.callers, func(a, b *slot) int { return cmp.Compare(a.Y, b.Y) })
		}
		l.width += width + columnGap
	}
}

// pull is the mean height of a slot's callers.
func (s *slot) pull() (y int) {
	for _, caller := range s.callers {
		y += caller.middle()
	}
	return y / max(1, len(s.callers))
}

func (a arrow) path() string {
	path := fmt.Sprintf("M%d %d", a.through[0].X+a.through[0].W, a.through[0].middle())
	for i, to := range a.through[1:] {
		from := a.through[i]
		if i > 0 {
			path += fmt.Sprintf("h%d", from.W)
		}
		bend := (from.X + from.W + to.X - landing) / 2
		path += fmt.Sprintf("C%d %d %d %d %d %[4]dh%[6]d", bend, from.middle(), bend, to.entry(from), to.X-landing, landing)
	}
	return path
}

// labelPlace is just before the arrow's head.
func (a arrow) labelPlace() (x, y int) {
	from, to := a.through[len(a.through)-2], a.through[len(a.through)-1]
	return to.X - landing*2/3, to.entry(from) - 2
}
