package treegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/def"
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

func (g *generator) withPorts(n bt.Node, children int) bt.Node {
	t := model(n)
	for _, port := range t.Ports {
		if text := g.port(t.ID, port.Name, children); text != "" {
			n = n.With(port.Name, text)
		}
	}
	if g.HaltFirst && t.Builtin && strings.HasPrefix(t.ID, "Reactive") && g.oneIn(2) {
		n = n.With(def.HaltFirst, "true")
	}
	return n
}

// port returns "" for a port that it does not know. Times are multiples of 10 ms.
func (g *generator) port(id, name string, children int) string {
	switch name {
	case "msec", "delay_msec":
		return pick(g, "10", "0", "20", "50")
	case "hz":
		return pick(g, "50", "10")
	case "num_cycles", "num_attempts":
		return pick(g, "2", "0", "1", "3", "-1", g.reference())
	case "number_of_retries":
		return pick(g, "1", "0", "2")
	case "success_count", "failure_count", "max_failures":
		return strconv.Itoa(pick(g, 1, -1) * (1 + g.below(children)))
	case "then_skip", "catch_on_halt", "wrap_around":
		return pick(g, "true", "false")
	case "else", "if_empty", "return_on_mismatch":
		return pick(g, "FAILURE", "SUCCESS", "SKIPPED", "RUNNING")
	case "variable", "value_A", "entry":
		return g.reference()
	case "value_B", "case_1", "case_2", "case_3", "case_4", "case_5", "case_6":
		return pick(g, "0", "1", g.reference())
	case "queue":
		return pick(g, "1;0", "1", "0;1;1")
	case "on":
		return "1"
	case "off":
		return "0"
	case "output_key":
		return g.input()
	case "key":
		if g.Faults {
			return g.input()
		}
		return "spare"
	case "if":
		return g.test()
	case "code":
		if id == "Script" {
			return g.effect()
		}
		return g.test()
	case "value":
		if strings.HasPrefix(id, "Loop") {
			return "{item" + id + "}"
		}
		return g.reference()
	}
	return ""
}
