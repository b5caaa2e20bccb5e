package suite

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// An Excerpt is a few consecutive ticks of a run.
type Excerpt struct {
	Header record.Header
	Ticks  []record.Tick
}

// FailureText describes the failures in whole lines that are safe for a terminal.
func (r *Result) FailureText(o timeline.Options) string {
	var text strings.Builder
	if r.Description != "" && len(r.Failures) > 0 {
		text.WriteString(term.SafeLines(r.Description) + "\n")
	}
	for i, f := range r.Failures {
		text.WriteString(term.SafeLines(f.Message) + "\n")
		text.WriteString(labelled("expected:", f.Expected, o.Width))
		text.WriteString(labelled("actual:", f.Actual, o.Width))
		text.WriteString(labelled("why:", f.Why, o.Width))
		text.WriteString(assumed(f.Assumed, o.Width))
		if f.Excerpt != nil {
			text.WriteString("\n" + f.Excerpt.text(o))
			if i < len(r.Failures)-1 {
				text.WriteString("\n")
			}
		}
	}
	return text.String()
}

// ProofText is FailureText for the properties that hold. Those in a row that rest on the same assumptions share a list.
func (r *Result) ProofText(o timeline.Options) string {
	var text strings.Builder
	for i, p := range r.Proofs {
		text.WriteString(term.SafeLines(p.Message) + "\n")
		if i == len(r.Proofs)-1 || !slices.Equal(p.Assumed, r.Proofs[i+1].Assumed) {
			text.WriteString(assumed(p.Assumed, o.Width))
		}
	}
	return text.String()
}

func assumed(assumptions []string, width int) string {
	if len(assumptions) == 0 {
		return ""
	}
	return labelled("Assumed:", strings.Join(assumptions, ".\n")+".", width)
}

// NoticeText is FailureText for the notices.
func (r *Result) NoticeText() string {
	var text strings.Builder
	for _, n := range r.Notices {
		text.WriteString(term.Safe(source.Errorf(n.Pos, "notice: %w", n.Err).Error()) + "\n")
	}
	return text.String()
}

func labelled(label, value string, width int) (text string) {
	const margin, narrowest = len("  expected: "), 40
	if value == "" {
		return ""
	}
	if width == 0 {
		width = term.DefaultColumns
	}
	for paragraph := range strings.SplitSeq(term.SafeLines(value), "\n") {
		for _, line := range term.Wrap(paragraph, max(width-margin, narrowest)) {
			text, label = text+term.Pad("  "+label, margin)+line+"\n", ""
		}
	}
	return text
}

func (e *Excerpt) text(o timeline.Options) string {
	var text strings.Builder // which cannot fail
	printer := timeline.New(&text, e.Header, o)
	for _, t := range e.Ticks {
		_ = printer.Add(t)
	}
	_ = printer.Close()
	// The last line gives the result of a whole run, which this is not.
	lines := strings.TrimSuffix(text.String(), "\n")
	return lines[:strings.LastIndexByte(lines, '\n')+1]
}

// Annotations gives each failure with its place and without its timeline, for a service that shows it beside the line.
func (r *Result) Annotations() (all []*source.Error) {
	for _, f := range r.Failures {
		pos := f.Pos
		if pos.File() == "" {
			pos = source.Place(r.File, 0, 0)
		}
		text := r.Name() + "\n" + strings.TrimPrefix(f.Message, pos.String()+": ")
		if f.Expected != "" {
			text += ": expected " + f.Expected + ", but " + f.Actual
		}
		all = append(all, source.Errorf(pos, "%s", strings.TrimSpace(text+"\n"+f.Why)))
	}
	return all
}
