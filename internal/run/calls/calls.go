// Package calls says when two nodes, each of another edition of a tree, are given the same on their ports.
package calls

import (
	"cmp"
	"math"
	"reflect"
	"regexp"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Wire is what one node has on a port: an entry, a literal or nothing.
type Wire struct {
	Entry     outline.Entry
	OnEntry   bool
	Literal   value.Value
	ByDefault bool // only the model says so
}

// A Port is one that either of two nodes has.
type Port struct {
	Name  string
	Wires [2]Wire

	IsInput   bool // it is, or may be, read
	IsOutput  bool // it is, or may be, written
	Described bool
	Type      *value.Type // nil if it is not described
}

// Ports pairs the ports of two nodes, which go by their indexes.
func Ports(outlines [2]*outline.Outline, nodes [2]int32) (ports []Port) {
	both := [2]outline.Node{outlines[0].Nodes[nodes[0]], outlines[1].Nodes[nodes[1]]}
	var names []string
	for _, n := range both {
		names = slices.AppendSeq(slices.AppendSeq(names, n.PortNames()), n.Impl.PortNames())
	}
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			continue
		}
		seen[name] = true
		p, models := Port{Name: name}, [2]*spec.Port{both[0].Impl.Port(name), both[1].Impl.Port(name)}
		for i, n := range both {
			model := cmp.Or(models[i], models[1-i]) // to add a model changes no node
			if p.Wires[i] = wireOf(outlines[i], n, name, model); model != nil {
				p.IsInput, p.IsOutput = p.IsInput || model.Direction != spec.Output, p.IsOutput || model.Direction != spec.Input
				p.Described, p.Type = true, typeOf(model)
			}
		}
		if !p.Described { // a literal shows that it is no output
			p.IsInput, p.IsOutput = true, p.Wires[0].Literal.Kind() == value.Unset && p.Wires[1].Literal.Kind() == value.Unset
		}
		ports = append(ports, p)
	}
	return ports
}

func typeOf(model *spec.Port) *value.Type { return cmp.Or(model.Go, value.OfCppType(model.Type)) }

func wireOf(o *outline.Outline, n outline.Node, name string, model *spec.Port) (w Wire) {
	a := n.Attr(name)
	if a != nil && a.IsBlank() && model != nil && (typeOf(model).IsNumber() || model.Direction == spec.Output) {
		a = nil // an editor has left it empty
	}
	if a == nil && model != nil && model.HasDefault {
		a, w.ByDefault = &def.Attr{Name: name, Text: model.Default}, true
	}
	if a == nil {
		return w
	}
	if key, isKey := a.Key(); isKey {
		w.Entry, w.OnEntry = o.Resolve(n.Scope, key), true
	} else {
		w.Literal = value.OfText(a.Spelled())
	}
	return w
}

// Same reports whether a node cannot tell two values on the port apart. Text that spells a number or a
// truth value is that, unless the port is known to take text.
func (p *Port) Same(a, b value.Value) bool {
	if p.Type != nil && p.Type.Kind == value.Text && a.Kind() == b.Kind() {
		return Equal(a, b)
	}
	if p.Type == nil && a.Kind() == value.Text && b.Kind() == value.Text && (mayBeLabel.MatchString(a.Text()) || mayBeLabel.MatchString(b.Text())) {
		return Equal(a, b)
	}
	return Equal(a, b) || Equal(parsed(a), parsed(b))
}

// mayBeLabel matches the spellings, such as 007 and true, that a port of unknown type may well tell from their number.
var mayBeLabel = regexp.MustCompile(`^\s*[-+]?(0[0-9]|[a-zA-Z])`)

func parsed(v value.Value) value.Value {
	if v.Kind() == value.Text {
		if number, err := value.Number(v, nil); err == nil {
			return number
		}
	}
	return v
}

// Equal reports whether two entries hold the same. Numbers go by their value, however they are stored.
func Equal(a, b value.Value) bool {
	switch {
	case a.IsNumber() && b.IsNumber():
		x, isWhole := a.Whole()
		if y, bothAre := b.Whole(); isWhole && bothAre {
			return x == y
		}
		return a.Real() == b.Real() || math.IsNaN(a.Real()) && math.IsNaN(b.Real())
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == value.Text:
		return a.Text() == b.Text()
	}
	return reflect.DeepEqual(a.Any(), b.Any())
}
