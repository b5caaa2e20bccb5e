package suite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// PercentOf rounds down, so that only all is 100%.
func PercentOf(some, all int) string {
	tenths := 1000 * some / max(all, 1)
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

// Summary is a line with the total.
func (c *Coverage) Summary() string {
	had, all := c.Total()
	return fmt.Sprintf("coverage: %d of %d outcomes (%s); only runs count, and proofs do not\n", had, all, PercentOf(had, all))
}

// Text is a table for each file, and a blank line after it.
func (c *Coverage) Text() string {
	var text strings.Builder
	for _, f := range c.files() {
		f.write(&text)
	}
	return text.String()
}

func label(n *def.Node, depth int) string {
	const deepest, widest = 12, 60
	text := n.DisplayName()
	if text != n.Type {
		text += " (" + n.Type + ")"
	}
	return term.Truncate(strings.Repeat("  ", min(depth, deepest))+term.Safe(text), widest)
}

func (f coveredFile) write(text *strings.Builder) {
	var totals [len(deeds)]int
	width := len("node")
	for _, n := range f.nodes {
		width = max(width, term.Width(n.label))
		for deed, count := range n.counts {
			totals[deed] += min(count, 1)
		}
	}
	fmt.Fprintf(text, "%s: %d of %d nodes ran, %d succeeded, %d failed, %d halted\n",
		term.Safe(f.nodes[0].pos.File()), totals[ran], len(f.nodes), totals[succeeded], totals[failed], totals[halted])
	row := func(line, node string, cells [len(deeds)]string) {
		fmt.Fprintf(text, "%6s  %s %6s %10s %7s %7s\n", line, term.Pad(node, width), cells[ran], cells[succeeded], cells[failed], cells[halted])
	}
	row("line", "node", deeds)
	for _, n := range f.nodes {
		var cells [len(deeds)]string
		for deed, count := range n.counts {
			switch {
			case count > 0:
				cells[deed] = strconv.Itoa(count)
			case n.canDo(deed):
				cells[deed] = "never"
			default:
				cells[deed] = "-"
			}
		}
		row(strconv.Itoa(n.pos.Line()), n.label, cells)
	}
	text.WriteString("\n")
}
