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
	Literals []def.Attr // what keys of the subtree start with; in version 3 such a key may lead outside

	outer     map[string]string // by inner key; "" for a literal, which stays local
	autoRemap bool
	shared    bool
	isOld     bool // autoRemap passes the keys that begin with _ too
}

// An Entry names a blackboard entry by the scope that owns it.
type Entry struct {
	Scope int32
	Key   string
}

func newCall(n *def.Node, callee *def.Tree, errors *source.List) *call {
	c := &call{outer: map[string]string{}, isOld: n.OldCall}
	var err error
	c.autoRemap, err = n.Flag(def.AutoRemap)
	errors.Add(err)
	c.shared, err = n.Flag(def.SharedBlackboard)
	errors.Add(err)
	if c.shared {
		return c
	}
	if c.isOld {
		c.bindInOrder(n)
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

// bindInOrder does as version 3, which reads no model. It writes each literal as it comes to it,
// so one that follows the flag is remapped already.
func (c *call) bindInOrder(n *def.Node) {
	remapping := false
	for _, a := range n.Attrs {
		switch _, isKey := a.Key(); {
		case !n.Passes(&a):
			remapping = remapping || a.Name == def.AutoRemap && c.autoRemap
		case remapping && !isKey:
			c.Literals = append(c.Literals, a)
		default:
			c.bind(a)
		}
	}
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
		case s.shared, !bound && s.autoRemap && (s.isOld || !strings.HasPrefix(key, "_")):
		default:
			return Entry{scope, key}
		}
		scope = o.Nodes[s.Caller].Scope
	}
}
