package term

import (
	"io"
	"os"
	"strconv"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// DefaultColumns is the width of output that goes to no terminal.
const DefaultColumns = 100

// Columns returns how wide output to w may be: $COLUMNS, else the terminal's width, else DefaultColumns.
func Columns(w io.Writer) int {
	if n, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && n > 0 {
		return n
	}
	if f, ok := w.(*os.File); ok {
		if n, _, err := term.GetSize(int(f.Fd())); err == nil && n > 0 {
			return n
		}
	}
	return DefaultColumns
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// UseColor reports whether w is a terminal whose user has not declined colour.
func UseColor(w io.Writer) bool {
	return IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// A Style is a colour or a weight.
type Style color.Attribute

// The styles.
const (
	Plain   = Style(color.Reset)
	Bold    = Style(color.Bold)
	Faint   = Style(color.Faint)
	Red     = Style(color.FgRed)
	Green   = Style(color.FgGreen)
	Yellow  = Style(color.FgYellow)
	Blue    = Style(color.FgBlue)
	Magenta = Style(color.FgMagenta)
	Cyan    = Style(color.FgCyan)
)

// A Painter styles text if it is true, as in Painter(UseColor(w)).
type Painter bool

// Paint returns text in style s. Measure and pad text before painting it.
func (p Painter) Paint(s Style, text string) string {
	if !p || s == Plain || text == "" {
		return text
	}
	c := color.New(color.Attribute(s))
	c.EnableColor()
	return c.Sprint(text)
}
