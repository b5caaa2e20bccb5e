package draw

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A CallGraph shows which trees call which.
type CallGraph struct {
	trees []wiring.Tree
	index map[string]int
}

// NewCallGraph takes trees that include all that they call.
func NewCallGraph(trees []wiring.Tree) CallGraph {
	g := CallGraph{trees, map[string]int{}}
	for i, t := range trees {
		g.index[t.ID] = i
	}
	return g
}

func treeLabel(t wiring.Tree) []Line {
	size := plural.Count(t.Nodes, "node")
	if t.Missing {
		size = "not defined"
	}
	return []Line{{NameLine, term.Truncate(term.Safe(cmp.Or(t.ID, "(no ID)")), labelWraps*labelColumns)}, {TypeLine, size}}
}

func times(c wiring.Call) string {
	if c.Times == 1 {
		return ""
	}
	return "×" + strconv.Itoa(c.Times)
}

// tops lists first the trees that nothing calls, and then all, for those that are only called in a circle.
func (g CallGraph) tops() (order []int) {
	called := make([]bool, len(g.trees))
	for _, t := range g.trees {
		for _, c := range t.Calls {
			called[g.index[c.Tree]] = true
		}
	}
	for _, wanted := range []bool{false, true} {
		for i := range g.trees {
			if called[i] == wanted {
				order = append(order, i)
			}
		}
	}
	return order
}

// Text writes each tree under its callers, and what it calls under the first of them.
func (g CallGraph) Text(w io.Writer, p term.Painter) error {
	out, shown := newOutput(w), make([]bool, len(g.trees))
	var write func(i int, count string, last []bool)
	write = func(i int, count string, last []bool) {
		t := g.trees[i]
		lines := treeLabel(t)
		detail := lines[1].Text
		if shown[i] {
			detail = "see above"
		} else if !t.Missing {
			detail += fmt.Sprintf(", %s:%d", term.Safe(t.File), t.Line)
		}
		if count != "" {
			count = " " + count
		}
		out.printf("%s%s%s  %s", p.Paint(term.Faint, Branches(last, textLevels)), p.Paint(term.Bold, lines[0].Text), count, p.Paint(term.Faint, detail))
		if shown[i] {
			return
		}
		shown[i] = true
		for k, c := range t.Calls {
			write(g.index[c.Tree], times(c), append(last, k == len(t.Calls)-1))
		}
	}
	for _, i := range g.tops() {
		if !shown[i] {
			write(i, "", nil)
		}
	}
	return out.Flush()
}

// DOT writes the graph for Graphviz.
func (g CallGraph) DOT(w io.Writer) error {
	out, look := newOutput(w), lookOf(spec.SubTree)
	out.printf("digraph {")
	out.printf("  graph [rankdir=LR]")
	out.printf(`  node [fontname="Helvetica", fontsize=%d, %s, fillcolor=%q, color=%q]`, nameSize, look.dot, look.fill, look.stroke)
	out.printf(`  edge [fontname="Helvetica", fontsize=%d, color=%q]`, detailSize, edgeColor)
	for i, t := range g.trees {
		out.printf("  t%d [label=<%s>]", i, dotLabel(treeLabel(t)))
		for _, c := range t.Calls {
			out.printf("  t%d -> t%d [label=%q]", i, g.index[c.Tree], times(c))
		}
	}
	out.printf("}")
	return out.Flush()
}

// Mermaid writes the graph as a flowchart.
func (g CallGraph) Mermaid(w io.Writer) error {
	out, look := newOutput(w), lookOf(spec.SubTree)
	out.printf("flowchart LR")
	for i, t := range g.trees {
		out.printf(`  t%d%s"%s"%s`, i, look.open, mermaidLabel(treeLabel(t)), look.close)
		for _, c := range t.Calls {
			arrow := "-->"
			if c.Times > 1 {
				arrow += `|"` + times(c) + `"|`
			}
			out.printf("  t%d %s t%d", i, arrow, g.index[c.Tree])
		}
	}
	return out.Flush()
}

// SVG writes the graph as a picture that needs no other file.
func (g CallGraph) SVG(w io.Writer) error {
	l, s := g.arrange(), svg{output: newOutput(w)}
	s.open("Calls", l.width, l.height)
	s.printf(`<marker id="call" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8Z" fill=%q/></marker>`, edgeColor)
	s.printf(`<g transform="translate(%d %d)">`, margin, margin+titleHeight)
	for _, a := range l.arrows {
		s.printf(`<path class="edge" marker-end="url(#call)" d="%s"/>`, a.path())
		if a.label != "" {
			x, y := a.labelPlace()
			s.printf(`<text class="guard" text-anchor="middle" x="%d" y="%d">%s</text>`, x, y, a.label)
		}
	}
	for i, t := range g.trees {
		s.node(Box{UID: i + 1, Rect: l.slots[i].Rect, Kind: spec.SubTree, Lines: treeLabel(t)}, term.Safe(t.File))
	}
	s.printf(`</g>`)
	s.printf(`</svg>`)
	return s.Flush()
}
