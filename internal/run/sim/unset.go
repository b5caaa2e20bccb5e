package sim

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// hintAtOutput names the mock that should have written the entry whose read was a fault, and the scenario's
// line that makes it do so. It is "" for any other fault.
func (s *Simulation) hintAtOutput(err error) string {
	fault, isFault := errors.AsType[*bt.Fault](err)
	unset, isUnset := errors.AsType[*value.UnsetError](err)
	if !isFault || !isUnset || fault.Node.UID() == 0 {
		return ""
	}
	reader, key := int32(fault.Node.UID()-1), unset.Key
	if a := s.outline.Nodes[reader].Attr(unset.Port); a != nil {
		key, _ = a.Key()
	}
	writer, attr, port := s.likelyWriter(s.outline.Resolve(s.outline.Nodes[reader].Scope, key), reader)
	if attr == nil {
		return ""
	}
	name, role := s.outline.Nodes[writer].DisplayName(), "writes it through"
	if port == nil {
		role = "may be meant to write it through"
	}
	leaf := name
	if len(s.names.find(name)) != 1 {
		leaf = s.Key(int(writer) + 1)
	}
	if !plainWord.MatchString(leaf) {
		leaf = strconv.Quote(leaf)
	}
	return fmt.Sprintf("; %s %s its port %q, but is a mock, and writes only what a scenario says, as in leaves: {%s: {outputs: {%s: %s}}}",
		name, role, attr.Name, leaf, attr.Name, sampleOf(port))
}

var plainWord = regexp.MustCompile(`^[A-Za-z]\w*$`)

// likelyWriter finds the mock that has been ticked and has an entry on an output port, or else on a port that has no model.
func (s *Simulation) likelyWriter(entry outline.Entry, reader int32) (writer int32, attr *def.Attr, port *spec.Port) {
	for i, n := range s.outline.Nodes {
		if s.mocks[i] == nil || int32(i) == reader || !s.mocks[i].wasCalled {
			continue
		}
		for k := range n.Attrs {
			a := &n.Attrs[k]
			if key, isKey := s.outputKey(a); !isKey || !a.IsPort() || s.outline.Resolve(n.Scope, key) != entry {
				continue
			}
			if described := n.Impl.Port(a.Name); described != nil && described.Direction != spec.Input {
				return int32(i), a, described
			} else if described == nil && attr == nil {
				writer, attr = int32(i), a
			}
		}
	}
	return writer, attr, nil
}

// sampleOf spells a value for a port, which may be nil. Most types can be made of the number.
func sampleOf(port *spec.Port) string {
	switch {
	case port == nil:
	case port.Type == "bool":
		return "true"
	case strings.HasSuffix(port.Type, "string"):
		return "text"
	}
	return "1"
}
