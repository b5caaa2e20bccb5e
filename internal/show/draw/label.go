package draw

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Title returns a node's name, and its type if the name does not say it. Both are safe to show.
func Title(n record.Node) (name, typ string) {
	name, typ = cmp.Or(n.Name, n.Type), n.Type
	switch {
	case n.Subtree != "" && n.Subtree != name:
		typ += " " + n.Subtree
	case n.Subtree == "" && name == typ:
		typ = ""
	}
	return term.Safe(name), term.Safe(typ)
}

// A Role says what a line of a node's label is.
type Role string

// The roles, in the order in which their lines come.
const (
	NameLine  Role = "name"
	TypeLine  Role = "type"
	GuardLine Role = "guard"
	PortLine  Role = "port"
	PostLine  Role = "post"
)

// A Line is one line of a node's label.
type Line struct {
	Role Role   `json:"role"`
	Text string `json:"text"` // free of control characters, but not escaped for any markup
}

type attribute struct {
	role       Role
	name, text string
}

// attributes lists what a node's attributes say, in the order in which they take effect.
func attributes(n record.Node) []attribute {
	var list []attribute
	add := func(role Role, names []string) {
		for _, name := range names {
			if text := oneLine(n.Attrs[name]); text != "" {
				list = append(list, attribute{role, term.Safe(name), text})
			}
		}
	}
	add(GuardLine, def.Guards)
	add(PortLine, slices.DeleteFunc(slices.Sorted(maps.Keys(n.Attrs)), func(name string) bool {
		return slices.Contains(def.Guards, name) || slices.Contains(def.PostScripts, name)
	}))
	add(PostLine, def.PostScripts)
	return list
}

// oneLine joins the lines of a script that was laid out over several.
func oneLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return term.Safe(strings.Join(lines, " "))
}

// Limits that keep one wordy node from taking over a picture.
const (
	labelColumns = 44
	labelWraps   = 3
)

// label returns the lines that a picture shows for a node.
func label(n record.Node) []Line {
	var lines []Line
	add := func(role Role, indent, text string) {
		for _, part := range term.Wrap(term.Truncate(text, labelWraps*labelColumns), labelColumns) {
			lines = append(lines, Line{role, indent + part})
		}
	}
	name, typ := Title(n)
	add(NameLine, "", name)
	if typ != "" {
		add(TypeLine, "", typ)
	}
	for _, a := range attributes(n) {
		if whole := a.name + ": " + a.text; term.Width(whole) <= labelColumns {
			add(a.role, "", whole)
		} else {
			add(a.role, "", a.name+":")
			add(a.role, "  ", a.text)
		}
	}
	return lines
}

// kindOf returns a node's category. Without a model, its children tell.
func kindOf(n record.Node, s record.Shape, i int) spec.Category {
	switch known := spec.Category(n.Category); known {
	case spec.Action, spec.Condition, spec.Control, spec.Decorator, spec.SubTree:
		return known
	}
	switch {
	case n.Subtree != "":
		return spec.SubTree
	case s.Descendants(i) == 0:
		return spec.Action
	case s.IsLast(i + 1):
		return spec.Decorator
	}
	return spec.Control
}
