package yamldoc

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/text/source"
)

// syntaxError places an error of the YAML parser, and names its likely cause, which the parser seldom does.
func syntaxError(file *source.File, err error) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return source.Errorf(source.Place(file.Name, 0, 0), "%w", err)
	}
	if e.Stage == yaml.ReaderStage {
		bad := strings.IndexFunc(file.Text, func(c rune) bool { return c == utf8.RuneError || c == 0 })
		return source.Errorf(file.At(max(bad, 0)), "not valid text: %s; save the file as UTF-8", e.Message)
	}
	return source.Errorf(source.Place(file.Name, e.Mark.Line, e.Mark.Column), "not valid YAML: %s%s", e.Message, likelyCause(file.Text, e))
}

func likelyCause(text string, e *yaml.LoadError) string {
	lines := strings.Split("\n"+text, "\n") // counted from 1
	number := min(max(e.Mark.Line, 1), len(lines)-1)
	line := strings.TrimLeft(lines[number], " ")
	switch {
	case e.ContextMsg == "while scanning an alias", strings.Contains(e.Message, "unknown anchor"):
		return `; a key that begins with * needs quotes, as in "*"`
	case strings.HasPrefix(line, "\t"):
		return "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "; remove the Markdown fence"
	case strings.Contains(lines[number-1]+line, "\u00a0"):
		return "; this line or the one above has a no-break space (U+00A0)"
	case e.ContextMsg != "" && e.ContextMark.Line != e.Mark.Line:
		return fmt.Sprintf(" (%s from line %d)", e.ContextMsg, e.ContextMark.Line)
	}
	return ""
}
