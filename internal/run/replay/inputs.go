package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// inputs are what a node's ports held when it was called, by port. An unset entry gives nil.
type inputs map[string]any

func (x *player) readInputs(uid int) inputs {
	ports := x.edited.Ports(uid)
	held := make(inputs, len(ports))
	for name, port := range ports {
		if held[name] = port.Text; port.IsEntry() {
			held[name] = record.Plain(x.entries.get(port.Entry))
		}
	}
	return held
}

// changedInput describes a port that gets another value in this call than it did in the recorded one.
// It is asked once for each call. The player of the recorded tree only keeps the values, for the other to compare.
func (x *player) changedInput(uid int) string {
	if x.isOriginal {
		x.inputs[uid] = append(x.inputs[uid], x.readInputs(uid))
		return ""
	}
	twin := x.edited.twin[uid]
	before, after := x.recorded.Ports(twin), x.edited.Ports(uid)
	if x.entries.guessed || len(before)+len(after) == 0 {
		return ""
	}
	var then inputs // nil if the entries' values are not known
	if x.original != nil {
		then, _ = take(x.original.inputs, twin)
	}
	now := x.readInputs(uid)
	for _, name := range portNames(before, after) {
		was, is := before[name], after[name]
		old, isKnown := then[name]
		if !was.IsEntry() && was.Text != "" {
			old, isKnown = was.Text, true
		}
		switch {
		case !isKnown && was.IsEntry(), was.Direction == spec.Output, is.Direction == spec.Output:
		case x.mayBeDefault(uid, name):
		case sameInput(old, now[name]):
			if !x.followsFeeds {
				continue
			}
			if cause := x.feeds.change(uid, name, old != nil); cause != "" {
				x.causes = append(x.causes, cause)
				return describePort(name, was.Text, is.Text, "from another source")
			}
		case was.Direction == "" && x.isWritten(twin, name):
			x.notef("%s is taken for an output of %s, which writes it; it now holds another value before the call, which matters if the leaf reads it too",
				name, x.edited.Nodes[uid].Label())
		default:
			return x.describeChange(name, was, is, old, now[name])
		}
	}
	return ""
}

// mayBeDefault reports, with a notice, whether a port that only the log has may be a default that it wrote out.
func (x *player) mayBeDefault(uid int, port string) bool {
	n := x.edited.Nodes[uid]
	if _, isGiven := n.Attrs[port]; isGiven || !x.unmodeled[n.Type] || x.recorded.Nodes[x.edited.twin[uid]].Attrs[port] == "" {
		return false
	}
	x.notef("the log gives %s a port %s that the tree does not; that is taken for a default, which only a model of %s could confirm", n.Label(), port, n.Type)
	return true
}

func portNames(before, after map[string]recorded.Port) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.Compact(names)
}

// describeChange says what a port is given. What that holds, and why, it leaves in causes.
func (x *player) describeChange(name string, was, is recorded.Port, old, now any) string {
	before, after := x.recorded.spell(was, old), x.edited.spell(is, now)
	if strings.HasPrefix(before, "{") || strings.HasPrefix(after, "{") {
		x.causes = append(x.causes, fmt.Sprintf("Its port %s is %s, where it was %s.", name, show(now), show(old)))
	}
	if was.IsEntry() {
		if move, found := x.entries.moved[x.recorded.Name(was.Entry)]; found && (!is.IsEntry() || move.entry != x.edited.Name(is.Entry)) {
			x.causes = append(x.causes, move.String())
		}
	}
	return describePort(name, before, after, "with another value")
}

func describePort(name, before, after, ifSame string) string {
	switch {
	case after == "":
		return fmt.Sprintf("no %s in place of %q", name, before)
	case before == "":
		return fmt.Sprintf("%s=%q, which it did not have", name, after)
	case before == after:
		return fmt.Sprintf("%s=%q %s", name, after, ifSame)
	}
	return fmt.Sprintf("%s=%q in place of %q", name, after, before)
}

// spell says where a port's value comes from: a literal, its own or a call's, or else an entry.
func (t *tree) spell(p recorded.Port, held any) string {
	if !p.IsEntry() {
		return p.Text
	}
	if given, found := t.Nodes[t.Owner(p.Entry)].Attrs[p.Entry.Key]; found && sameInput(given, held) {
		return given
	}
	return "{" + t.Name(p.Entry) + "}"
}

// isWritten reports whether a node of the same type writes through a port, in the ticks so far or soon after.
// Without a model, that is all that tells an output from an input.
func (x *player) isWritten(uid int, port string) bool {
	wanted := typePort{x.recorded.Nodes[uid].Type, port}
	if x.written[wanted] {
		return true
	}
	for t := range x.trace.ahead() {
		if x.noteWritten(x.story.Calls(t)); x.written[wanted] {
			return true
		}
	}
	return false
}

type typePort struct{ typeID, port string }

func (x *player) noteWritten(all ...map[int][]recorded.Call) {
	for _, byNode := range all {
		for uid, calls := range byNode {
			for _, call := range calls {
				for _, w := range call.Writes {
					if len(w.Ports) == 1 {
						x.written[typePort{x.recorded.Nodes[uid].Type, w.Ports[0]}] = true
					}
				}
			}
		}
	}
}
