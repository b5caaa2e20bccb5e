package verify

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/calls"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A program may write a root entry before any tick. So its value need not be part of a state: it is chosen when
// either edition first touches it in a tick, and forgotten when neither can touch it again.

// A root is a root entry of either edition.
type root struct {
	key     string
	entries [2]int
	horizon [2]int32 // once a tick is at these nodes, it cannot touch the entry again
	rule    rootRule
	samples
}

// A rootRule says what the world does to a root entry.
type rootRule uint8

const (
	leftAlone rootRule = iota // it begins with the scenario's value, or with a token
	anyValue                  // it has any value in each tick
	mayBeLeft                 // likewise, but it is unset at first
	isWatched                 // it may also keep its value, since a node sees whether it was written
	isCounter                 // the tree computes it, so only its first value is the world's
)

// Knowledge is what a state has of a root entry.
type knowledge uint8

const (
	asLeft    knowledge = iota // what it held after the last tick
	forgotten                  // nothing: its samples cover all that it could hold
	settled                    // what it holds in this tick
)

// touches are the roots that a node may use at each moment.
type touches struct{ guards, own, after, halted []touch }

type touch struct {
	root    int
	creates bool // and does not read it
}

// shareRootKeys gives each edition an entry for all root keys, also those that only a model's default names.
func (p *pair) shareRootKeys() {
	keys := map[string]bool{}
	for _, s := range p.sides {
		for key := range s.rootKeys {
			keys[key] = true
		}
		for node := range s.nodes {
			for _, entry := range s.defaultEntries(int32(node)) {
				keys[entry.Key] = keys[entry.Key] || entry.Scope == 0
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !keys[key] {
			continue
		}
		r := root{key: key}
		for i, s := range p.sides {
			if _, has := s.rootEntry(key); !has {
				s.instance.Set(key, nil)
			}
			r.entries[i], _ = s.rootEntry(key)
		}
		p.roots = append(p.roots, r)
	}
	for _, s := range p.sides { // an Explorer knows only the entries that there were when it was made
		s.engine = inside.Explore(s.instance, s)
	}
}

func (p *pair) findRoots() {
	p.known = make([]knowledge, len(p.roots))
	numbers := map[outline.Entry]int{}
	for i := range p.roots {
		r := &p.roots[i]
		r.samples = p.samplesFor(r.entries, nil, "the program")
		switch r.rule = p.ruleFor(r); {
		case r.rule == anyValue:
			p.known[i] = forgotten
		case r.rule == leftAlone && r.isToken:
			p.setRoot(r, r.values[0])
		}
		if r.rule != leftAlone {
			numbers[outline.Entry{Key: r.key}] = i
		}
	}
	for i := range p.sides {
		p.findTouches(i, numbers)
	}
}

func (p *pair) ruleFor(r *root) rootRule {
	var isGiven, mayBeUnset, watched, created bool
	for i, s := range p.sides {
		e := &s.entries[r.entries[i]]
		isGiven = isGiven || s.entry(r.entries[i]).Kind() != value.Unset ||
			slices.ContainsFunc(s.scenario.Blackboard, func(given scenario.Entry) bool { return s.survey.find(0, given.Key.Text) == r.entries[i] })
		watched, created = watched || e.watched, created || slices.ContainsFunc(e.assigns, func(w script.Write) bool { return w.Creates })
		// A script faults on an unset entry, but a node may make something of it.
		mayBeUnset = mayBeUnset || e.written || slices.ContainsFunc(e.reads, func(r read) bool { return r.Name == "" })
	}
	switch {
	case r.isListed:
		return anyValue
	case isGiven:
		r.isToken = false
		return leftAlone
	case r.isToken:
		return leftAlone
	case p.ofBranches:
		return mayBeLeft
	case watched:
		return isWatched
	case created && r.gap != "":
		return isCounter
	case mayBeUnset:
		return mayBeLeft
	}
	return anyValue
}

func (p *pair) findTouches(side int, numbers map[outline.Entry]int) {
	s := p.sides[side]
	s.touches = make([]touches, len(s.nodes))
	for node, horizon := range s.horizons() {
		t, n := &s.touches[node], s.outline.Nodes[node]
		add := func(list *[]touch, entry outline.Entry, creates bool) {
			if i, varies := numbers[entry]; varies {
				*list = append(*list, touch{i, creates})
				if list == &t.halted || list == &t.own && (!n.Impl.HasCode() || s.rules[node].TicksInHalt()) {
					p.roots[i].horizon[side] = wholeTick // a halt may come at any time
				}
				p.roots[i].horizon[side] = max(p.roots[i].horizon[side], horizon)
			}
		}
		addScriptIn := func(list *[]touch, scope int32, code string) {
			parsed, err := script.Parse(code)
			if err != nil {
				return // it is blank, or it names an entry that holds the script
			}
			reads, writes := parsed.Flow(false, s.survey.enums)
			for _, r := range reads {
				add(list, s.outline.Resolve(scope, r.Name), false)
			}
			for _, w := range writes {
				add(list, s.outline.Resolve(scope, w.Name), w.Creates)
			}
		}
		addScript := func(list *[]touch, code string) { addScriptIn(list, n.Scope, code) }
		for _, i := range s.outline.Scorers(int32(node)) {
			scorer := s.outline.Nodes[i]
			addScriptIn(&t.own, scorer.Scope, scorer.Use().Text(spec.Score))
		}
		for _, a := range n.Attrs {
			switch port := n.Impl.Port(a.Name); {
			case slices.Contains(def.Guards, a.Name):
				addScript(&t.guards, a.Spelled())
			case a.Name == def.OnHalted:
				addScript(&t.halted, a.Spelled())
			case a.IsScript():
				addScript(&t.after, a.Spelled())
			case port != nil && port.IsScript():
				addScript(&t.own, a.Spelled())
			}
		}
		for _, result := range s.sim.Results(node + 1) {
			addScript(&t.own, result.Script.Text)
		}
		for _, i := range s.engine.Ports(int32(node)) {
			if slot := s.entries[i].slot; slot != nil {
				add(&t.own, outline.Entry{Scope: slot.Scope, Key: slot.Key}, false)
			}
		}
		for _, entry := range s.defaultEntries(int32(node)) {
			add(&t.own, entry, false)
		}
		if s.rules[node].TicksInHalt() && len(t.own) > 0 { // it reads its ports before the watcher hears of the halt
			s.touches[0].guards = append(s.touches[0].guards, t.own...)
		}
	}
}

func (p *pair) setRoot(r *root, v any) {
	for i, s := range p.sides {
		s.entry(r.entries[i]).Set(value.Of(v))
	}
}

// touch settles what the world has written before this tick.
func (p *pair) touch(touches []touch) {
	for _, t := range touches {
		r, was := &p.roots[t.root], p.known[t.root]
		if was == settled || p.sides[0].dropped {
			continue
		}
		p.known[t.root] = settled
		if r.rule == isCounter && (t.creates || p.sides[0].entry(r.entries[0]).Kind() != value.Unset) {
			continue
		}
		p.noteGap(r.gap)
		options := len(r.values)
		if was == asLeft {
			options++
		}
		if option := p.ask(choice{options: options, node: anywhere}); option < len(r.values) {
			if p.setRoot(r, r.values[option]); p.play != nil {
				p.play.Set = append(p.play.Set, r.entryFor(r.key, option))
			}
		}
	}
}

func (p *pair) agrees(r *root) bool {
	return calls.Equal(p.sides[0].entry(r.entries[0]).Value(), p.sides[1].entry(r.entries[1]).Value())
}

func (p *pair) rootsAgree() bool {
	for i := range p.roots {
		if !p.agrees(&p.roots[i]) {
			return false
		}
	}
	return true
}

// forgetRoots drops what a tick that is at these nodes cannot touch again.
func (p *pair) forgetRoots(at [2]int32) {
	for i, known := range p.known {
		r := &p.roots[i]
		if known != settled || r.horizon[0] > at[0] || r.horizon[1] > at[1] || !p.agrees(r) {
			continue
		}
		held := p.sides[0].entry(r.entries[0]).Value()
		if p.known[i] = asLeft; r.isListed || (r.rule == anyValue || r.rule == mayBeLeft) && r.cover(held) {
			if p.setRoot(r, nil); !p.ofBranches { // or else it may have been unset
				p.known[i] = forgotten
			}
		}
	}
}

func (p *pair) appendKnowledge(to []byte) []byte {
	for _, known := range p.known {
		to = append(to, byte(known))
	}
	return to
}

func (p *pair) setKnowledge(from []byte) {
	for i := range p.known {
		p.known[i] = knowledge(from[i])
	}
}

// firstTokens lists the root entries that begin with one.
func (p *pair) firstTokens() (set []scenario.Entry) {
	for _, r := range p.roots {
		if r.rule == leftAlone && r.isToken {
			set = append(set, r.entryFor(r.key, 0))
		}
	}
	return set
}
