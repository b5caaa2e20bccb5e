package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An input is where a port's value comes from.
type input struct {
	attr      *def.Attr // nil if the tree does not give the port, and it has no default
	isDefault bool
	entry     outline.Entry // with no Key for a literal
}

func (s *Simulation) inputOf(uid int, name string) (in input) {
	n := s.outline.Nodes[uid-1]
	if a := n.Attr(name); a != nil && n.Passes(a) {
		in.attr = a
	}
	if n.IsSubTree() { // its ports are entries of the tree that it calls
		in.entry = s.outline.Resolve(s.outline.Nodes[uid].Scope, name)
		return in
	}
	if port := n.Impl.Port(name); port != nil && port.HasDefault && (in.attr == nil || in.attr.IsBlank() && !takesText(port)) {
		in.attr, in.isDefault = &def.Attr{Name: name, Text: port.Default, Pos: n.Pos}, true
	}
	if in.attr != nil {
		if key, isKey := in.attr.Key(); isKey {
			in.entry = s.outline.Resolve(n.Scope, key)
		}
	}
	return in
}

// takesText reports whether an empty attribute is a value of the port, and not one that an editor left empty.
func takesText(port *spec.Port) bool {
	return port.Type == "" || value.OfCppType(port.Type).Kind == value.Text
}

// valueOf returns what the port has now, or nil.
func (s *Simulation) valueOf(in input) any {
	switch {
	case in.entry.Key != "":
		return record.Plain(s.entries.Get(s.outline.Qualify(in.entry.Scope, in.entry.Key)))
	case in.attr == nil:
		return nil
	case in.attr.Go.Kind() != value.Unset:
		return record.Plain(in.attr.Go.Any())
	}
	return in.attr.Text
}

func (s *Simulation) inputIs(uid int, want scenario.Entry) bool {
	return sameInput(record.Plain(want.Value), s.valueOf(s.inputOf(uid, want.Key.Text)), inside.Enums(s.instance.Tree()))
}

// sameInput is same for a port, which also takes a text such as 1;2;3 for a list.
func sameInput(want, got any, enums value.Enums) bool {
	list, wantsList := want.([]any)
	if text, isText := got.(string); wantsList && isText {
		items := strings.FieldsFunc(text, func(c rune) bool { return c == ';' })
		return slices.EqualFunc(list, items, func(want any, item string) bool { return same(want, strings.TrimSpace(item), enums) })
	}
	return same(want, got, enums)
}

// shownInput is a port's value for a message, in which a number is set against a number.
func (s *Simulation) shownInput(uid int, want scenario.Entry) any {
	got := s.valueOf(s.inputOf(uid, want.Key.Text))
	if text, isText := got.(string); isText && value.Of(want.Value).IsNumber() {
		return record.Plain(value.Guess(text).Any())
	}
	return got
}

// inputSources says where the values of some ports come from.
func (s *Simulation) inputSources(uid int, ports []scenario.Entry) string {
	var sentences []string
	for _, port := range ports {
		sentences = append(sentences, s.inputSource(uid, port.Key.Text))
	}
	return strings.Join(sentences, " ")
}

func (s *Simulation) inputSource(uid int, port string) string {
	in, n := s.inputOf(uid, port), s.outline.Nodes[uid-1]
	switch {
	case in.attr == nil && in.entry.Key == "":
		return fmt.Sprintf("The node at %v is not given %s.", n.Pos, port)
	case in.entry.Key == "" && in.isDefault:
		return fmt.Sprintf("The node at %v is not given %s, so it has its default.", n.Pos, port)
	case in.entry.Key == "":
		return fmt.Sprintf("%s is written at %v.", port, in.attr.Pos)
	}
	text := fmt.Sprintf("The node at %v takes %s from the entry %s", n.Pos, port, s.outline.Qualify(in.entry.Scope, in.entry.Key))
	if in.entry.Scope > 0 {
		for _, literal := range s.outline.Scopes[in.entry.Scope].Literals {
			if literal.Name == in.entry.Key {
				return fmt.Sprintf("%s, which begins as %q at %v.", text, literal.Spelled(), literal.Pos)
			}
		}
		return text + ", which is the subtree's own."
	}
	return text + "."
}

// checkInputNames refuses a port that none of the nodes has, by its attributes or its model.
func (s *Simulation) checkInputNames(p pattern, mistakes *source.List) {
	if len(p.Values) == 0 {
		return
	}
	isInput := map[string]bool{}
	for _, uid := range p.uids {
		n := s.outline.Nodes[uid-1]
		if n.IsSubTree() {
			for _, e := range p.Values {
				if entry := s.inputOf(uid, e.Key.Text).entry; s.entries.Has(s.outline.Qualify(entry.Scope, entry.Key)) {
					isInput[e.Key.Text] = true
				}
			}
		}
		for _, name := range slices.AppendSeq(slices.Collect(n.PortNames()), n.Impl.PortNames()) {
			port := n.Impl.Port(name)
			isInput[name] = isInput[name] || port == nil || port.Direction != spec.Output
		}
	}
	for _, e := range p.Values {
		switch input, isPort := isInput[e.Key.Text]; {
		case !isPort:
			hint := source.Suggest(e.Key.Text, maps.Keys(isInput))
			if hint == "" && len(isInput) > 0 {
				hint = "; it has " + strings.Join(slices.Sorted(maps.Keys(isInput)), ", ")
			}
			mistakes.Addf(e.Key.Pos, "%s has no port %q%s", p.Node.Text, e.Key.Text, hint)
		case !input:
			mistakes.Addf(e.Key.Pos, "%q is an output of %s, and with takes inputs", e.Key.Text, p.Node.Text)
		}
	}
}
