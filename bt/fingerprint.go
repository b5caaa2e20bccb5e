package bt

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const fingerprintBytes = saved.FingerprintBytes

// computeFingerprint sums up what a saved state depends on: the structure, types, attributes, enums and target.
// Names, notes, positions and the order of attributes are left out, so tidying a file keeps its saves valid.
// So are the defaults of Go ports, which belong to the program as its code does.
// Saves hold the result, so it must never change for a tree that it once covered.
func (t *Tree) computeFingerprint() [fingerprintBytes]byte {
	literals := map[int32][]def.Attr{} // by SubTree node, with its model's defaults
	for _, scope := range t.outline.Scopes {
		literals[scope.Caller] = scope.Literals
	}
	sum := sha256.New()
	for i, d := range t.outline.Nodes {
		n := &t.plain.nodes[i]
		var facts []string
		for _, a := range slices.Concat(d.Attrs, literals[n.id]) {
			if a.IsPort() || slices.Contains(def.Reserved, a.Name) && !a.IsBlank() {
				facts = append(facts, a.Name+"="+spellLiteral(&a))
				facts = append(facts, t.remappings(n, &a)...)
			}
		}
		slices.Sort(facts)
		fmt.Fprintf(sum, "%d %d:%s %s", d.Parent, len(d.Type), d.Type, n.typ.kind())
		for _, fact := range slices.Compact(facts) {
			fmt.Fprintf(sum, " %d:%s", len(fact), fact)
		}
		fmt.Fprintln(sum)
	}
	if t.target != spec.NoTarget {
		fmt.Fprintln(sum, t.target)
	}
	for _, name := range slices.Sorted(maps.Keys(t.enums)) {
		fmt.Fprintf(sum, "%d:%s=%d\n", len(name), name, t.enums[name])
	}
	return [fingerprintBytes]byte(sum.Sum(nil))
}

// kind tells apart the types of one ID that could not take over each other's state.
func (t *nodeType) kind() string {
	switch {
	case t.IsBuiltin():
		return builtinKind
	case t.async:
		return asyncKind
	case t.preempts:
		return "action"
	case t.Children.Most > 0:
		return "parent"
	}
	return "instant"
}

// remappings says where the keys in an attribute lead, which a subtree's model may decide.
func (t *Tree) remappings(n *node, a *def.Attr) (facts []string) {
	scope := t.outline.Nodes[n.id].Scope
	if scope == 0 {
		return nil
	}
	add := func(key string) {
		entry := t.outline.Resolve(scope, key)
		facts = append(facts, fmt.Sprintf("{%s}=%d/%s", key, entry.Scope, entry.Key))
	}
	port := n.typ.Port(a.Name)
	if key, isKey := a.Key(); isKey {
		add(key)
	} else if port != nil && port.IsKey() {
		add(a.Spelled())
	} else if a.IsScript() || port != nil && port.IsScript() {
		if parsed, err := script.Parse(a.Spelled()); err == nil {
			for _, use := range parsed.Uses() {
				add(use.Name)
			}
		}
	}
	return facts
}

func spellLiteral(a *def.Attr) string {
	if _, hasText := a.Go.Spelled(); hasText || a.Go.Kind() != value.Boxed {
		return a.Spelled()
	}
	const maxDepth = 16 // a slice may hold itself
	return string(appendData(nil, a.Go.Box().Elem(), maxDepth))
}

// appendData spells a Go value, but not what it points at, which may change while the program runs.
func appendData(text []byte, v reflect.Value, depth int) []byte {
	switch kind := v.Kind(); {
	case depth == 0:
	case v.CanInt():
		text = fmt.Append(text, v.Int())
	case v.CanUint():
		text = fmt.Append(text, v.Uint())
	case v.CanFloat():
		text = fmt.Append(text, v.Float())
	case v.CanComplex():
		text = fmt.Append(text, v.Complex())
	case kind == reflect.Bool:
		text = fmt.Append(text, v.Bool())
	case kind == reflect.String:
		text = fmt.Appendf(text, "%d:%s", v.Len(), v.String())
	case kind == reflect.Interface:
		text = appendData(text, v.Elem(), depth-1)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			text = appendData(text, field, depth-1)
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			text = appendData(text, v.Index(i), depth-1)
		}
	}
	return append(text, ';')
}

const builtinKind, asyncKind = "builtin", "async"
