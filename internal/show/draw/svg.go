package draw

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	margin       = 24
	titleSize    = 18
	titleHeight  = 40
	legendHeight = 48
	swatchWidth  = 32
	swatchHeight = 16
	legendPitch  = 112
)

// SVG writes a picture that needs no other file.
func SVG(w io.Writer, v View) error {
	s := svg{newOutput(w), Arrange(v, Auto)}
	kinds := s.kinds()
	inner := s.open(v.Tree, max(s.Width, len(kinds)*legendPitch), s.Height+legendHeight)
	s.printf(`<g transform="translate(%d %d)">`, margin+(inner-s.Width)/2, margin+titleHeight)
	for _, b := range s.Boxes {
		if b.Frame != nil {
			s.printf(`<rect class="frame" %s rx="8"/>`, b.Frame.attrs())
		}
	}
	shape := v.Shape()
	for i := range shape {
		if shape.Descendants(i) > 0 {
			s.edges(shape, i)
		}
	}
	for i, b := range s.Boxes {
		s.node(b, tooltip(v.Nodes[i]))
	}
	s.printf(`</g>`)
	s.legend(kinds, hasUnknownLeaf(v.Header, s.Boxes), margin+titleHeight+s.Height+legendHeight-swatchHeight)
	s.printf(`</svg>`)
	return s.Flush()
}

// An output keeps its first error for Flush.
type output struct{ *bufio.Writer }

func newOutput(w io.Writer) output { return output{bufio.NewWriter(w)} }

// printf writes a line.
func (o output) printf(format string, args ...any) { _, _ = fmt.Fprintf(o, format+"\n", args...) }

type svg struct {
	output
	Layout
}

// open begins a picture that has room for a drawing under its title, and returns the width within its margins.
func (s svg) open(title string, w, h int) (inner int) {
	title = term.Truncate(term.Safe(title), 2*labelColumns)
	inner = max(w, int(proportionalEms(title)*titleSize))
	width, height := inner+2*margin, titleHeight+h+2*margin
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="ticktree" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`, width, height)
	s.printf(`<title>%s</title>`, html.EscapeString(title))
	s.styles()
	s.printf(`<rect width="%d" height="%d" fill="#fff"/>`, width, height)
	s.printf(`<text class="title" x="%d" y="%d">%s</text>`, margin, margin+titleSize-4, html.EscapeString(title))
	return inner
}

// styles are scoped, because a picture may be pasted into a page.
func (s svg) styles() {
	rule := func(selector, format string, args ...any) {
		s.printf(".ticktree %s{%s}", selector, fmt.Sprintf(format, args...))
	}
	s.printf(`<style>`)
	rule("text", `font:%dpx Helvetica,Arial,"Liberation Sans",sans-serif;fill:#1b2129;white-space:pre`, detailSize)
	rule(".title", "font-size:%dpx;font-weight:bold", titleSize)
	rule(".name", "font-size:%dpx;font-weight:bold;text-anchor:middle", nameSize)
	rule(".type", "fill:%s;font-style:italic;text-anchor:middle", faintColor)
	rule(".code", `font-family:Menlo,Consolas,"DejaVu Sans Mono",monospace`)
	rule(".key", "fill:%s", faintColor)
	rule(".guard", "fill:%s;font-weight:bold", guardColor)
	rule(".post", "fill:%s", postColor)
	rule(".edge", "fill:none;stroke:%s;stroke-width:1.4", edgeColor)
	rule(".frame", "fill:#566170;fill-opacity:.05;stroke:%s;stroke-dasharray:5 4", frameColor)
	for _, l := range looks {
		thickness := 1.2
		if l.kind == spec.Control {
			thickness = 2
		}
		rule("."+string(l.kind), "fill:%s;stroke:%s;stroke-width:%g", l.fill, l.stroke, thickness)
	}
	s.printf(`</style>`)
}

func (r *Rect) attrs() string {
	return fmt.Sprintf(`x="%d" y="%d" width="%d" height="%d"`, r.X, r.Y, r.W, r.H)
}

// edges draws a comb from node i to its children. It is one path, so that no stretch is inked twice.
func (s svg) edges(shape record.Shape, i int) {
	from, path := s.Boxes[i], new(strings.Builder)
	for child := range shape.Children(i) {
		if to := s.Boxes[child]; s.Direction == Down {
			fmt.Fprintf(path, "M%d %dV%dH%dV%d", from.X+from.W/2, from.Y+from.H, from.Fork, to.X+to.W/2, to.Y)
		} else {
			fmt.Fprintf(path, "M%d %dH%dV%dH%d", from.X+from.W, from.Y+from.H/2, from.Fork, to.Y+to.H/2, to.X)
		}
	}
	s.printf(`<path class="edge" d="%s"/>`, path)
}

func (s svg) node(b Box, tooltip string) {
	s.printf(`<g id="n%d"><title>%s</title>`, b.UID, html.EscapeString(tooltip))
	s.shape(b.Kind, b.Rect)
	codeWidth := 0
	for _, l := range b.Lines {
		if l.isCode() {
			codeWidth = max(codeWidth, l.width())
		}
	}
	const descent = 3
	y := b.Y + boxPad - descent
	for _, l := range b.Lines {
		y += l.height()
		class, x, text := string(l.Role), b.X+b.W/2, html.EscapeString(l.Text)
		if l.isCode() {
			class, x = "code "+class, x-codeWidth/2
		}
		if key, value, found := strings.Cut(text, ":"); found && l.Role == PortLine && text[0] != ' ' {
			text = `<tspan class="key">` + key + `:</tspan>` + value
		}
		s.printf(`<text class="%s" x="%d" y="%d">%s</text>`, class, x, y, text)
	}
	s.printf(`</g>`)
}

// tooltip has in full what a label may have cut short.
func tooltip(n record.Node) string {
	lines := []string{term.Safe(n.Path.String())}
	for _, a := range attributes(n) {
		lines = append(lines, a.name+": "+a.text)
	}
	return strings.Join(lines, "\n")
}

func (s svg) shape(kind spec.Category, r Rect) {
	switch kind {
	case spec.Decorator:
		point := min(12, r.H/2)
		s.printf(`<path class="%s" d="M%d %dH%dL%d %dL%[4]d %[7]dH%[2]dL%[8]d %[6]dZ"/>`,
			kind, r.X+point, r.Y, r.X+r.W-point, r.X+r.W, r.Y+r.H/2, r.Y+r.H, r.X)
	case spec.Condition:
		s.printf(`<rect class="%s" %s rx="%d"/>`, kind, r.attrs(), min(32, r.H/2))
	case spec.Action:
		s.printf(`<rect class="%s" %s rx="%d"/>`, kind, r.attrs(), min(7, r.H/4))
	case spec.SubTree:
		const bar = 6
		s.printf(`<rect class="%s" %s/>`, kind, r.attrs())
		s.printf(`<path class="%s" d="M%d %dv%dM%d %[3]dv%[4]d"/>`, kind, r.X+bar, r.Y, r.H, r.X+r.W-bar)
	default:
		s.printf(`<rect class="%s" %s/>`, kind, r.attrs())
	}
}

// kinds lists those that the tree has.
func (s svg) kinds() []spec.Category {
	var kinds []spec.Category
	for _, l := range looks {
		if slices.ContainsFunc(s.Boxes, func(b Box) bool { return b.Kind == l.kind }) {
			kinds = append(kinds, l.kind)
		}
	}
	return kinds
}

func hasUnknownLeaf(h record.Header, boxes []Box) bool {
	return slices.ContainsFunc(boxes, func(b Box) bool { return b.Kind == spec.Action && h.Nodes[b.UID-1].Category == "" })
}

func (s svg) legend(kinds []spec.Category, unknownLeaves bool, y int) {
	for i, kind := range kinds {
		x, meaning := margin+i*legendPitch, string(kind)
		if kind == spec.Action && unknownLeaves {
			meaning = "Leaf"
		}
		s.shape(kind, Rect{x, y, swatchWidth, swatchHeight})
		s.printf(`<text class="key" x="%d" y="%d">%s</text>`, x+swatchWidth+8, y+swatchHeight-4, meaning)
	}
}
