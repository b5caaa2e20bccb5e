package outline

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A Scope is the blackboard of the main tree, or of one use of a subtree.
type Scope struct {
	Caller int32 // the SubTree node; -1 for the main tree
	path   *Path // nil for the main tree
	*call
}

// A call is what a SubTree element says about its callee's keys. All its uses share it.
type call struct {
	Literals []def.Attr // entries that the subtree starts with

	outer     map[string]string // by inner key; "" for a literal, which stays local
	autoRemap bool
	shared    bool
}

// An Entry names a blackboard entry by the scope that owns it.
type Entry struct {
	Scope int32
	Key   string
}

func newCall(n *def.Node, callee *def.Tree, errors *source.List) *call {
	c := &call{outer: map[string]string{}}
	var err error
	c.autoRemap, err = n.Flag(def.AutoRemap)
	errors.Add(err)
	c.shared, err = n.Flag(def.SharedBlackboard)
	errors.Add(err)
	if c.shared {
		return c
	}
	for _, a := range n.Attrs {
		if a.IsPort() {
			c.bind(a)
		}
	}
	for _, port := range callee.Ports {
		switch _, given := c.outer[port.Name]; {
		case given || c.autoRemap:
		case port.HasDefault:
			c.bind(def.Attr{Name: port.Name, Text: port.Default, Pos: n.Pos})
		default:
			errors.Addf(n.Pos, "SubTree %q needs its port %q, which has no default in the model", n.Callee, port.Name)
		}
	}
	return c
}

func (c *call) bind(a def.Attr) {
	if key, remapped := a.Key(); remapped {
		c.outer[a.Name] = key
		return
	}
	c.outer[a.Name] = ""
	c.Literals = append(c.Literals, a)
}

// Resolve follows a key through remappings to the entry that it names.
func (o *Outline) Resolve(scope int32, key string) Entry {
	for {
		if rootKey, global := strings.CutPrefix(key, "@"); global {
			return Entry{0, rootKey}
		}
		s := o.Scopes[scope]
		switch outer, bound := s.outer[key]; {
		case outer != "":
			key = outer
		case s.shared, !bound && s.autoRemap && !strings.HasPrefix(key, "_"):
		default:
			return Entry{scope, key}
		}
		scope = o.Nodes[s.Caller].Scope
	}
}
