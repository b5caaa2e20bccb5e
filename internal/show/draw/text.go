// Package draw shows the structure of a tree: as text, SVG, DOT and Mermaid, or as boxes for others to paint.
package draw

import (
	"io"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// textLevels bounds the indentation, which would otherwise outweigh a deep tree.
const textLevels = 40

var textStyles = map[spec.Category]term.Style{
	spec.Control: term.Blue, spec.Decorator: term.Magenta, spec.Condition: term.Yellow,
	spec.Action: term.Green, spec.SubTree: term.Bold,
}

// Text writes a line for each node, with all its attributes.
func Text(w io.Writer, v View, p term.Painter) error {
	out, shape := newOutput(w), v.Shape()
	var last []bool
	for i, n := range v.Nodes {
		if i > 0 {
			last = append(last[:shape[i].Depth-1], shape.IsLast(i))
		}
		name, typ := Title(n)
		var line strings.Builder
		line.WriteString(p.Paint(term.Faint, Branches(last, textLevels)) + p.Paint(textStyles[kindOf(n, shape, i)], name))
		if typ != "" {
			line.WriteString(" (" + typ + ")")
		}
		for _, a := range attributes(n) {
			style := term.Faint
			if a.role != PortLine {
				style = term.Cyan
			}
			line.WriteString("  " + p.Paint(style, a.name+`="`+a.text+`"`))
		}
		if note := v.notes[i+1]; note != "" {
			line.WriteString("  " + p.Paint(term.Faint, "("+note+")"))
		}
		out.printf("%s", line.String())
	}
	return out.Flush()
}

// Branches returns the lines that lead to a row of a text drawing. last says, for each of the row's
// ancestors below the root and then for the row itself, whether it is the last of its siblings.
// A row deeper than maxLevels shows its depth in place of the outer lines.
func Branches(last []bool, maxLevels int) string {
	var b strings.Builder
	if depth := len(last); depth > maxLevels {
		const levelsForDepth = 2
		label := "…" + strconv.Itoa(depth)
		b.WriteString(label + strings.Repeat(" ", max(1, 3*levelsForDepth-len([]rune(label)))))
		last = last[depth-max(1, maxLevels-levelsForDepth):]
	}
	for level, isLast := range last {
		switch own := level == len(last)-1; {
		case own && isLast:
			b.WriteString("└─ ")
		case own:
			b.WriteString("├─ ")
		case isLast:
			b.WriteString("   ")
		default:
			b.WriteString("│  ")
		}
	}
	return b.String()
}
