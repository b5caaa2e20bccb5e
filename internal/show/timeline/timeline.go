// Package timeline prints a run as text: the tree down the left, and a column for each tick.
//
// Ticks become columns, which identical ticks share. Columns fill a block as wide as the terminal,
// which is printed, with its notes, as soon as it is full. So memory does not grow with the run.
package timeline

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options say what the output device can show.
type Options struct {
	Width int // in columns; 0 is term.DefaultColumns
	Color bool
}

// OptionsFor returns the options that suit w.
func OptionsFor(w io.Writer) Options {
	return Options{Width: term.Columns(w), Color: term.UseColor(w)}
}

const minWidth = 40

// A Printer prints one run. It is for one goroutine.
type Printer struct {
	out *bufio.Writer
	term.Painter
	width, treeWidth int

	nodes    []record.Node
	shape    record.Shape
	namesake map[string]int // how many nodes have each name

	running map[int]bool      // by index, after the latest tick
	entries map[string]string // the blackboard, as it is shown
	used    map[mark]bool     // for the legend

	open    *column // the latest, which may yet take more ticks
	block   []*column
	printed bool // at least one block
	ticks   int

	ofRoot    *column // the latest in which the root was ticked
	rootTicks int     // the ticks up to the end of that
}

// New returns a Printer for a run of the tree that h describes.
func New(w io.Writer, h record.Header, o Options) *Printer {
	if o.Width == 0 {
		o.Width = term.DefaultColumns
	}
	p := &Printer{
		out: bufio.NewWriter(w), Painter: term.Painter(o.Color), width: max(o.Width, minWidth),
		nodes: h.Nodes, shape: h.Shape(), namesake: map[string]int{},
		running: map[int]bool{}, entries: map[string]string{}, used: map[mark]bool{},
	}
	for _, n := range h.Nodes {
		p.namesake[n.Name]++
	}
	p.treeWidth = p.measureTree()
	return p
}

// Add takes the next tick, and prints a block if that fills one. The caller may reuse t's memory.
func (p *Printer) Add(t record.Tick) error {
	p.ticks++
	changes := p.changes(t.Set)
	if p.open == nil || !p.open.fold(t, changes) {
		next := p.newColumn(t, changes)
		p.closeColumn()
		p.open = next
	}
	if !t.CleanupsOnly {
		p.ofRoot, p.rootTicks = p.open, p.ticks
	}
	return p.out.Flush()
}

// Close prints the remaining ticks, the legend and the result. It does not close the writer.
func (p *Printer) Close() error {
	if p.open == nil {
		p.line("No ticks.")
		return p.out.Flush()
	}
	p.closeColumn()
	p.printBlock()
	p.printLegend()
	p.line(p.lastLine())
	return p.out.Flush()
}

func (p *Printer) closeColumn() {
	if p.open == nil {
		return
	}
	width := p.treeWidth + gutter + p.open.width()
	for _, c := range p.block {
		width += c.width()
	}
	if width > p.width && len(p.block) > 0 {
		p.printBlock()
	}
	p.block = append(p.block, p.open)
}

// lastLine gives the root's result, and what came of the cleanups that outlasted it.
func (p *Printer) lastLine() string {
	last, text := p.open, ""
	switch {
	case !last.cleanupsOnly || last.faulted:
		text = p.result(last, p.ticks)
	case p.ofRoot == nil:
		text = "The root was not ticked"
	case p.ofRoot.status == spec.Running:
		text = p.Paint(halted.style(), "Halted") + " after " + lasted(p.ofRoot, p.rootTicks)
	default:
		text = p.result(p.ofRoot, p.rootTicks)
	}
	switch {
	case !p.running[0] && p.cleansUp():
		return fmt.Sprintf("%s; a cleanup is still RUNNING after tick %d", text, last.last)
	case last.cleanupsOnly && !last.faulted && slices.ContainsFunc(last.events, func(e record.Event) bool { return e.Kind != record.Halt }):
		return fmt.Sprintf("%s; cleanups went on until tick %d (%s s)", text, last.last, seconds(last.endTime))
	}
	return text
}

func (p *Printer) cleansUp() bool {
	for i := range p.running {
		if (record.Header{Nodes: p.nodes}).IsCleanup(i + 1) {
			return true
		}
	}
	return false
}

func lasted(last *column, ticks int) string {
	return fmt.Sprintf("%s (%s s)", plural.Count(ticks, "tick"), seconds(last.endTime))
}

func (p *Printer) result(last *column, ticks int) string {
	when := lasted(last, ticks)
	switch {
	case last.faulted:
		return p.Paint(faulted.style(), "Faulted") + " after " + when
	case last.status == spec.Running:
		return "Still " + p.Paint(started.style(), "RUNNING") + " after " + when
	}
	return p.Paint(resultMark(last.status).style(), last.status.String()) + " after " + when
}

// line leaves any error in p.out, whose Flush reports it.
func (p *Printer) line(text string) { _, _ = p.out.WriteString(text + "\n") }

// seconds rounds to the microsecond, below which a real clock shows only noise.
func seconds(time float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(time, 'f', 6, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
