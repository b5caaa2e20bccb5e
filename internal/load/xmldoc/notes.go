package xmldoc

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// between gathers what lies between two tags, with as much of its layout as printing keeps.
type between struct {
	notes   []Note
	pieces  []string   // of text and CDATA since the last note
	textAt  source.Pos // of the first piece that is not blank
	warned  bool       // a warning has explained the pieces
	tagLine bool       // still on the previous tag's line
	gap     bool       // a blank line was just passed
}

func (b *between) addText(text string, at source.Pos) {
	if rest := strings.TrimLeft(text, space); rest != "" && b.textAt == (source.Pos{}) {
		b.textAt = at.Plus(len(text) - len(rest))
	}
	b.pieces = append(b.pieces, text)
}

func (b *between) addNote(kind NoteKind, text string) {
	b.endText()
	b.notes = append(b.notes, Note{Kind: kind, Text: text, Gap: b.gap})
	b.gap = false
}

func (b *between) endText() {
	all := strings.Join(b.pieces, "")
	b.pieces = b.pieces[:0]
	rest := strings.TrimLeft(all, space)
	b.skip(all[:len(all)-len(rest)])
	if text := strings.TrimRight(rest, space); text != "" {
		b.notes = append(b.notes, Note{Kind: Text, Text: text, Gap: b.gap, Pos: b.textAt, warned: b.warned})
		b.tagLine, b.textAt, b.warned = false, source.Pos{}, false
		b.skip(rest[len(text):])
	}
}

func (b *between) skip(blank string) {
	lineEnds := strings.Count(blank, "\n")
	b.gap = lineEnds > 1
	if lineEnds > 0 && b.tagLine {
		for i := range b.notes {
			b.notes[i].Trailing = true
		}
		b.tagLine = false
	}
}

// takeNotes is called at a tag. It returns the notes before it, and whether a blank line is.
func (b *between) takeNotes() (notes []Note, gap bool) {
	b.endText()
	notes, gap = b.notes, b.gap
	b.notes, b.gap, b.tagLine = nil, false, true
	return notes, gap
}

// joinNotes puts together the notes on both sides of an element that is gone.
func joinNotes(before, after []Note) []Note {
	for _, note := range after {
		note.Trailing = false
		if last := len(before) - 1; last >= 0 && note.Kind == Text && before[last].Kind == Text {
			before[last].Text += " " + note.Text
		} else {
			before = append(before, note)
		}
	}
	return before
}
