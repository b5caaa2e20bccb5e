package why

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A teller words one answer, and notes the nodes and events that it names.
type teller struct {
	*Explainer
	timeless bool // leave out ticks, times and values, so that like answers are equal
	named    []int
	causes   []Cause
	followed []int  // the events whose causes have been told
	recalled []mark // of the earlier ticks that it names
	vague    bool
}

func (t *teller) name(uid int) string {
	if !slices.Contains(t.named, uid) {
		t.named = append(t.named, uid)
	}
	if t.timeless { // a Summary keeps only text, and tells every tick of a run
		return t.nodes[uid].label()
	}
	return reference(nodeReference, uid)
}

// typed is a name with its type, unless the name says it.
func (t *teller) typed(uid int) string {
	n, name := &t.nodes[uid], t.name(uid)
	switch {
	case n.StandIn != "":
		return name + " (run as " + n.StandIn + ")"
	case n.Name == n.Type:
		return name
	}
	return name + " (" + n.Type + ")"
}

func (t *teller) cite(c Cause) {
	if !slices.Contains(t.causes, c) {
		t.causes = append(t.causes, c)
	}
}

func verbFor(s spec.Status) string {
	switch s {
	case spec.Success:
		return "succeeded"
	case spec.Failure:
		return "failed"
	case spec.Running:
		return "was running"
	case spec.Skipped:
		return "was skipped"
	default:
		return "was halted"
	}
}

// verb says what event i was, with a leaf's reason.
func (t *teller) verb(i int) string {
	t.cite(t.markOf(i).Cause)
	e := t.event(i)
	switch {
	case e.Status != spec.Failure || e.Kind == record.Guard || len(t.nodeAt(i).children) > 0:
		return verbFor(e.Status)
	case e.Reason != "":
		return `failed ("` + e.Reason + `")`
	}
	return "failed" + t.entries("writing ", e.Wrote) // often an error code
}

func (t *teller) who(i int) string {
	t.cite(t.markOf(i).Cause)
	return t.name(t.event(i).UID)
}

func (t *teller) did(i int) string { return t.who(i) + " " + t.verb(i) }

func (t *teller) which(i int) string { return t.who(i) + ", which " + t.verb(i) }

func (t *teller) now() string {
	if t.timeless {
		return ""
	}
	if t.tick.IsLastHalt() {
		return " after " + reference(tickReference, t.tick.Number-1)
	}
	return " at " + reference(tickReference, t.tick.Number)
}

// timesText begins a new line that says when the ticks named were by the wall clock, if that is known.
func (t *teller) timesText() string {
	if t.header.Began.IsZero() {
		return ""
	}
	subject := fmt.Sprint("Tick ", t.tick.Number)
	if t.tick.IsLastHalt() {
		subject = "The halt"
	}
	text := "\n" + subject + " was at " + moment.Show(t.header.At(t.tick))
	slices.SortFunc(t.recalled, func(a, b mark) int { return b.Tick - a.Tick })
	for _, m := range slices.CompactFunc(t.recalled, func(a, b mark) bool { return a.Tick == b.Tick }) {
		text += fmt.Sprintf(", tick %d at %s", m.Tick, moment.ShowClock(t.header.At(record.Tick{Time: m.time, Lag: m.lag})))
	}
	return text + "."
}

// when says when a marked event was.
func (t *teller) when(m mark) string {
	if m.order == 0 {
		return " earlier"
	}
	t.cite(m.Cause)
	switch {
	case t.timeless:
		return " earlier"
	case m.Tick == t.tick.Number:
		return " earlier in this tick"
	}
	t.recalled = append(t.recalled, m)
	return " at " + reference(tickReference, m.Tick)
}

// ago is when, with the time since.
func (t *teller) ago(m mark) string {
	if m.order == 0 || t.timeless || m.Tick == t.tick.Number {
		return t.when(m)
	}
	return fmt.Sprintf("%s, %v before", t.when(m), time.Duration(math.Round((t.tick.Time-m.time)*1e6))*time.Microsecond)
}

// recall says how a node last ended before event i.
func (t *teller) recall(uid, i int) string {
	m := t.latest(uid, returned, i)
	if m.order == 0 {
		return t.name(uid) + " ended in a tick that the trace does not have"
	}
	return t.name(uid) + " " + verbFor(m.Status) + t.when(m)
}

// values lists the entries that decided event i.
func (t *teller) values(i int) string { return t.entries("", t.event(i).Values) }

func (t *teller) entries(prefix string, values map[string]any) string {
	if t.timeless || len(values) == 0 {
		return ""
	}
	var all []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if values[key] == nil || encoder.Encode(values[key]) != nil {
			all = append(all, key+" unset")
		} else {
			all = append(all, key+" = "+term.Truncate(term.Safe(strings.TrimSpace(text.String())), 60))
		}
	}
	return " (" + prefix + strings.Join(all, ", ") + ")"
}

// attr spells an attribute as the file does, or gives its name alone if the trace lacks it.
func (n *node) attr(name string) string {
	if text, ok := n.Attrs[name]; ok {
		return name + `="` + strings.Join(strings.Fields(text), " ") + `"`
	}
	return name
}

// ports spells those of some attributes that are given, in brackets.
func (n *node) ports(names ...string) string {
	var given []string
	for _, name := range names {
		if _, ok := n.Attrs[name]; ok {
			given = append(given, n.attr(name))
		}
	}
	if given == nil {
		return ""
	}
	return " (" + strings.Join(given, " ") + ")"
}

// forced is the guard of a result that a debugger imposed.
const forced = "forced"

func (t *teller) guard(i int) string {
	switch name := t.event(i).Guard; name {
	case "":
		return "one of its guards gave that result"
	case forced:
		return "that result was forced from outside the tree"
	case def.While:
		return "its guard " + t.nodeAt(i).attr(name) + " was false" + t.values(i)
	default:
		return "its guard " + t.nodeAt(i).attr(name) + " was true" + t.values(i)
	}
}
