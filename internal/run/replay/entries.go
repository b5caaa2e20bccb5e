package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// entries carries recorded writes over to the edited tree, and compares the two blackboards.
type entries struct {
	*player
	scopes           map[string]string // the edited instance path, by the recorded one
	guessed          bool              // the trace has only Set
	scripted         map[string]bool   // then, the keys that the tree's own scripts write
	wasRoot, nowRoot map[string]any
	moved            map[string]bool // recorded entries that an edited port no longer names
}

func newEntries(x *player) *entries {
	root := x.recorded.nodes[1]
	e := &entries{
		player: x, scopes: map[string]string{}, guessed: root.Category == "" && !root.Custom,
		scripted: map[string]bool{}, wasRoot: map[string]any{}, nowRoot: map[string]any{}, moved: map[string]bool{},
	}
	for _, n := range x.edited.nodes[1:] {
		if twin := x.edited.twin[n.UID]; twin != 0 && n.Type == def.SubTreeType {
			e.scopes[x.recorded.nodes[twin].Path.String()] = n.Path.String()
		}
		for name, text := range n.Attrs {
			switch port := cmp.Or(n.Rules().Port(name), &spec.Port{}); {
			case !e.guessed:
			case port.Role == spec.Sets || port.Role == spec.Unsets:
				e.scripted[strings.Trim(text, "{@}")] = true
			case port.IsScript() || slices.Contains(def.PostScripts, name):
				e.addScripted(text)
			}
		}
	}
	return e
}

func (e *entries) addScripted(code string) {
	if parsed, err := script.Parse(code); err == nil {
		for _, use := range parsed.Uses() {
			key := strings.TrimPrefix(use.Name, "@")
			e.scripted[key] = e.scripted[key] || use.Writes
		}
	}
}

// guess fills in a tick that has only Set: what no script writes was given, and a halt of the root
// that opens the tick was the program's.
func (e *entries) guess(t record.Tick) record.Tick {
	t.Given = maps.Clone(t.Set)
	maps.DeleteFunc(t.Given, func(name string, _ any) bool { return e.scripted[localKey(name)] && t.Number > 1 })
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
		maps.DeleteFunc(written, func(name string, _ any) bool { return !e.scripted[localKey(name)] })
		e.set(written)
	}
}

func localKey(name string) string { return name[strings.LastIndex(name, "/")+1:] }

// give makes the program's writes from before, or after, its halt or reset.
func (e *entries) give(t record.Tick, late bool) {
	for name, v := range t.Given {
		if slices.Contains(t.Late, name) == late {
			e.setOne(name, v)
		}
	}
}

func (e *entries) set(values map[string]any) {
	for name, v := range values {
		e.setOne(name, v)
	}
}

func (e *entries) setOne(name string, v any) {
	key := localKey(name)
	if scope, found := e.scopes[strings.TrimSuffix(name, "/"+key)]; found && key != name {
		name = scope + "/" + key
	}
	// Only keys of leaves can be wrong.
	_ = e.sim.Change(scenario.Change{Set: []scenario.Entry{{Key: scenario.Text{Text: name}, Value: engineValue(v)}}})
}

// engineValue turns back the reals that JSON holds as text.
func engineValue(v any) any {
	if v == "+Inf" || v == "-Inf" || v == "NaN" {
		v, _ = strconv.ParseFloat(fmt.Sprint(v), 64)
	}
	return v
}

// write makes a leaf's writes. One through a port that now names another entry goes there.
func (e *entries) write(c sim.Call, wrote map[string]any) {
	was, is := e.recorded.nodes[e.edited.twin[c.UID]], e.edited.nodes[c.UID]
	for name, v := range wrote {
		moved := false
		for port := range was.Attrs {
			if key, _ := keyOf(was, port); strings.TrimPrefix(key, "@") == localKey(name) && is.Attrs[port] != was.Attrs[port] {
				moved = c.Ports.Set(c.Context, port, engineValue(v))
			}
		}
		if moved {
			e.moved[name] = true
		} else {
			e.setOne(name, v)
		}
	}
}

// differences describes the root entries of the recorded run that now hold something else.
func (e *entries) differences() (all []string) {
	if e.guessed {
		return nil
	}
	maps.Copy(e.wasRoot, e.tick.Set)
	maps.Copy(e.nowRoot, e.played.Set)
	for _, set := range []map[string]any{e.tick.Set, e.played.Set} {
		for name := range set {
			was, known := e.wasRoot[name]
			if now := e.nowRoot[name]; known && name == localKey(name) && !e.moved[name] && !sameValue(was, now) {
				all = append(all, fmt.Sprintf("The entry %s is %s, where it was %s.", name, show(now), show(was)))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// sameValue forgives what the lost Go types explain: a port would have turned text into a number, or a
// number into a boolean. Compound values come only from the trace.
func sameValue(a, b any) bool {
	spell := func(v any) (string, bool) {
		switch v := v.(type) {
		case []any, map[string]any:
			return "", false
		case bool:
			return map[bool]string{false: "0", true: "1"}[v], true
		default:
			return fmt.Sprint(v), true
		}
	}
	x, isScalar := spell(a)
	y, alsoScalar := spell(b)
	if !isScalar || !alsoScalar {
		return a != nil && b != nil
	}
	m, errM := strconv.ParseFloat(x, 64)
	n, errN := strconv.ParseFloat(y, 64)
	return x == y || fmt.Sprint(a) == fmt.Sprint(b) || errM == nil && errN == nil && script.Near(m, n)
}

func show(v any) string {
	text, err := json.Marshal(v)
	if v == nil || err != nil {
		return "unset"
	}
	return string(text)
}
