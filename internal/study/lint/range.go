package lint

import (
	"path/filepath"

	"github.com/ticktree/ticktree/internal/text/source"
)

// A Range is a stretch of a file, whose end is just past its last character. Lines and columns
// count from 1, columns in characters, and are 0 if they are not known.
type Range struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// A Related is another place that a finding is about.
type Related struct {
	Range
	Message   string `json:"message"`
	SameCause bool   `json:"same_cause,omitempty"` // the finding holds here too
	Fix       *Fix   `json:"fix,omitempty"`        // that of such a place
}

// A Fix mends a finding, if all of its edits are made.
type Fix struct {
	Title string `json:"title"`
	Edits []Edit `json:"edits"`
	Safe  bool   `json:"safe,omitempty"` // see [source.Fix.AsSafe]
}

// An Edit replaces a range, which may be empty.
type Edit struct {
	Range
	NewText string `json:"new_text"`
}

func rangeOf(pos source.Pos) Range {
	file, end := pos.File(), pos.End()
	if file != "" {
		file = filepath.Clean(file)
	}
	return Range{file, pos.Line(), pos.Column(), end.Line(), end.Column()}
}

// In returns the place of r in the text of its file.
func (r Range) In(file *source.File) source.Pos {
	return file.Span(file.OffsetOf(r.Line, r.Column), file.OffsetOf(r.EndLine, r.EndColumn))
}

func relatedOf(e *source.Error) (all []Related) {
	for _, r := range e.Related {
		all = append(all, Related{Range: rangeOf(r.Pos.Visible()), Message: r.Message})
	}
	return all
}

func fixOf(e *source.Error) *Fix {
	if e.Fix == nil {
		return nil
	}
	fix := &Fix{Title: e.Fix.Title, Safe: e.Fix.Safe}
	for _, edit := range e.Fix.Edits {
		fix.Edits = append(fix.Edits, Edit{rangeOf(edit.Pos), edit.Text})
	}
	return fix
}
