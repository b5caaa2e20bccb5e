package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A fact is what the conditions that nothing tells apart all read.
type fact struct {
	leaves  []int32
	horizon int32 // once a tick is at this node, it cannot read the fact again
}

const wholeTick = math.MaxInt32

// findFacts sorts the free mocks into facts and others. Those that a property asks holds of are facts too,
// and if it asks by their type they are all one.
func (w *world) findFacts(asked []*atom) {
	identities, isNamed := make([]string, len(w.nodes)), make([]bool, len(w.nodes))
	for _, a := range asked {
		for _, node := range a.nodes {
			isNamed[node] = true
			if w.nodes[node].Type == a.Key && w.isMock(node) && w.isFree(node) {
				identities[node] = a.Key
			}
		}
	}
	isCondition, isFact := map[string]bool{}, map[string]bool{}
	for i, n := range w.nodes {
		if node := int32(i); w.isMock(node) && w.isFree(node) {
			identities[i] = cmp.Or(identities[i], w.identity(node))
			if condition := n.Category == string(spec.Condition); condition || isNamed[i] {
				isCondition[identities[i]] = true
				isFact[identities[i]] = isFact[identities[i]] || isNamed[i] || w.isSteady(node)
			}
		}
	}
	horizons, numbers := w.horizons(), map[string]int32{}
	w.factOf, w.results = slices.Repeat([]int32{none}, len(w.nodes)), make([]spec.Set, len(w.nodes))
	for i, identity := range identities {
		if w.results[i] = w.resultsOf(int32(i)); isCondition[identity] {
			w.results[i] = spec.Finishes
		}
		if !isFact[identity] {
			continue
		}
		if _, known := numbers[identity]; !known {
			numbers[identity], w.facts = int32(len(w.facts)), append(w.facts, fact{})
		}
		f := &w.facts[numbers[identity]]
		w.factOf[i], f.leaves, f.horizon = numbers[identity], append(f.leaves, int32(i)), max(f.horizon, horizons[i])
	}
	for _, a := range asked {
		if number, ok := numbers[a.Key]; ok && len(w.facts[number].leaves) > 1 {
			w.declared = append(w.declared, a.Key)
		}
	}
}

// resultsOf returns what a free node that is no condition may return.
func (w *world) resultsOf(node int32) spec.Set {
	n := w.outline.Nodes[node]
	if w.isMock(node) {
		return cmp.Or(n.Impl.Alone, spec.Finishes|spec.Runs)
	}
	canSkip := !w.project.Catalog.Target().In(spec.Version3) || w.program.types[n.Type] != nil
	return spec.Finishes | spec.Runs | spec.Skips.If(canSkip)
}

// isSteady reports whether a condition is asked the same question throughout a tick.
func (w *world) isSteady(node int32) bool {
	for _, entry := range w.engine.Ports(node) {
		if w.entries[entry].written {
			return false
		}
	}
	for _, byDefault := range w.defaultEntries(node) {
		if i, isUsed := w.entryIndex[byDefault]; isUsed && w.entries[i].written {
			return false
		}
	}
	return !w.program.stateful[w.nodes[node].Type] && w.outline.Nodes[node].Impl.Keeps.Holds == spec.NoMemory
}

// defaultEntries lists those that only a model's defaults put on a mock's ports.
func (w *world) defaultEntries(node int32) (entries []outline.Entry) {
	n := w.outline.Nodes[node]
	for _, port := range n.Impl.Ports {
		key, isKey := (&def.Attr{Name: port.Name, Text: port.Default}).Key()
		if a := n.Attr(port.Name); isKey && (a == nil || a.IsBlank()) {
			entries = append(entries, w.outline.Resolve(n.Scope, key))
		}
	}
	return entries
}

// identity is equal for leaves of one type whose ports have the same literals and entries, and that have the
// same name, in subtree instances of the same names.
func (w *world) identity(node int32) string {
	n := w.outline.Nodes[node]
	var ports []string
	for i := range n.Attrs {
		a := &n.Attrs[i]
		if key, isKey := a.Key(); a.IsPort() && isKey {
			entry := w.outline.Resolve(n.Scope, key)
			ports = append(ports, fmt.Sprintf("%q@%d%q", a.Name, entry.Scope, entry.Key))
		} else if a.IsPort() {
			ports = append(ports, fmt.Sprintf("%q=%q", a.Name, a.Spelled()))
		}
	}
	for _, entry := range w.defaultEntries(node) {
		ports = append(ports, fmt.Sprintf("@%d%q", entry.Scope, entry.Key))
	}
	slices.Sort(ports)
	names := []string{n.Type, n.DisplayName()}
	for scope := n.Scope; scope != 0; {
		caller := w.outline.Nodes[w.outline.Scopes[scope].Caller]
		if scope = caller.Scope; caller.DisplayName() != caller.Callee {
			names = append(names, caller.Name)
		}
	}
	return fmt.Sprintf("%q %s", names, strings.Join(ports, " "))
}

// horizons gives, for each node, the first node at which a tick is past ticking it.
func (w *world) horizons() []int32 {
	horizons := make([]int32, len(w.nodes))
	inherited := make([]int32, len(w.nodes))
	for i, n := range w.outline.Nodes {
		if n.Parent != none {
			parent := w.outline.Nodes[n.Parent]
			switch rules := w.rules[n.Parent]; {
			case (rules.TicksInHalt() || rules.Flow == spec.CleanUp) && n.End == parent.End: // it may be ticked out of turn
				inherited[i] = wholeTick
			case rules.GoesBack():
				inherited[i] = parent.End
			}
			inherited[i] = max(inherited[i], inherited[n.Parent])
		}
		horizons[i] = max(inherited[i], n.End)
	}
	return horizons
}
