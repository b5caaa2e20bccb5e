package draw

import (
	"math"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A look is how every format shows one kind of node.
type look struct {
	kind         spec.Category
	fill, stroke string
	inset        int // room for its shape, on each side of the text
	dot          string
	open, close  string // Mermaid's brackets
}

var looks = []look{
	{spec.Control, "#dce8f8", "#2b5797", 12, `shape=box, style=filled, penwidth=2`, "[", "]"},
	{spec.Decorator, "#efe6fa", "#7a4fb5", 20, `shape=octagon, style=filled`, "{{", "}}"},
	{spec.Condition, "#fff4d1", "#a97a00", 20, `shape=ellipse, style=filled`, "([", "])"},
	{spec.Action, "#e2f4e6", "#338049", 12, `shape=box, style="filled,rounded"`, "(", ")"},
	{spec.SubTree, "#e9ecf0", "#566170", 18, `shape=box, style=filled, peripheries=2`, "[[", "]]"},
}

func lookOf(kind spec.Category) look {
	for _, l := range looks {
		if l.kind == kind {
			return l
		}
	}
	return looks[0]
}

const (
	edgeColor  = "#7c8694"
	frameColor = "#9aa4b2"
	guardColor = "#a8380d"
	postColor  = "#0b6470"
	faintColor = "#535d6b"

	nameSize    = 13
	detailSize  = 11
	nameLeading = 17
	leading     = 14
	boxPad      = 7 // above and below the text
)

// isCode reports whether a line is set in a fixed-width font and aligned left. Others are centred.
func (l Line) isCode() bool { return l.Role != NameLine && l.Role != TypeLine }

func (l Line) height() int {
	if l.Role == NameLine {
		return nameLeading
	}
	return leading
}

// width is a generous estimate, since only the reader's machine knows its fonts.
func (l Line) width() int {
	const fixedPitch = 0.605
	ems := fixedPitch * float64(term.Width(l.Text))
	if !l.isCode() {
		ems = proportionalEms(l.Text)
	}
	if l.Role == NameLine {
		return int(math.Ceil(ems * nameSize))
	}
	return int(math.Ceil(ems * detailSize))
}

func proportionalEms(text string) float64 {
	ems := 0.0
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'!|()[]/\\Iijlft", r):
			ems += 0.34
		case strings.ContainsRune("MWmw@%…→⇉", r) || r > unicode.MaxLatin1 && term.Width(string(r)) == 2:
			ems += 1.0
		case unicode.IsUpper(r) || r > unicode.MaxLatin1:
			ems += 0.76
		default:
			ems += 0.6
		}
	}
	return ems
}

// boxSize gives even sizes, so that centres fall on whole pixels.
func boxSize(kind spec.Category, lines []Line) (w, h int) {
	for _, l := range lines {
		w, h = max(w, l.width()), h+l.height()
	}
	return w + w%2 + 2*lookOf(kind).inset, h + h%2 + 2*boxPad
}
