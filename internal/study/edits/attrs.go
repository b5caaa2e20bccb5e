package edits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// meaningful leaves out editors' notes, and the ports that they left blank.
func meaningful(n *def.Node) (attrs []*def.Attr) {
	for i := range n.Attrs {
		if a := &n.Attrs[i]; !a.IsBlank() && (n.Passes(a) || slices.Contains(def.Reserved, a.Name)) {
			attrs = append(attrs, a)
		}
	}
	return attrs
}

// tidy joins the lines of a script that was laid out over several.
func tidy(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// attributes reports each port, script and flag that differs within a pair.
func (r *reporter) attributes(before, after *def.Node) {
	gone := map[string]*def.Attr{}
	for _, a := range meaningful(before) {
		gone[a.Name] = a
	}
	change := func(was, is source.Pos, format string, args ...any) {
		r.add(Edit{Changed, title(after) + ": " + fmt.Sprintf(format, args...), was, is})
	}
	for _, a := range meaningful(after) {
		switch was, text := gone[a.Name], tidy(a.Spelled()); {
		case was == nil:
			change(before.Pos, a.Pos, "%s=%q is new", a.Name, text)
		case tidy(was.Spelled()) != text:
			change(was.Pos, a.Pos, "%s was %q, and is %q", a.Name, tidy(was.Spelled()), text)
		}
		delete(gone, a.Name)
	}
	for _, a := range meaningful(before) {
		if gone[a.Name] != nil {
			change(a.Pos, after.Pos, "%s=%q is gone", a.Name, tidy(a.Spelled()))
		}
	}
}
