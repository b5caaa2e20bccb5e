package treegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func (g *generator) input() string     { return pick(g, Inputs...) }
func (g *generator) reference() string { return "{" + g.input() + "}" }

func (g *generator) test() string {
	return fmt.Sprintf(pick(g, "%s && %s", "%s == %s", "%s || !%s", "%s > @%s"), g.input(), g.input())
}

// effect changes the counter so that the order of any two effects shows.
func (g *generator) effect() string {
	if g.oneIn(4) {
		return fmt.Sprintf("%s := !%s", g.input(), g.input())
	}
	return fmt.Sprintf("@%s := (@%[1]s * 31 + %d + %s) & 0xFFFFF", Counter, g.below(100), g.input())
}

func (g *generator) withScripts(n bt.Node) bt.Node {
	for g.Guards && g.oneIn(6) {
		n = n.With(pick(g, def.Guards...), g.test())
	}
	for g.PostScripts && g.oneIn(6) {
		n = n.With(pick(g, def.PostScripts...), g.effect())
	}
	return n
}

// withChildren gives them the scores or the names that n goes by.
func (g *generator) withChildren(n bt.Node, children []bt.Node) bt.Node {
	for i, child := range children {
		switch flow := model(n).Flow; {
		case flow == spec.ByName:
			children[i] = child.Named(strconv.Itoa(i))
		case flow == spec.Ranked && !g.oneIn(4):
			children[i] = g.withPorts(bt.Score("", child), 1)
		}
	}
	return g.withPorts(n.Children(children...), len(children))
}

func (g *generator) withPorts(n bt.Node, children int) bt.Node {
	t := model(n)
	for i, port := range t.Ports {
		if text := g.port(t, i, children); text != "" || port.Role == spec.Items {
			n = n.With(port.Name, text)
		}
	}
	if g.HaltFirst && (t.Flow == spec.Reactive || t.Flow == spec.Ranked) && g.oneIn(2) {
		n = n.With(def.HaltFirst, "true")
	}
	return n
}

// port returns the text of a type's port, or "" to leave it out. Times are multiples of 10 ms.
func (g *generator) port(t *def.Type, index, children int) string {
	if t.Flow == spec.Unknown || !g.Target.Has(t.Ports[index].Targets) {
		return ""
	}
	switch t.Ports[index].Role {
	case spec.Wait, spec.Duration:
		return pick(g, "10", "0", "20", "50")
	case spec.Longest:
		return pick(g, "50", "70")
	case spec.Share:
		return pick(g, "0.5", "0.5", "1", "0")
	case spec.Growth:
		return pick(g, "", "1", "1.5")
	case spec.Weights:
		if g.oneIn(2) {
			return ""
		}
		weights := make([]string, children)
		for i := range weights {
			weights[i] = pick(g, "1", "2.5", "0")
		}
		weights[g.below(children)] = "1"
		return strings.Join(weights, ";")
	case spec.Rate:
		return pick(g, "50", "10")
	case spec.Rounds:
		if !t.Yields && t.Flow != spec.Pausing { // an endless one may hang
			return pick(g, "2", "0", "1", "3", g.reference())
		}
		return pick(g, "2", "0", "1", "3", "-1", g.reference())
	case spec.Retries:
		return pick(g, "1", "0", "2")
	case spec.Successes, spec.Failures:
		return strconv.Itoa(pick(g, 1, -1) * (1 + g.below(children)))
	case spec.SkipsDone, spec.OnHalt, spec.Wraps:
		return pick(g, "true", "false")
	case spec.Result:
		if g.Target.In(spec.Version3) {
			return pick(g, "FAILURE", "SUCCESS", "RUNNING")
		}
		return pick(g, "FAILURE", "SUCCESS", "SKIPPED", "RUNNING")
	case spec.Margin:
		return pick(g, "0", "1", g.reference())
	case spec.Score:
		score := pick(g, g.input(), "0.5", "2 * "+g.input(), g.input()+" - "+g.input())
		if g.Subtrees && g.Target.In(spec.Version3) { // a call passes its literals in as text, on which a script faults
			return "0.5"
		}
		return score
	case spec.Otherwise:
		return strconv.Itoa(g.below(children))
	case spec.Picks, spec.Subject, spec.Watches, spec.Copies:
		return g.reference()
	case spec.Items:
		if t.Flow == spec.Through {
			return pick(g, "1;0", "1;", "0;1;1", "")
		}
		return pick(g, "1;0", "1", "0;1;1", "")
	case spec.Sets:
		return g.input()
	case spec.Unsets:
		if g.Faults {
			return g.input()
		}
		return "spare"
	case spec.Event:
		return pick(g, Events...)
	case spec.Test:
		return g.test()
	case spec.Script:
		return g.effect()
	}
	return g.plainPort(t, index)
}

// plainPort is for a port that has no role. A type's numbers all differ, as some must.
func (g *generator) plainPort(t *def.Type, index int) string {
	switch port := t.Ports[index]; {
	case port.Direction == spec.Output:
		return "{" + port.Name + t.ID + "}"
	case port.Go.Kind == value.Unset && index > 0:
		return pick(g, "0", "1", g.reference())
	case !port.Required && (port.Go.Kind != value.Unset || !t.IsBuiltin()):
		return ""
	case index == 0:
		return g.reference()
	}
	return strconv.Itoa(len(t.Ports) - 1 - index)
}
