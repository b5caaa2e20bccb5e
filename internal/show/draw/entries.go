package draw

import (
	"fmt"
	"io"
	"slices"

	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/term"
)

const nameColumns = 28

var accessWords = map[wiring.Access]string{
	wiring.Writes: "written by", wiring.Updates: "updated by", wiring.Unknown: "used by", wiring.Reads: "read by",
}

// Entries writes a table of who writes and reads each entry.
func Entries(w io.Writer, entries []wiring.Entry, p term.Painter) error {
	out := newOutput(w)
	var rows [][4]string
	hasUnknown := false
	for _, e := range entries {
		name := e.Key
		if e.Subtree != "" {
			name += " (in " + e.Subtree + ")"
		}
		if !slices.ContainsFunc(e.Uses, func(u wiring.Use) bool { return u.Access != wiring.Reads }) {
			rows, name = append(rows, [4]string{name, accessWords[wiring.Writes], "no port or script"}), ""
		}
		for _, u := range e.Uses {
			rows, name = append(rows, [4]string{name, accessWords[u.Access], term.Truncate(u.Node, nameColumns) + " " + u.Port, fmt.Sprintf("%s:%d", u.File, u.Line)}), ""
			hasUnknown = hasUnknown || u.Access == wiring.Unknown
		}
	}
	var widths [4]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = min(labelColumns, max(widths[i], term.Width(term.Safe(cell))))
		}
	}
	for _, row := range rows {
		cell := func(i int) string { return term.Pad(term.Safe(row[i]), widths[i]) }
		rest := row[2]
		if row[3] != "" {
			rest = cell(2) + "  " + p.Paint(term.Faint, term.Safe(row[3]))
		}
		out.printf("%s  %s  %s", p.Paint(term.Bold, cell(0)), cell(1), rest)
	}
	switch {
	case len(rows) == 0:
		out.printf("The tree uses no entries.")
	case hasUnknown:
		out.printf("\nWhere a row says \"used by\", no model tells whether the port reads or writes.")
	}
	return out.Flush()
}
