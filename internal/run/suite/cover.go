package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Coverage counts what each node of the tree files did, over all scenarios and all calls of its
// subtree. The zero Coverage is empty.
type Coverage struct {
	files map[string]*coveredFile // by identity
}

type coveredFile struct {
	name  string
	nodes map[place]*coveredNode
}

type place struct{ line, column int }

type coveredNode struct {
	label  string
	counts [len(deeds)]int
}

const (
	ran = iota
	succeeded
	failed
	halted
)

var deeds = [...]string{ran: "ran", succeeded: "succeeded", failed: "failed", halted: "halted"}

// follow adds a run's nodes, and returns the function that counts its ticks. c may be nil.
func (c *Coverage) follow(run *sim.Simulation) func(record.Tick) {
	if c == nil {
		return func(record.Tick) {}
	}
	written := inside.Outline(run.Instance().Tree()).Nodes
	nodes, depths := make([]*coveredNode, len(written)), make([]int, len(written))
	files, described := map[string]*coveredFile{}, run.Header().Nodes
	for i, n := range described {
		pos := written[i].Pos
		if files[pos.File()] == nil {
			files[pos.File()] = c.file(pos.File())
		}
		if n.Parent > 0 && described[n.Parent-1].Subtree == "" {
			depths[i] = depths[n.Parent-1] + 1
		}
		known, at := files[pos.File()].nodes, place{pos.Line(), pos.Column()}
		if known[at] == nil {
			known[at] = &coveredNode{label: label(n, depths[i])}
		}
		nodes[i] = known[at]
	}
	return func(t record.Tick) {
		for _, e := range t.Events {
			nodes[e.UID-1].count(e)
		}
	}
}

func (c *Coverage) file(name string) *coveredFile {
	if c.files == nil {
		c.files = map[string]*coveredFile{}
	}
	id := identity(name)
	if c.files[id] == nil {
		c.files[id] = &coveredFile{name, map[place]*coveredNode{}}
	}
	return c.files[id]
}

func label(n record.Node, depth int) string {
	const deepest, widest = 12, 60
	text := n.Name
	if n.Name != n.Type {
		text += " (" + n.Type + ")"
	}
	return term.Truncate(strings.Repeat("  ", min(depth, deepest))+term.Safe(text), widest)
}

// count leaves out a result that a guard gave, since the node's own logic did not run.
func (n *coveredNode) count(e record.Event) {
	if e.Kind == record.Start {
		n.counts[ran]++
	}
	switch {
	case e.Kind == record.Guard:
	case e.Kind == record.Halt:
		n.counts[halted]++
	case e.Status == spec.Success:
		n.counts[succeeded]++
	case e.Status == spec.Failure:
		n.counts[failed]++
	}
}

// Text is a table for each file, and a blank line after it.
func (c *Coverage) Text() string {
	var text strings.Builder
	for _, id := range slices.Sorted(maps.Keys(c.files)) {
		c.files[id].write(&text)
	}
	return text.String()
}

func (f *coveredFile) write(text *strings.Builder) {
	var totals [len(deeds)]int
	width := len("node")
	for _, n := range f.nodes {
		width = max(width, term.Width(n.label))
		for deed, count := range n.counts {
			totals[deed] += min(count, 1)
		}
	}
	fmt.Fprintf(text, "%s: %d of %d nodes ran, %d succeeded, %d failed, %d halted\n",
		term.Safe(f.name), totals[ran], len(f.nodes), totals[succeeded], totals[failed], totals[halted])
	row := func(line, node string, cells [len(deeds)]string) {
		fmt.Fprintf(text, "%6s  %s %6s %10s %7s %7s\n", line, term.Pad(node, width), cells[ran], cells[succeeded], cells[failed], cells[halted])
	}
	row("line", "node", deeds)
	for _, at := range slices.SortedFunc(maps.Keys(f.nodes), func(a, b place) int { return cmp.Or(a.line-b.line, a.column-b.column) }) {
		var cells [len(deeds)]string
		for deed, count := range f.nodes[at].counts {
			if cells[deed] = "never"; count > 0 {
				cells[deed] = strconv.Itoa(count)
			}
		}
		row(strconv.Itoa(at.line), f.nodes[at].label, cells)
	}
	text.WriteString("\n")
}
