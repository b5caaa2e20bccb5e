package stats

import (
	"fmt"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
)

// goalList has a line for each goal of a bag.
func (r Report) goalList(h record.Header) string {
	if len(r.Goals) == 0 {
		return ""
	}
	rows := [][]string{{"goal", "from", "lasted", "ticks", "result", "tree"}}
	for i, g := range r.Goals {
		lasted, tree := span(g.End-g.Start), g.File
		if g.MissesStart || g.Result == record.GoalUnknown || g.Result == record.GoalHalted {
			lasted = "≥ " + lasted
		}
		if len(g.AlsoFits) > 0 {
			tree += ", or " + plural.List(g.AlsoFits)
		}
		from := moment.Show(h.At(record.Tick{Time: g.Start}))
		rows = append(rows, []string{fmt.Sprint(i + 1), from, lasted, fmt.Sprintf("%d-%d", g.FirstTick, g.LastTick), g.Result, term.Safe(tree)})
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], term.Width(cell))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			out.WriteString(term.Pad(cell, widths[i]+2))
		}
		out.WriteString(row[len(row)-1] + "\n")
	}
	return "\n" + out.String()
}
