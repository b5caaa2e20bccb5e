package replay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// An Outcome is what a replay found.
type Outcome struct {
	Ticks      int         // how many were played
	Difference *Difference // in the last of them, or nil
	Stopped    string      // why the rest of the trace could not be played, if so
	Departure  string      // where the recorded tree itself does not follow the recording, if it came to that
	Notices    []*source.Error
}

func (o *Outcome) addNotices(texts []string) {
	const most = 20
	if len(texts) > most {
		texts = append(texts[:most:most], fmt.Sprintf("and %d more", len(texts)-most))
	}
	for _, text := range texts {
		o.Notices = append(o.Notices, source.Errorf(source.Pos{}, "%s", text))
	}
}

// Text is the outcome as people read it.
func (o Outcome) Text() string {
	d := o.Difference
	if d == nil {
		text := "No difference in " + plural.Count(o.Ticks, "tick") + ".\n"
		if o.Stopped != "" {
			text += "The rest was not replayed: " + o.Stopped + ".\n"
		}
		return text
	}
	var out strings.Builder
	fmt.Fprintf(&out, "The first difference is at %s.\n", cmp.Or(d.When, fmt.Sprintf("tick %d (%v)", d.Tick, record.Duration(d.Time))))
	for _, finding := range d.Findings {
		out.WriteString(term.Safe(finding) + "\n")
	}
	return out.String() + "\n" + d.columns()
}

// columns sets the two ticks side by side, around the row in which they part.
func (d *Difference) columns() string {
	const context, widest = 8, 60
	cell := func(lines []string, i int) string {
		if i >= len(lines) {
			return ""
		}
		return term.Truncate(term.Safe(lines[i]), widest)
	}
	count, parting := max(len(d.Recorded), len(d.Edited)), 0
	for parting < count && cell(d.Recorded, parting) == cell(d.Edited, parting) {
		parting++
	}
	rows, width := [][3]string{{" ", "recorded", "edited"}}, len("recorded")
	for i := max(parting-context-1, 0); i < min(parting+context+2, count); i++ {
		row := [3]string{" ", cell(d.Recorded, i), cell(d.Edited, i)}
		if i == parting {
			row[0] = ">"
		} else if max(i-parting, parting-i) > context {
			row = [3]string{" ", "…", "…"}
		}
		rows, width = append(rows, row), max(width, term.Width(row[1]))
	}
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(strings.TrimRight(row[0]+" "+term.Pad(row[1], width+3)+row[2], " ") + "\n")
	}
	return out.String()
}
