package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/study/edits"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// A diffPrinter prints comparisons.
type diffPrinter struct {
	out    io.Writer
	rename func(string) string // gives files the names that the user knows
	buffer bytes.Buffer
}

var sideNames = [2]string{"old", "new"}

const faultsInBoth = "Some runs end in a fault in both trees, and are compared up to there; bt verify shows such runs."

func (p *diffPrinter) line(text string) { p.buffer.WriteString(term.Safe(p.rename(text)) + "\n") }

func (p *diffPrinter) flush() error {
	_, err := p.buffer.WriteTo(p.out)
	return err
}

func (p *diffPrinter) place(pos source.Pos) string {
	if pos.File() == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.rename(pos.File()), pos.Line())
}

func (p *diffPrinter) placeOf(e edits.Edit) string {
	if e.Kind == edits.Removed {
		return p.place(e.Before)
	}
	return p.place(e.After)
}

// isUntouched reports whether there is nothing to tell of a tree, among others, but its name.
func (c comparison) isUntouched() bool {
	return c.Verdict == diff.Same && c.States == 0 && len(c.Edits) == 0
}

func splitUntouched(all []comparison) (others []comparison, untouched []string) {
	for _, c := range all {
		if len(all) > 1 && c.isUntouched() {
			untouched = append(untouched, c.Name)
		} else {
			others = append(others, c)
		}
	}
	return others, untouched
}

// remarks are the sentences that follow a headline.
func (p *diffPrinter) remarks(c comparison) (lines []string) {
	switch c.Verdict {
	case diff.Invalid:
		return strings.Split(c.Result.Err.Error(), "\n")
	case diff.Differs:
		for i, pos := range c.Run.Difference.Places {
			if place := p.place(pos); place != "" {
				lines = append(lines, sideNames[i]+": "+place)
			}
		}
		return lines
	}
	if lines = slices.Clone(c.Gaps); c.Faults {
		lines = append(lines, faultsInBoth)
	}
	return lines
}

// assumptionsOf lists each once, though several trees rest on it.
func assumptionsOf(all []comparison) (lines []string) {
	for _, c := range all {
		for _, line := range c.Assumptions {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (p *diffPrinter) text(all []comparison) error {
	shown, untouched := splitUntouched(all)
	for _, c := range shown {
		if len(all) > 1 {
			p.line("== " + c.Name)
		}
		for _, edit := range c.Edits {
			p.line(p.placeOf(edit) + ": " + edit.String())
		}
		if len(c.Edits) > 0 {
			p.line("")
		}
		p.line(c.Headline())
		for _, remark := range p.remarks(c) {
			p.line("  " + remark)
		}
		if p.line(""); c.Run != nil {
			p.buffer.WriteString(p.timelines(c.Run, term.Columns(p.out)) + "\n")
		}
	}
	if len(untouched) > 0 {
		p.line("Unchanged: " + strings.Join(untouched, ", ") + ".")
		p.line("")
	}
	if assumptions := assumptionsOf(all); len(assumptions) > 0 {
		p.line("Assumed:")
		for _, assumption := range assumptions {
			p.line("- " + assumption + ".")
		}
	}
	return p.flush()
}

// timelines puts the two side by side.
func (p *diffPrinter) timelines(run *diff.Run, columns int) string {
	const between = " │ "
	var blocks [2][]string
	for i, trace := range run.Traces {
		var text strings.Builder
		printer := timeline.New(&text, trace.Header, timeline.Options{Width: (columns - term.Width(between)) / 2})
		for _, tick := range trace.Ticks {
			_ = printer.Add(tick) // a Builder takes all
		}
		_ = printer.Close()
		blocks[i] = append([]string{sideNames[i], ""}, strings.Split(strings.TrimRight(p.rename(text.String()), "\n"), "\n")...)
	}
	width, height := 0, max(len(blocks[0]), len(blocks[1]))
	for _, line := range blocks[0] {
		width = max(width, term.Width(line))
	}
	var both strings.Builder
	left, right := append(blocks[0], make([]string, height)...), append(blocks[1], make([]string, height)...)
	for row := range height {
		both.WriteString(strings.TrimRight(term.Pad(left[row], width)+between+right[row], " ") + "\n")
	}
	return both.String()
}

// markup matches what Markdown, HTML or a forge could take for more than text. An entity is text to all of them.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$#@!]|^[-+=]|://|www\\.")

func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		switch found {
		case "@", "#": // a mention or a reference is found even in entities
			return `\` + found + "&#8203;"
		case "://":
			return ":&#8203;//"
		case "www.":
			return "www&#8203;."
		}
		return `\` + found
	})
}

func (p *diffPrinter) markdown(all []comparison) error {
	const mostEdits, roomForRuns = 50, 45_000 // GitHub refuses a comment of over 65,536 characters
	escaped := func(text string) string { return escapeMarkdown(term.Safe(p.rename(text))) }
	write := func(format string, args ...any) { fmt.Fprintf(&p.buffer, format, args...) }
	shown, untouched := splitUntouched(all)
	for _, c := range shown {
		write("### %s\n\n", escaped(cmp.Or(c.Name, "The tree")))
		for _, edit := range c.Edits[:min(len(c.Edits), mostEdits)] {
			write("- %s (%s)\n", escaped(edit.String()), escaped(p.placeOf(edit)))
		}
		if len(c.Edits) > mostEdits {
			write("- and %d more\n", len(c.Edits)-mostEdits)
		}
		if len(c.Edits) > 0 {
			write("\n")
		}
		verdict, rest, _ := strings.Cut(c.Headline(), ":")
		write("**%s:**%s\n\n", verdict, escaped(rest))
		remarks := p.remarks(c)
		for _, remark := range remarks {
			write("- %s\n", escaped(strings.TrimSpace(remark)))
		}
		if len(remarks) > 0 {
			write("\n")
		}
		if c.Run == nil {
			continue
		}
		before := p.buffer.Len()
		if err := p.foldedRun(c.Run); err != nil {
			return err
		}
		if p.buffer.Len() > roomForRuns {
			p.buffer.Truncate(before)
			write("The run does not fit in a comment. The text format shows it.\n\n")
		}
	}
	if len(untouched) > 0 {
		write("Unchanged: %s.\n\n", escaped(strings.Join(untouched, ", ")))
	}
	var list strings.Builder
	for _, assumption := range assumptionsOf(all) {
		list.WriteString("- " + escaped(assumption) + ".\n")
	}
	if list.Len() > 0 {
		p.folded("Assumed", list.String())
	}
	p.buffer.Truncate(p.buffer.Len() - 1)
	return p.flush()
}

func (p *diffPrinter) foldedRun(run *diff.Run) error {
	const columns = 140
	p.folded("The run, side by side", fenced("text", p.timelines(run, columns)))
	for i, sc := range run.Scenarios {
		var text strings.Builder
		if err := sc.Write(&text); err != nil {
			return err
		}
		if isShared := run.Scenarios[0] == run.Scenarios[1]; !isShared {
			p.folded("A scenario that replays it on the "+sideNames[i]+" tree", fenced("yaml", term.SafeLines(text.String())))
		} else if i == 0 {
			p.folded("A scenario that replays it", fenced("yaml", term.SafeLines(text.String())))
		}
	}
	return nil
}

func (p *diffPrinter) folded(title, body string) {
	fmt.Fprintf(&p.buffer, "<details><summary>%s</summary>\n\n%s\n</details>\n\n", title, body)
}

// fenced uses a fence that the text, which ends its last line, cannot close.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + fence + "\n"
}
