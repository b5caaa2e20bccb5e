package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// entries carries recorded writes over to the edited tree, and compares the two blackboards.
type entries struct {
	*player
	scopes           map[string]string // the edited instance path, by the recorded one
	guessed          bool              // the trace has only Set
	wasRoot, nowRoot map[string]any
	moved            map[string]move // by the recorded entry
	inherited        int             // the last tick whose given entries may be older than the recording
	fromProgram      map[string]bool // the recorded entries that the program is known to write

	places  map[outline.Entry]int // in the instance's slots
	indexed int                   // how many of those it has
}

func newEntries(x *player) *entries {
	root := x.recorded.Nodes[1]
	e := &entries{
		player: x, scopes: map[string]string{}, guessed: root.Category == "" && !root.Custom,
		wasRoot: map[string]any{}, nowRoot: map[string]any{}, moved: map[string]move{}, fromProgram: map[string]bool{}, places: map[outline.Entry]int{},
	}
	for _, n := range x.edited.Nodes[1:] {
		if twin := x.edited.twin[n.UID]; twin != 0 && x.edited.isCall(n.UID) {
			e.scopes[x.recorded.Nodes[twin].Path.String()] = n.Path.String()
		}
	}
	return e
}

// get returns what an entry of the edited tree holds, or nil.
func (e *entries) get(entry outline.Entry) any {
	slots, held := inside.Entries(e.sim.Instance())
	for ; e.indexed < len(slots); e.indexed++ {
		if slot := slots[e.indexed]; slot != nil {
			e.places[outline.Entry{Scope: slot.Scope, Key: slot.Key}] = e.indexed
		}
	}
	if i, found := e.places[entry]; found {
		return held[i].Value().Any()
	}
	return nil
}

// forgetPlaces is for a reset, which drops the entries that the tree does not name.
func (e *entries) forgetPlaces() {
	clear(e.places)
	e.indexed = 0
}

// guess fills in a tick that has only Set: what no script writes was given, and a halt of the root
// that opens the tick was the program's.
func (e *entries) guess(t record.Tick) record.Tick {
	t.Given = maps.Clone(t.Set)
	maps.DeleteFunc(t.Given, func(name string, _ any) bool { return e.edited.scripted[recorded.LocalKey(name)] && t.Number > 1 })
	for i := 0; i < len(t.Events) && t.Events[i].Kind == record.Halt; i++ {
		if t.Events[i].UID == 1 && i+1 < len(t.Events) && t.Events[i+1].Guard != def.While {
			t.Before = i + 1
		}
	}
	return t
}

func (e *entries) afterTick(t record.Tick) {
	if e.guessed { // a wrong guess must not last
		written := maps.Clone(t.Set)
		maps.DeleteFunc(written, func(name string, _ any) bool { return !e.edited.scripted[recorded.LocalKey(name)] })
		e.set(written)
	}
}

func (e *entries) set(values map[string]any) {
	for name, v := range values {
		e.setOne(name, v)
	}
}

// editedName returns the name that a recorded entry has in the edited tree, if its key and its scope are as they were.
func (e *entries) editedName(name string) string {
	key := recorded.LocalKey(name)
	if scope, found := e.scopes[strings.TrimSuffix(name, "/"+key)]; found && key != name {
		return scope + "/" + key
	}
	return name
}

func (e *entries) setOne(name string, v any) {
	e.feeds.wrote(origin{name: name}, name, e.editedName(name))
	e.setEdited(e.editedName(name), v)
}

func (e *entries) setEdited(name string, v any) {
	// Only keys of leaves can be wrong.
	_ = e.sim.Change(scenario.Change{Set: []scenario.Entry{{Key: scenario.Text{Text: name}, Value: engineValue(v)}}})
}

// differences describes the root entries of the recorded run that now hold something else.
func (e *entries) differences() (all []string) {
	if e.guessed {
		return nil
	}
	maps.Copy(e.wasRoot, e.tick.Set)
	maps.Copy(e.nowRoot, e.played.Set)
	names := slices.Concat(slices.Collect(maps.Keys(e.tick.Set)), slices.Collect(maps.Keys(e.played.Set)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, known := e.wasRoot[name]
		switch now := e.nowRoot[name]; {
		case !known || name != recorded.LocalKey(name) || sameEntry(was, now):
		case e.hasMoved(name, was):
			e.notef("the root entry %s no longer gets what it did, which matters if the program reads it", name)
		default:
			all = append(all, fmt.Sprintf("The entry %s is %s, where it was %s.", name, show(now), show(was)))
		}
	}
	return all
}

// hasMoved reports whether a leaf's writes to a root entry now go elsewhere, or a port finds its value in another entry.
func (e *entries) hasMoved(key string, was any) bool {
	_, isMoved := e.moved[key]
	return isMoved || slices.ContainsFunc(e.feeds.links, func(l link) bool {
		return l.was == outline.Entry{Key: key} && l.is != l.was && sameEntry(was, record.Plain(e.get(l.is)))
	})
}
