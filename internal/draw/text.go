package draw

import (
	"io"
	"strings"

	"github.com/ticktree/ticktree/internal/def"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/term"
)

// textLevels bounds the indentation, which would otherwise outweigh a deep tree.
const textLevels = 40

var textStyles = map[def.Category]term.Style{
	def.Control: term.Blue, def.Decorator: term.Magenta, def.Condition: term.Yellow,
	def.Action: term.Green, def.SubTree: term.Bold,
}

// Text writes a line for each node, with all its attributes.
func Text(w io.Writer, h record.Header, p term.Painter) error {
	out, shape := newOutput(w), ShapeOf(h)
	depths := make([]int, len(shape))
	var last []bool
	for i, n := range h.Nodes {
		if i > 0 {
			depths[i] = depths[shape[i].Parent] + 1
			last = append(last[:depths[i]-1], shape.IsLast(i))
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
		out.printf("%s", line.String())
	}
	return out.Flush()
}
