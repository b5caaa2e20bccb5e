package bt

import (
	"fmt"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// retargetTree does for a tree from Go what the binder does for one from a file.
func (config *compileConfig) retargetTree(tree *def.Tree) *def.Tree {
	if config.target == spec.NoTarget || tree.Root == nil {
		return tree
	}
	if config.retargeted == nil {
		config.retargeted = map[*def.Node]*def.Node{}
	}
	retargeted := *tree
	retargeted.Root = config.retarget(tree.Root)
	return &retargeted
}

// retarget copies each node once, though Go code can put one branch in many places.
func (config *compileConfig) retarget(written *def.Node) *def.Node {
	if n := config.retargeted[written]; n != nil {
		return n
	}
	n := new(*written)
	if n.Impl != nil {
		n.Retarget(config.target)
	}
	n.Children = make([]*def.Node, len(written.Children))
	for i, child := range written.Children {
		n.Children[i] = config.retarget(child)
	}
	config.retargeted[written] = n
	return n
}

// holdToTarget reports what a node has, and the target does not.
func (c *compiler) holdToTarget(d *def.Node) {
	if c.target == spec.NoTarget {
		return
	}
	if d.Impl.For(c.target) == nil && !d.StandIn {
		c.errors.Addf(d.Pos, "%v has no %s, which is in %v; use other nodes, or if this is a type of your own, declare it in a <TreeNodesModel>",
			c.target, d.Type, whereIs(d.Impl))
	}
	for i := range d.Attrs {
		a := &d.Attrs[i]
		if port := d.Impl.Port(a.Name); port != nil && port.IsLackedBy(c.target) && !d.StandIn {
			c.errors.Addf(a.Pos, "in %v, %s has no port %q, which is in %v; remove it", c.target, d.Type, a.Name, port.Targets)
		}
		if c.target.In(spec.Version3) {
			c.holdToVersion3(d, a)
		}
	}
}

func whereIs(t *def.Type) (where spec.Targets) {
	for _, variant := range t.Variants {
		where |= variant.Targets
	}
	return where | t.Targets
}

func (c *compiler) holdToVersion3(d *def.Node, a *def.Attr) {
	var result Status
	switch port := d.Impl.Port(a.Name); {
	case a.IsScript() && !a.IsBlank():
		c.errors.Addf(a.Pos, "%v has BehaviorTree.CPP 3, which has no scripts such as %s; use a condition or a BlackboardCheck, and SetBlackboard", c.target, a.Name)
	case port != nil && port.Role == spec.Result && result.UnmarshalText([]byte(a.Spelled())) == nil && result == Skipped:
		c.errors.Addf(a.Pos, "%v has BehaviorTree.CPP 3, which has no SKIPPED; use SUCCESS or FAILURE", c.target)
	case d.Passes(a):
		if trap := oldKeyTrap(a, port); trap != "" {
			c.errors.Addf(a.Pos, "%v has BehaviorTree.CPP 3, in which %s", c.target, trap)
		}
	}
}

// oldKeyTrap says how version 3 would take a port for another entry than it seems to name, or returns "".
func oldKeyTrap(a *def.Attr, port *spec.Port) string {
	_, seemsKey := a.Key()
	inner, opens := strings.CutPrefix(a.Text, "{")
	key, closes := strings.CutSuffix(inner, "}")
	isKey, namesEntry := opens && closes && key != "", port != nil && port.IsKey()
	if namesEntry && !isKey {
		key = a.Spelled()
	}
	switch {
	case seemsKey && !isKey:
		return fmt.Sprintf("%.40q is not a reference to an entry; remove the spaces around the braces", a.Text)
	case !isKey && !namesEntry, a.IsBlank():
		return ""
	case isKey && namesEntry:
		return fmt.Sprintf("%s takes the name of the entry to write from the entry %.40q, and that is not supported; to write %.40[2]q itself, give its bare name", a.Name, key)
	case key != strings.TrimSpace(key):
		return fmt.Sprintf("the spaces in %.40q are part of the entry's name; remove them", key)
	case isKey && key == "=":
		return fmt.Sprintf("this names an entry that is called =; for the entry %q, write its name", a.Name)
	case strings.HasPrefix(key, "@"):
		return fmt.Sprintf("@ does not lead to the root scope; pass %q in through each SubTree", key[1:])
	case isKey && !seemsKey:
		return fmt.Sprintf("%.40q is not a literal, but a reference to an entry with braces in its name; change how it begins or ends", a.Text)
	}
	return ""
}
