package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An entry is all that the tree, the scenario and the property do with one entry of the blackboard.
// What a mock reads is not among it, since a mock may do anything whatever it is given.
type entry struct {
	slot     *value.Slot // nil for a node's private memory
	reads    []read
	assigns  []script.Write // which fail, or convert, by what the entry held before
	written  bool           // within a tick, by anything
	given    bool           // by something else than a script's assignment
	watched  bool
	measured bool // a gate would read it on the robot
	decides  bool // its value, even as a number, can change what happens
}

type read struct {
	script.Read
	into   int   // the entry, if it is copied or summed
	node   int32 // none for the property
	isCase bool  // a Switch matches it with Against
}

// A surveyor fills in a world's entries.
type surveyor struct {
	*world
	enums   value.Enums
	dynamic int32 // a node that runs a script from an entry, or none
}

func (w *world) surveyEntries(m *monitor) *surveyor {
	slots, _ := inside.Entries(w.instance)
	s := &surveyor{world: w, enums: inside.Enums(w.instance.Tree()), dynamic: none}
	w.entries, w.entryIndex = make([]entry, len(slots)), map[outline.Entry]int{}
	for i, slot := range slots {
		if w.entries[i].slot = slot; slot != nil {
			s.entryIndex[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = i
		}
	}
	for i := range w.nodes {
		s.surveyNode(int32(i))
	}
	for _, r := range m.Reads {
		s.addRead(s.find(0, r.Name), read{Read: r, into: none, node: none})
	}
	for _, choice := range w.scenario.Values {
		w.entries[s.find(0, choice.Key.Text)].given = true
	}
	if s.dynamic != none {
		for i := range w.entries {
			s.addRead(i, read{into: none, node: s.dynamic})
			w.entries[i].written = true
		}
	}
	s.findDeciding()
	return s
}

// find returns none for an entry that only a pinned mock's script knows, which a state always holds whole.
func (s *surveyor) find(scope int32, key string) int {
	if i, ok := s.entryIndex[s.outline.Resolve(scope, key)]; ok {
		return i
	}
	return none
}

func (s *surveyor) addRead(i int, r read) {
	if r.into == none && (r.Purpose == script.Copied || r.Purpose == script.Summed) {
		r.Purpose = script.Computed
	}
	if i != none {
		s.entries[i].reads = append(s.entries[i].reads, r)
	}
}

func (s *surveyor) surveyNode(node int32) {
	n := s.outline.Nodes[node]
	for i := range n.Attrs {
		if a := &n.Attrs[i]; a.IsScript() {
			s.surveyScript(node, a.Spelled(), slices.Contains(def.Guards, a.Name))
		}
	}
	switch {
	case n.Impl.HasCode():
		s.surveyPorts(node)
	case s.isPinned(node):
		s.surveyPin(node)
	default:
		for _, i := range s.declaredOutputs(node) {
			s.entries[i].written = true
		}
	}
}

func (s *surveyor) surveyScript(node int32, code string, isTest bool) {
	parsed, err := script.Parse(code)
	if err != nil {
		return // it is blank, or it would not have compiled
	}
	scope := s.outline.Nodes[node].Scope
	reads, writes := parsed.Flow(isTest, s.enums)
	for _, r := range reads {
		into := none
		if r.Into != "" {
			into = s.find(scope, r.Into)
		}
		s.addRead(s.find(scope, r.Name), read{Read: r, into: into, node: node})
	}
	for _, write := range writes {
		if i := s.find(scope, write.Name); i != none {
			s.entries[i].assigns, s.entries[i].written = append(s.entries[i].assigns, write), true
		}
	}
}

func (s *surveyor) surveyPin(node int32) {
	n, entryOn := s.outline.Nodes[node], maps.Collect(s.engine.Ports(node))
	for _, result := range s.sim.Results(int(node) + 1) {
		s.surveyScript(node, result.Script.Text, false)
		outputs := slices.Concat(result.Outputs, result.Feedback, result.IfHalted)
		for _, step := range result.Steps {
			outputs = append(outputs, step.Outputs...)
		}
		for _, output := range outputs {
			i, ok := entryOn[output.Key.Text]
			if a := n.Attr(output.Key.Text); !ok && a != nil { // version 3 takes a bare text for the entry's name
				i = s.find(n.Scope, strings.TrimSpace(a.Text))
				ok = i != none
			}
			if ok {
				s.entries[i].written, s.entries[i].given = true, true
			}
		}
	}
}

// surveyPorts goes by the Spec of a node that has code. A port of which that says nothing may be put to any use.
func (s *surveyor) surveyPorts(node int32) {
	n := s.outline.Nodes[node]
	if len(n.Impl.Ports) == 0 && !n.Impl.OtherPorts {
		return
	}
	entryOn := maps.Collect(s.engine.Ports(node))
	for _, port := range n.Impl.Ports {
		if _, onEntry := entryOn[port.Name]; port.IsScript() && onEntry {
			s.dynamic = node
		} else if port.IsScript() {
			s.surveyScript(node, n.Use().Text(port.Role), port.Role == spec.Test)
		}
	}
	for name, i := range s.engine.Ports(node) {
		e, port := &s.entries[i], cmp.Or(n.Impl.Port(name), &spec.Port{Direction: spec.InOut})
		if port.Direction != spec.Input || port.Role == spec.Unsets || port.Role == spec.Sets {
			e.written, e.given = true, true
		}
		switch target, copies := entryOn[n.Impl.NameFor(spec.Sets)]; {
		case port.Direction == spec.Output, port.Role == spec.Unsets:
		case port.Role == spec.Sets:
			e.assigns = append(e.assigns, script.Write{})
		case port.Role == spec.Watches:
			e.watched = true
		case port.Role == spec.Copies && copies:
			s.addRead(i, read{Read: script.Read{Purpose: script.Copied}, into: target, node: node})
		case port.Role == spec.Subject:
			s.surveyCases(node, i, entryOn)
		case port.Role == spec.Picks:
			for _, child := range s.outline.ChildNames(node) {
				s.addRead(i, read{Read: script.Equals(value.OfText(child.Name)), isCase: true, into: none, node: node})
			}
		case port.Role == "" && n.Impl.HasTrigger():
			e.measured = true
		default:
			s.addRead(i, read{into: none, node: node})
		}
	}
}

func (s *surveyor) surveyCases(node int32, subject int, entryOn map[string]int) {
	use := s.outline.Nodes[node].Use()
	for _, name := range use.NamesFor(spec.Case) {
		r := read{into: none, node: node}
		if _, onEntry := entryOn[name]; !onEntry {
			r.Read, r.isCase = script.Equals(value.OfText(use.Given(name))), true
		}
		s.addRead(subject, r)
	}
}

// findDeciding follows values back from where they decide something. A write to an entry that has a type
// decides, since some numbers do not fit.
func (s *surveyor) findDeciding() {
	sources := make([][]int, len(s.entries))
	var todo []int
	for i, e := range s.entries {
		for _, r := range e.reads {
			if r.into != none && s.entries[r.into].slot.Type == nil {
				sources[r.into] = append(sources[r.into], i)
			} else {
				todo = append(todo, i)
			}
		}
	}
	for len(todo) > 0 {
		i := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !s.entries[i].decides {
			s.entries[i].decides, todo = true, append(todo, sources[i]...)
		}
	}
}

// trimState leaves out of the state what nothing depends on. Whether an entry is set, and whether it holds
// a number or a text, stay for as long as some assignment could fail by that.
func (w *world) trimState() {
	_, held := inside.Entries(w.instance)
	for i, e := range w.entries {
		switch {
		case e.slot == nil || e.decides || e.measured:
		case len(e.reads) > 0:
			w.engine.SetDetail(i, hook.AnyNumber)
		case e.watched || e.canRefuse(held[i].Value()):
			w.engine.SetDetail(i, hook.AnyText)
		default:
			w.engine.SetDetail(i, hook.Nothing)
		}
	}
}

// canRefuse reports whether an assignment may depend on what the entry holds.
func (e *entry) canRefuse(first value.Value) bool {
	if len(e.assigns) == 0 {
		return false
	}
	kind := e.assigns[0].Kind
	fits := first.Kind() == value.Unset || first.Kind() == kind || first.IsNumber() && kind == value.Real
	return e.given || !fits || kind == value.Unset ||
		slices.ContainsFunc(e.assigns, func(w script.Write) bool { return !w.Creates || w.Kind != kind })
}
