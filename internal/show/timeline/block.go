package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/show/draw"
	"github.com/ticktree/ticktree/internal/text/term"
)

const (
	gutter      = 2  // between the tree and the first column
	indent      = 3  // per level of the tree
	nameColumns = 12 // kept for a name, however deep it is
	timeHeading = "seconds"
)

// measureTree returns the width of the tree, which is the same in every block and leaves room for ticks.
func (p *Printer) measureTree() int {
	width := len(timeHeading)
	for i, n := range p.nodes {
		name, typ := draw.Title(n)
		own, limit := term.Width(name+bracketed(typ)), p.maxTreeWidth()
		if p.shape.Descendants(i) == 0 {
			limit = p.width / 2 // a leaf's type says less than a control's
		}
		if indent*p.shape[i].Depth+own > limit {
			own = term.Width(name)
		}
		if len(p.nodes) > fewRows {
			own = max(own, term.Width("… 1000 more alike"))
		}
		width = max(width, indent*p.shape[i].Depth+own)
	}
	return min(width, p.maxTreeWidth())
}

func (p *Printer) maxTreeWidth() int { return p.width * 3 / 5 }

func bracketed(typ string) string {
	if typ == "" {
		return ""
	}
	return " (" + typ + ")"
}

func (p *Printer) printBlock() {
	p.printHeadings()
	var last []bool
	for _, r := range p.rows() {
		if r.depth > 0 {
			last = append(last[:r.depth-1], r.isLast)
		}
		p.line(p.label(r, last) + strings.Repeat(" ", gutter) + p.paintMarks(p.lane(r.node)))
	}
	p.line("")
	p.printNotes()
	p.block, p.printed = nil, true
}

// printHeadings prints the ticks' numbers, and as many of their times as there is room for.
func (p *Printer) printHeadings() {
	var ticks, times string
	for _, c := range p.block {
		time := seconds(c.time)
		fits := p.treeWidth+gutter+len(ticks)+len(time) <= p.width
		if times == "" || len(times) < len(ticks) && fits {
			times = term.Pad(times, len(ticks)) + time
		}
		ticks += term.Pad(c.heading(), c.width())
	}
	heading := func(text string) string { return term.PadLeft(text, p.treeWidth) + strings.Repeat(" ", gutter) }
	p.line(p.Paint(term.Faint, heading("tick")) + p.Paint(term.Bold, strings.TrimRight(ticks, " ")))
	p.line(p.Paint(term.Faint, heading(timeHeading)+times))
}

// label returns a row's part of the tree, padded. When it is too long the type goes first.
func (p *Printer) label(r row, last []bool) string {
	branches := draw.Branches(last, (p.maxTreeWidth()-nameColumns)/indent)
	room := p.treeWidth - term.Width(branches)
	name, typ := draw.Title(p.nodes[r.node])
	aside, hidden := bracketed(typ), ""
	switch {
	case r.isIdle:
		name, aside = "", fmt.Sprintf("… %d more", r.siblings)
	case r.siblings > 0:
		name, aside = "", fmt.Sprintf("… %d more alike", r.siblings)
	case r.hidden > 0:
		hidden = fmt.Sprintf(" %s%d", below, r.hidden)
		p.used[below] = true
	}
	if name != "" && term.Width(name+aside+hidden) > room {
		name, aside = term.Truncate(name, room-len(hidden)), ""
	}
	aside = term.Truncate(aside+hidden, room-term.Width(name))
	padding := strings.Repeat(" ", max(0, room-term.Width(name+aside)))
	return p.Paint(term.Faint, branches) + name + p.Paint(term.Faint, aside) + padding
}

// lane returns the cells of a node, joined by bars while it runs.
func (p *Printer) lane(node int) []mark {
	var lane []mark
	for _, c := range p.block {
		marks := c.cells[node]
		if marks == nil {
			marks = cell{idle}
		}
		lane = append(lane, marks...)
		lane = append(lane, slices.Repeat([]mark{marks.filler()}, c.width()-len(marks))...)
	}
	return lane
}
