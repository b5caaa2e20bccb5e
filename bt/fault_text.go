package bt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A textOrigin adds to a script's error about a number held as text what makes that entry text.
// No entry remembers its writer, so the tree is searched, and only when the message is wanted.
type textOrigin struct {
	error
	held *script.HeldAsText
	tree *Tree
}

func withTextOrigin(err error, tree *Tree) error {
	if held, ok := errors.AsType[*script.HeldAsText](err); ok && held.Slot != nil && tree != nil {
		return textOrigin{err, held, tree}
	}
	return err
}

func (o textOrigin) Unwrap() error { return o.error }

func (o textOrigin) Error() string {
	const shown = 3
	var causes []string
	for i := 0; i < len(o.tree.plain.nodes) && len(causes) < shown; i++ {
		if what := o.causeIn(&o.tree.plain.nodes[i]); what != "" {
			at := o.tree.info(int32(i))
			who := at.Path()
			if place := at.Source(); place != "" {
				who += " (" + place + ")"
			}
			causes = append(causes, who+" "+what)
		}
	}
	if causes == nil {
		return o.error.Error() + "; no literal or port in the tree gives it that text, so look at the program, the scenario, and what nodes and scripts write to it"
	}
	return o.error.Error() + "; " + strings.Join(causes, "; ")
}

// causeIn says how n puts the text in the entry, or is "".
func (o textOrigin) causeIn(n *node) string {
	slot, scopes := o.held.Slot, o.tree.outline.Scopes
	if slot.Scope >= 0 && int(slot.Scope) < len(scopes) && scopes[slot.Scope].Caller == n.id && o.isHeld(slot.Initial) {
		return "passes it in as text"
	}
	var sets bool
	var copied *binding
	for i, port := range n.ports[:min(len(n.ports), len(n.typ.Ports))] {
		switch model := &n.typ.Ports[i]; {
		case model.Role == spec.Copies:
			copied = port
		case port.slot != slot:
		case model.Role == spec.Sets:
			sets = true
		case !model.IsKey() && port.typ.Kind == value.Text && (model.Direction != spec.Input || slot.Type == port.typ):
			return fmt.Sprintf("has it on the text port %q", port.name)
		}
	}
	switch {
	case sets && copied != nil && copied.slot != nil:
		return fmt.Sprintf("copies it from entry %q", copied.slot.Key)
	case sets && copied != nil && o.isHeld(copied.literal.Value()):
		return "writes its literal as text"
	case slices.ContainsFunc(o.tree.outline.Nodes[n.id].Attrs, func(a def.Attr) bool { return o.assigns(n, a) }):
		return "assigns it in a script"
	}
	return ""
}

func (o textOrigin) isHeld(v value.Value) bool {
	return v.Kind() == value.Text && v.Text() == o.held.Text
}

// assigns reports whether a is a script that may give the entry text.
func (o textOrigin) assigns(n *node, a def.Attr) bool {
	if port := n.typ.Port(a.Name); !a.IsScript() && (port == nil || !port.IsScript()) {
		return false
	}
	parsed, err := script.Parse(a.Spelled())
	if err != nil {
		return false
	}
	_, writes := parsed.Flow(false, o.tree.enums)
	return slices.ContainsFunc(writes, func(w script.Write) bool {
		return w.Kind == value.Text && o.tree.keys.find(o.tree.outline.Resolve(o.tree.outline.Nodes[n.id].Scope, w.Name)) == o.held.Slot
	})
}
