package why

import (
	"crypto/rand"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/text/term"
)

// A Span is part of a line. Its text is safe for a terminal.
type Span struct {
	Text string `json:"text"`
	UID  int    `json:"uid,omitempty"`  // the node that it names, if any
	Tick int    `json:"tick,omitempty"` // the tick that it names, if any
}

// A Place is where a node is written. Its texts are safe for a terminal.
type Place struct {
	UID  int    `json:"uid"`
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Sentences are put together as strings, in which a reference stands for each node and tick named:
// the delimiter, a kind, a number, and the delimiter again. Names, reasons and attributes from
// the trace go into the same strings and may hold anything, so the delimiter is random and never shown.
var delimiter = "{" + rand.Text() + "}"

const (
	nodeReference = "n"
	tickReference = "t"
)

func reference(kind string, number int) string {
	return delimiter + kind + strconv.Itoa(number) + delimiter
}

// spans resolves the references of a line.
func (x *Explainer) spans(line string) (spans []Span) {
	for i, part := range strings.Split(line, delimiter) {
		s := Span{Text: part}
		if i%2 == 1 {
			number, _ := strconv.Atoi(part[1:])
			if part[:1] == nodeReference {
				s = Span{Text: x.nodes[number].label(), UID: number}
			} else {
				s = Span{Text: "tick " + part[1:], Tick: number}
			}
		}
		if s.Text = term.Safe(s.Text); s.Text != "" {
			spans = append(spans, s)
		}
	}
	return spans
}

// places lists those of some nodes whose file is known, in the order of the tree.
func (x *Explainer) places(uids []int) []Place {
	places := []Place{}
	for _, uid := range slices.Sorted(slices.Values(uids)) {
		if n := &x.nodes[uid]; n.File != "" {
			places = append(places, Place{uid, term.Safe(n.label()), term.Safe(n.File), n.Line})
		}
	}
	return places
}

func linesText(lines [][]Span) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		for _, s := range line {
			text.WriteString(s.Text)
		}
	}
	return text.String()
}

// placesText begins a new line for each place.
func placesText(places []Place) string {
	where := func(p Place) string { return p.File + ":" + strconv.Itoa(p.Line) }
	width := 0
	for _, p := range places {
		width = max(width, term.Width(where(p)))
	}
	var text strings.Builder
	for _, p := range places {
		text.WriteString("\n  " + term.Pad(where(p), width) + "  " + p.Name)
	}
	return text.String()
}
