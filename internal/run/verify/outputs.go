package verify

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A free node may write any value to its declared outputs. If the tree and the property only compare such a
// value with constants, the values fall into a few classes that nothing can tell apart, and one of each
// covers them all. Any other use is a gap: some values are tried, and the answer is never Holds.

// An output is a port that a free node writes, with the values to try.
type output struct {
	port   string
	entry  int
	values []any
	isOwed bool // the node does not succeed while the entry is unset
}

// declaredOutputs lists the ports on entries that a node's model calls outputs.
func (w *world) declaredOutputs(node int32) iter.Seq2[*spec.Port, int] {
	return func(yield func(*spec.Port, int) bool) {
		typ := w.outline.Nodes[node].Impl
		for name, i := range w.engine.Ports(node) {
			port := typ.Port(name)
			if port == nil && typ.OtherPorts { // its code may read or write any
				port = &spec.Port{Name: name, Direction: spec.InOut}
			}
			if port != nil && port.Direction != spec.Input && !yield(port, i) {
				return
			}
		}
	}
}

func (s *surveyor) findOutputs() {
	type use struct {
		entry int
		typ   *value.Type
	}
	listed, found := map[int][]any{}, map[use][]any{}
	for _, choice := range s.scenario.Values {
		listed[s.find(0, choice.Key.Text)] = choice.Values
	}
	s.outputs = make([][]output, len(s.nodes))
	for node := range int32(len(s.nodes)) {
		if !s.isFree(node) {
			continue
		}
		s.checkDefaults(node)
		for port, i := range s.declaredOutputs(node) {
			e, u := &s.entries[i], use{i, cmp.Or(port.Go, value.OfCppType(port.Type))}
			if len(e.reads) == 0 && !e.watched && (len(e.assigns) == 0 || !isBasic(u.typ)) {
				continue
			}
			values, known := found[u]
			if listed[i] != nil {
				values = listed[i]
			} else if !known {
				values = s.valuesFor(node, i, u.typ)
				found[u] = values
			}
			if e.given = true; len(values) > 0 {
				s.outputs[node] = append(s.outputs[node], output{port.Name, i, values, port.Direction == spec.Output})
			}
		}
		if len(s.outputs[node]) > 0 && s.program.async[s.nodes[node].Type] {
			s.async = append(s.async, node)
		}
	}
}

// checkDefaults finds the outputs that only a model's default puts on an entry, which a mock has no port for.
func (s *surveyor) checkDefaults(node int32) {
	n := s.outline.Nodes[node]
	for _, port := range n.Impl.Ports {
		key, isKey := (&def.Attr{Name: port.Name, Text: port.Default}).Key()
		if a := n.Attr(port.Name); port.Direction == spec.Input || !isKey || a != nil && !a.IsBlank() {
			continue
		}
		if i := s.find(n.Scope, key); i != none && (len(s.entries[i].reads) > 0 || s.entries[i].watched) {
			s.guesses = true
			s.gaps = append(s.gaps, fmt.Sprintf("%s writes %q by its model's default; give it %s=%q", s.place(node), key, port.Name, port.Default))
		}
	}
}

func isBasic(t *value.Type) bool { return t.IsNumber() || t.Kind == value.Text }

func (w *world) place(node int32) string {
	if node == none {
		return "the " + w.claimants()
	}
	return w.nodes[node].Label()
}

// testsOf follows an entry's value through copies to where it is compared. It also returns a read of another kind, if any.
func (s *surveyor) testsOf(first int) (tests []read, other *read) {
	seen := map[int]bool{first: true}
	for todo := []int{first}; len(todo) > 0; todo = todo[1:] {
		for _, r := range s.entries[todo[0]].reads {
			switch {
			case r.Purpose == script.Compared || r.Purpose == script.Truth:
				tests = append(tests, r)
			case r.Purpose == script.Computed, s.entries[r.into].slot.Type != nil, r.Purpose == script.Summed && s.entries[r.into].decides:
				other = cmp.Or(other, &r)
			case !seen[r.into]:
				seen[r.into], todo = true, append(todo, r.into)
			}
		}
	}
	return tests, other
}

// valuesFor returns the values that a node's output must be tried with.
func (s *surveyor) valuesFor(node int32, i int, typ *value.Type) []any {
	tests, other := s.testsOf(i)
	e, declared := &s.entries[i], isBasic(typ)
	if !declared {
		typ = e.likelyType(tests)
	}
	var samples []value.Value
	var unclear *read
	switch typ.Kind {
	case value.Bool:
		return []any{false, true}
	case value.Text:
		samples, unclear = textSamples(tests, s.enums)
	case value.Int, value.Real:
		tests = numericCases(tests, s.enums)
		samples, unclear = numberSamples(tests, typ, s.enums)
	default: // no value of such a type can be made up
		unclear = &read{node: node}
	}
	if other = cmp.Or(other, unclear); other != nil {
		s.guesses = s.guesses || !declared
		s.gaps = append(s.gaps, fmt.Sprintf("%s may write any value to %q, and %s does more with it than compare it with constants of its type; "+
			"list the values that it can have under values in a scenario, or pin the node", s.place(node), e.slot.Key, s.place(other.node)))
	}
	var values []any
	classes := map[string]bool{}
	for at, v := range samples {
		if class := classOf(v, tests, s.enums); !classes[class] || other != nil && at < len(plainNumbers) {
			classes[class], values = true, append(values, v.Any())
		}
	}
	return values
}

var (
	realType = value.TypeOf(reflect.TypeFor[float64]())
	textType = value.TypeOf(reflect.TypeFor[string]())
)

// likelyType is for a port whose model names no type that scripts have. It is the one that the tree expects.
func (e *entry) likelyType(tests []read) *value.Type {
	if e.slot.Type != nil {
		return e.slot.Type
	}
	scripted := slices.DeleteFunc(slices.Clone(tests), func(r read) bool { return r.isCase })
	switch {
	case slices.ContainsFunc(scripted, func(r read) bool { return r.Against.Kind() != value.Text }):
		return realType
	case len(tests) > 0, slices.ContainsFunc(e.assigns, func(w script.Write) bool { return w.Kind == value.Text }):
		return textType
	}
	return realType
}

// classOf is equal for values that no test tells apart.
func classOf(v value.Value, tests []read, enums value.Enums) string {
	class := make([]byte, 0, len(tests))
	for _, r := range tests {
		switch outcome, ok := r.Outcome(v, enums); {
		case !ok:
			class = append(class, '!')
		case outcome:
			class = append(class, '+')
		default:
			class = append(class, '-')
		}
	}
	return string(class)
}
