package verify

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A world is a tree, and what may happen around it. Nodes go by their index in the outline.
type world struct {
	project  *project.Project
	scenario *scenario.Scenario
	sim      *sim.Simulation
	nodes    []record.Node
	outline  *outline.Outline
	instance *bt.Instance
	engine   hook.Explorer
	rules    []*spec.Spec // by node
	answer   sim.Behavior // what the mocks do; the search sets it

	pinned []pinned
	facts  []fact
	factOf []int32 // by node; none if it is not a condition
}

const none = -1

// A pinned mock or trigger does what the scenario says.
type pinned struct {
	uid     int
	results []scenario.Result
	longest time.Duration // wait among them
}

// A fact is what the conditions of one type and ports all read.
type fact struct {
	leaves  []int32
	horizon int32 // once a tick is at this node, it cannot read the fact again
}

const wholeTick = math.MaxInt32

func newWorld(p *project.Project, sc *scenario.Scenario, main string) (*world, error) {
	w := &world{project: p, scenario: new(*sc)}
	if main != "" {
		w.scenario.Main = scenario.Text{Text: main}
	}
	start := *w.scenario
	start.At, start.Expect = nil, nil
	var err error
	w.sim, err = sim.New(p, &start, sim.Options{Behavior: func(call sim.Call) bt.Status { return w.answer(call) }})
	if err != nil {
		return nil, err
	}
	tree := w.sim.Instance().Tree()
	w.nodes, w.outline, w.instance = w.sim.Header().Nodes, inside.Outline(tree), tree.New()
	w.copyEntries(w.sim.Instance())
	w.engine = inside.Explore(w.instance)
	w.rules = make([]*spec.Spec, len(w.nodes))
	for i, n := range w.nodes {
		w.rules[i] = n.Rules()
		if w.isPinned(int32(i)) {
			pin := pinned{uid: n.UID, results: w.sim.Results(n.UID)}
			for _, r := range pin.results {
				pin.longest = max(pin.longest, r.After)
				w.declareWrites(int32(i), r.Script.Text)
			}
			w.pinned = append(w.pinned, pin)
		}
	}
	return w, nil
}

// copyEntries takes the scenario's blackboard. The simulation's own instance has observers, which are slow.
func (w *world) copyEntries(from *bt.Instance) {
	slots, entries := inside.Entries(from)
	_, own := inside.Entries(w.instance)
	copy(own, entries)
	for i := len(own); i < len(slots); i++ {
		w.instance.Set(slots[i].Key, entries[i].Value().Any())
	}
	for _, choice := range w.scenario.Values {
		w.instance.Set(choice.Key.Text, nil)
	}
}

// declareWrites lets a property name a root entry that only a pinned mock's script writes.
func (w *world) declareWrites(node int32, code string) {
	parsed, err := script.Parse(code)
	if err != nil {
		return // reading the scenario has reported it
	}
	for _, use := range parsed.Uses() {
		entry := w.outline.Resolve(w.outline.Nodes[node].Scope, use.Name)
		if _, known := w.rootEntry(entry.Key); use.Writes && entry.Scope == 0 && !known {
			w.instance.Set(entry.Key, nil)
		}
	}
}

func (w *world) isMock(node int32) bool { return w.sim.IsMock(int(node) + 1) }

func (w *world) isPinned(node int32) bool {
	return len(w.sim.Results(int(node)+1)) > 0
}

// findFacts sorts the free mocks into facts and others. Those that a property names are conditions too.
func (w *world) findFacts(named []int32) {
	identities := make([]string, len(w.nodes))
	byIdentity := map[string]int32{}
	for i, n := range w.nodes {
		if node := int32(i); w.isMock(node) && !w.isPinned(node) {
			identities[i] = w.identity(node)
			_, known := byIdentity[identities[i]]
			if !known && (n.Category == string(spec.Condition) || slices.Contains(named, node)) {
				byIdentity[identities[i]], w.facts = int32(len(w.facts)), append(w.facts, fact{})
			}
		}
	}
	horizons := w.horizons()
	w.factOf = make([]int32, len(w.nodes))
	for i, identity := range identities {
		number, isFact := byIdentity[identity]
		if w.factOf[i] = none; isFact {
			f := &w.facts[number]
			w.factOf[i], f.leaves, f.horizon = number, append(f.leaves, int32(i)), max(f.horizon, horizons[i])
		}
	}
}

// identity is equal for leaves of one type whose ports have the same literals and entries.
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
	slices.Sort(ports)
	return fmt.Sprintf("%q %s", n.Type, strings.Join(ports, " "))
}

// horizons gives, for each node, the first node at which a tick is past ticking it.
func (w *world) horizons() []int32 {
	horizons := make([]int32, len(w.nodes))
	inherited := make([]int32, len(w.nodes))
	for i, n := range w.outline.Nodes {
		if n.Parent != none {
			parent := w.outline.Nodes[n.Parent]
			switch rules := w.rules[n.Parent]; {
			case rules.TicksInHalt() && n.End == parent.End:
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

// rootEntry returns the index of a root entry that the tree or the scenario mentions.
func (w *world) rootEntry(key string) (int, bool) {
	slots, _ := inside.Entries(w.instance)
	key = strings.TrimPrefix(key, "@")
	i := slices.IndexFunc(slots, func(s *value.Slot) bool { return s != nil && s.Scope == 0 && s.Key == key })
	return i, i >= 0
}

func (w *world) rootKeys(yield func(string) bool) {
	slots, _ := inside.Entries(w.instance)
	for _, slot := range slots {
		if slot != nil && slot.Scope == 0 && !yield(slot.Key) {
			return
		}
	}
}

// checkValues refuses a misspelt key, for which a proof would hold without having tried anything.
func (w *world) checkValues(mistakes *source.List) {
	slots, _ := inside.Entries(w.instance.Tree().New())
	var keys []string
	for _, slot := range slots {
		if slot != nil && slot.Scope == 0 {
			keys = append(keys, slot.Key)
		}
	}
	for _, choice := range w.scenario.Values {
		if key := strings.TrimPrefix(choice.Key.Text, "@"); !slices.Contains(keys, key) {
			mistakes.Addf(choice.Key.Pos, "values: the tree has no root entry %q%s", key, source.Suggest(key, slices.Values(keys)))
		}
	}
}
