package verify

import (
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A world is a tree, and what may happen around it. Nodes go by their index in the outline.
type world struct {
	*task
	sim      *sim.Simulation
	nodes    []record.Node
	outline  *outline.Outline
	instance *bt.Instance
	engine   hook.Explorer
	rules    []*spec.Spec // by node

	pinned     []pinned
	facts      []fact
	factOf     []int32    // by node; none if it reads no fact
	results    []spec.Set // by node: what it may return if it is free
	outputs    [][]output // by node: what it may write that matters
	async      []int32    // the nodes that may write between ticks
	loops      []int32    // in which the root is meant to stay
	entries    []entry
	entryIndex map[outline.Entry]int

	hasHangs bool // some loop may go round for ever within a tick

	declared []string // the types that a property makes one fact
	gaps     []string // why the outputs do not cover every value
	guesses  bool     // some are not even known to be of the right type
}

const none = -1

// A pinned mock, trigger or unknown decorator does what the scenario says.
type pinned struct {
	uid     int
	results []scenario.Result
	longest time.Duration // wait among them
}

// numberOf returns 0 for no result, and otherwise its place from 1.
func (p *pinned) numberOf(r *scenario.Result) int {
	for i := 0; r != nil; i++ {
		if &p.results[i] == r {
			return i + 1
		}
	}
	return 0
}

// An actor plays the world's part in a tick.
type actor interface {
	hook.Watcher
	call(sim.Call) bt.Status
	decide(sim.Turn) bt.Status
	halted(sim.Call)
	trigger(node int32) bool
	deal(node int32, lot spec.Lot) (outcome int64, ok bool)
}

func newWorld(task *task, t actor) (*world, error) {
	w := &world{task: task}
	start := *w.scenario
	start.At, start.Expect, start.Checks = nil, nil, nil
	var err error
	w.sim, err = sim.New(w.project, &start, sim.Options{Types: w.program.types, Behavior: t.call, Decide: t.decide, Halted: t.halted})
	if err != nil {
		return nil, err
	}
	tree := w.sim.Instance().Tree()
	w.nodes, w.outline, w.instance = w.sim.Header().Nodes, inside.Outline(tree), tree.New()
	w.copyEntries(w.sim.Instance())
	w.rules = make([]*spec.Spec, len(w.nodes))
	for i, n := range w.nodes {
		w.rules[i] = n.Rules()
		w.hasHangs = w.hasHangs || w.mayHang(int32(i))
		if w.isPinned(int32(i)) {
			pin := pinned{uid: n.UID, results: w.sim.Results(n.UID)}
			for _, r := range pin.results {
				pin.longest = max(pin.longest, r.After, r.Latest)
				w.declareWrites(int32(i), r.Script.Text)
			}
			w.pinned = append(w.pinned, pin)
		}
	}
	w.engine = inside.Explore(w.instance, t)
	inside.SetTriggers(w.instance, t.trigger)
	inside.SetDealer(w.instance, t.deal)
	return w, nil
}

// isFree reports whether the search chooses what a node does: it has no code, and the scenario does not pin it.
func (w *world) isFree(node int32) bool {
	return !w.outline.Nodes[node].Impl.HasCode() && !w.isPinned(node)
}

// underHaltFirst marks the nodes to which _haltFirst may apply.
func (w *world) underHaltFirst() []bool {
	under := make([]bool, len(w.nodes))
	for i, n := range w.outline.Nodes {
		on, _ := n.Flag(def.HaltFirst) // a wrong one would not have compiled
		under[i] = on || n.Parent != none && under[n.Parent]
	}
	return under
}

// hideStatuses leaves out of the state whether a mock is RUNNING, where nothing can tell. A free mock does the
// same whether it starts or goes on, and an overlapping control ticks its children whatever their statuses are.
func (w *world) hideStatuses(m *monitor) {
	haltsFirst := w.underHaltFirst()
	for i, n := range w.outline.Nodes {
		node := int32(i)
		if n.Parent != none && w.rules[n.Parent].Flow == spec.Overlap && w.isMock(node) && w.isFree(node) && !haltsFirst[i] && len(w.outputs[i]) == 0 &&
			!m.asksStatus(node) && !slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return a.IsScript() && !a.IsBlank() }) {
			w.engine.HideStatus(node)
		}
	}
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
