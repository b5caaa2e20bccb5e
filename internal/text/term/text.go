// Package term makes users' text fit for display, and asks a terminal what it can show.
package term

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// Safe returns text as one line that cannot steer a terminal or reorder what surrounds it.
// Control characters, direction marks and invalid bytes are spelled as Go spells them.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case isUnsafe(r):
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

// SafeLines is Safe for text of several lines. It keeps the line breaks, as "\n".
func SafeLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}

// isUnsafe also covers U+FFFE and U+FFFF, which XML cannot hold.
func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF ||
		r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// columns ignores the locale, so that the same input gives the same output everywhere.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

// Width returns the number of columns that safe text takes. A Hangul or Han character takes two.
func Width(text string) int { return columns.StringWidth(text) }

// Pad adds spaces on the right of text, up to width columns.
func Pad(text string, width int) string { return columns.FillRight(text, width) }

// PadLeft adds spaces on the left of text, up to width columns.
func PadLeft(text string, width int) string { return columns.FillLeft(text, width) }

// Truncate shortens text to at most width columns, and marks a cut with an ellipsis.
func Truncate(text string, width int) string {
	if width <= 0 {
		return ""
	}
	return columns.Truncate(text, width, "…")
}

// Wrap breaks safe text into lines of at most width columns, at spaces where it can.
func Wrap(text string, width int) []string {
	var lines []string
	for {
		head := columns.Truncate(text, width, "")
		if head == text || head == "" {
			return append(lines, text)
		}
		if space := strings.LastIndexByte(text[:len(head)+1], ' '); space > len(head)/2 {
			head = head[:space]
		}
		lines = append(lines, head)
		if text = strings.TrimLeft(text[len(head):], " "); text == "" {
			return lines
		}
	}
}
