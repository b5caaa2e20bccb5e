package timeline

import (
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A mark is one thing that a node did. Each is one column wide, and none is an emoji.
type mark rune

const (
	started   mark = '►'
	continued mark = '━'
	waiting   mark = '┄'
	succeeded mark = '✓'
	failed    mark = '✗'
	skipped   mark = '○'
	halted    mark = '■'
	faulted   mark = '!'
	idle      mark = '·'
	more      mark = '…'
	below     mark = '+'
)

var legend = []struct {
	mark    mark
	meaning string
	style   term.Style
}{
	{started, "started", term.Cyan},
	{continued, "running", term.Cyan},
	{waiting, "running, not ticked", term.Cyan},
	{succeeded, "success", term.Green},
	{failed, "failure", term.Red},
	{skipped, "skipped", term.Plain},
	{halted, "halted", term.Yellow},
	{faulted, "fault", term.Magenta},
	{idle, "not ticked", term.Faint},
	{below, "nodes not shown", term.Faint},
}

func (m mark) String() string { return string(m) }

func (m mark) style() term.Style {
	for _, entry := range legend {
		if entry.mark == m {
			return entry.style
		}
	}
	return term.Plain
}

func markOf(e record.Event) mark {
	switch {
	case e.Kind == record.Halt:
		return halted
	case e.Status != spec.Running:
		return resultMark(e.Status)
	case e.Kind == record.Running:
		return continued
	}
	return started
}

func resultMark(s spec.Status) mark {
	switch s {
	case spec.Success:
		return succeeded
	case spec.Failure:
		return failed
	}
	return skipped
}

// A cell is what one node did in one tick, in order.
type cell []mark

const maxMarks = 5

// with adds m. The bar that leads into a cell already says that the node was running.
func (c cell) with(m mark) cell {
	switch last := len(c) - 1; {
	case last >= 0 && c[last] == continued:
		c[last] = m
	case len(c) == maxMarks:
		c[last-1], c[last] = more, m
	default:
		c = append(c, m)
	}
	return c
}

// filler returns what leads from c to the next column: a bar, if the node is still running.
func (c cell) filler() mark {
	switch last := c[len(c)-1]; last {
	case started, continued:
		return continued
	case waiting:
		return waiting
	}
	return ' '
}

// paintMarks paints each run of marks of one style at once.
func (p *Printer) paintMarks(marks []mark) string {
	var b, run strings.Builder
	style := term.Plain
	for _, m := range marks {
		p.used[m] = true
		if m != ' ' && m.style() != style {
			b.WriteString(p.Paint(style, run.String()))
			run.Reset()
			style = m.style()
		}
		run.WriteRune(rune(m))
	}
	return b.String() + p.Paint(style, strings.TrimRight(run.String(), " "))
}

// printLegend explains the marks that appeared.
func (p *Printer) printLegend() {
	const gap = "   "
	var items []string
	width := 0
	for _, entry := range legend {
		if !p.used[entry.mark] {
			continue
		}
		if width += 2 + len(entry.meaning); width > p.width {
			p.line(strings.Join(items, gap))
			items, width = nil, 2+len(entry.meaning)
		}
		items = append(items, p.Paint(entry.style, entry.mark.String())+" "+p.Paint(term.Faint, entry.meaning))
		width += len(gap)
	}
	p.line(strings.Join(items, gap))
}
