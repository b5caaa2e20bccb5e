package draw

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Mermaid writes a flowchart, for a Markdown page.
func Mermaid(w io.Writer, v View) error {
	out, l := newOutput(w), Arrange(v, Auto)
	if l.Direction == Right {
		out.printf("flowchart LR")
	} else {
		out.printf("flowchart TD")
	}
	nest(v.Header, l,
		func(b Box) { out.printf(`  subgraph frame%d [" "]`, b.UID) },
		func(b Box) {
			look := lookOf(b.Kind)
			out.printf(`  n%d%s"%s"%s:::%s`, b.UID, look.open, mermaidLabel(b.Lines), look.close, b.Kind)
		},
		func() { out.printf("  end") })
	for _, b := range l.Boxes {
		if b.Parent != 0 {
			out.printf("  n%d --- n%d", b.Parent, b.UID)
		}
		if b.Frame != nil {
			out.printf("  style frame%d fill:none,stroke:%s,stroke-dasharray:5 4", b.UID, frameColor)
		}
	}
	for _, look := range looks {
		out.printf("  classDef %s fill:%s,stroke:%s,color:#1b2129", look.kind, look.fill, look.stroke)
	}
	return out.Flush()
}

func mermaidLabel(lines []Line) string {
	parts := make([]string, len(lines))
	for i, l := range lines {
		parts[i] = mermaidText(l.Text)
		if l.Role == NameLine {
			parts[i] = "<b>" + parts[i] + "</b>"
		}
	}
	return strings.Join(parts, "<br/>")
}

// mermaidText spells as a code all punctuation that is not known to be inert: a label is read
// as HTML, Markdown, icons and formulas, and searched for directives.
func mermaidText(text string) string {
	var b strings.Builder
	runes := []rune(" " + text + " ")
	isWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for i := 1; i < len(runes)-1; i++ {
		before, r, after := runes[i-1], runes[i], runes[i+1]
		switch {
		case isWord(r), strings.ContainsRune("{},/?'", r),
			r == ' ' && !strings.HasSuffix(b.String(), "direction"),
			r == '_' && isWord(before) && isWord(after),
			r == '.' && unicode.IsDigit(after),
			r == ':' && after == ' ':
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
