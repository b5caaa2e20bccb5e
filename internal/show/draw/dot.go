package draw

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
)

// DOT writes a graph for Graphviz.
func DOT(w io.Writer, v View) error {
	out, l := newOutput(w), Arrange(v, Auto)
	rankdir := "TB"
	if l.Direction == Right {
		rankdir = "LR"
	}
	out.printf("digraph {")
	out.printf(`  graph [rankdir=%s, ordering=out, style="dashed,rounded", color=%q]`, rankdir, frameColor)
	out.printf(`  node [fontname="Helvetica", fontsize=%d]`, nameSize)
	out.printf(`  edge [arrowhead=none, color=%q]`, edgeColor)
	nest(v.Header, l,
		func(b Box) { out.printf("  subgraph cluster_%d {", b.UID) },
		func(b Box) {
			look := lookOf(b.Kind)
			out.printf("  n%d [%s, fillcolor=%q, color=%q, label=<%s>]", b.UID, look.dot, look.fill, look.stroke, dotLabel(b.Lines))
		},
		func() { out.printf("  }") })
	for _, b := range l.Boxes {
		if b.Parent != 0 {
			out.printf("  n%d -> n%d", b.Parent, b.UID)
		}
	}
	out.printf("}")
	return out.Flush()
}

// nest visits the boxes in order. It opens a frame after each SubTree, and closes it after all that it calls.
func nest(h record.Header, l Layout, open, visit func(Box), closeFrame func()) {
	shape := h.Shape()
	var ends []int
	for i, b := range l.Boxes {
		visit(b)
		if b.Frame != nil {
			open(b)
			ends = append(ends, shape[i].End)
		}
		for ; len(ends) > 0 && ends[len(ends)-1] == i+1; ends = ends[:len(ends)-1] {
			closeFrame()
		}
	}
}

var dotColors = map[Role]string{TypeLine: faintColor, GuardLine: guardColor, PortLine: faintColor, PostLine: postColor}

func dotLabel(lines []Line) string {
	parts := make([]string, len(lines))
	for i, l := range lines {
		// Graphviz expands \N and its kin even in an HTML label.
		text := strings.ReplaceAll(html.EscapeString(l.Text), `\`, `\\`)
		switch {
		case text == "":
			parts[i] = " " // an empty label or element is a syntax error
		case l.Role == NameLine:
			parts[i] = "<b>" + text + "</b>"
		default:
			parts[i] = fmt.Sprintf(`<font point-size="%d" color=%q>%s</font>`, detailSize, dotColors[l.Role], text)
		}
	}
	return strings.Join(parts, "<br/>")
}
