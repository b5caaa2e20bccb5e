package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An origin is what an entry got its value from: a node's port, the program, or nothing.
type origin struct {
	uid  int    // in the recorded tree; 0 for the program
	name string // of the port, or of the program's entry
}

// A feed is the last write to an entry.
type feed struct {
	origin
	isAssumed bool // the recording has no value for it, as from a mock without outputs, or in a log
}

// feeds follows who last wrote each entry in both trees, which tells two inputs apart where their values do not.
//
// Without a model or a recorded write, the first port that comes to an unset entry is taken for its writer.
type feeds struct {
	recorded, edited *tree
	links            []link
	isWritten        func(uid int, port string) bool // the recording shows writes through such a port

	then, now    map[string]feed // by the entry's name in each tree
	presumed     map[origin]bool
	presumedType map[typePort]bool
}

func newFeeds(recorded, edited *tree, isWritten func(uid int, port string) bool) *feeds {
	return &feeds{
		recorded: recorded, edited: edited, links: findLinks(recorded, edited), isWritten: isWritten,
		then: map[string]feed{}, now: map[string]feed{}, presumed: map[origin]bool{}, presumedType: map[typePort]bool{},
	}
}

func (f *feeds) forget() {
	clear(f.then)
	clear(f.now)
}

// wrote notes a recorded write, by its entry in each tree.
func (f *feeds) wrote(by origin, then, now string) {
	f.then[then], f.now[now] = feed{origin: by}, feed{origin: by}
}

// called assumes that an edited node has written its outputs, unless the recording shows when they are written.
func (f *feeds) called(uid int, result spec.Status) {
	twin := f.edited.twin[uid]
	before := f.recorded.Ports(twin)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		was, mayWrite := f.recorded.Output(twin, name)
		if !mayWrite {
			continue
		}
		by := origin{twin, name}
		if was.Direction == "" && before[name].IsEntry() && f.then[f.recorded.Name(was.Entry)] == (feed{}) && !f.recorded.scripted[was.Entry.Key] {
			f.presume(by)
		}
		if isShown := f.isWritten(twin, name); isShown && result != spec.Success || !isShown && was.Direction == "" && !f.presumed[by] {
			continue
		}
		f.then[f.recorded.Name(was.Entry)] = feed{by, true}
		if is, mayWrite := f.edited.Output(uid, name); mayWrite {
			f.now[f.edited.Name(is.Entry)] = feed{by, true}
		}
	}
}

func (f *feeds) presume(writer origin) {
	f.presumed[writer], f.presumedType[typePort{f.recorded.Nodes[writer.uid].Type, writer.name}] = true, true
}

// change says how an input that holds the same value in both trees is fed otherwise, or returns "".
func (f *feeds) change(uid int, name string, isSet bool) string {
	twin := f.edited.twin[uid]
	was, is := f.recorded.Ports(twin)[name], f.edited.Ports(uid)[name]
	if !was.IsEntry() || !is.IsEntry() {
		return ""
	}
	wasName, isName := f.recorded.Name(was.Entry), f.edited.Name(is.Entry)
	then, now, self := f.then[wasName], f.now[isName], link{uid, name, was.Entry, is.Entry}
	isAssumed, isRewired := then.isAssumed || now.isAssumed, wasName != isName
	isScripted := f.recorded.scripted[was.Entry.Key] || f.edited.scripted[is.Entry.Key]
	switch {
	case then.origin == now.origin && (then != feed{} || !isRewired || isSet):
	case was.Direction == spec.Output, is.Direction == spec.Output, f.presumed[origin{twin, name}], was.Direction == "" && f.isWritten(twin, name):
	case isScripted && (!isAssumed || isRewired && f.edited.scripted[is.Entry.Key]): // a script may have come between
	case then.origin == now.origin:
		if f.hasLeftTheProgram(self, was) {
			return fmt.Sprintf("Its port %s led to the root entry %s, which the program can reach, and now leads to {%s}. The recording has no value for either.", name, wasName, isName)
		}
	case isSet && !isAssumed && (then == feed{} || now == feed{}): // a call's literal or a default has that value
	case was.Direction == "" && !isSet && f.presumedType[f.typePort(self)] && slices.ContainsFunc(f.partners(self), self.leadsAlike):
		f.presume(origin{twin, name}) // it begins another use of the same entry
	default:
		return f.describe(name, then, now)
	}
	return ""
}

// hasLeftTheProgram is for a port that nothing has fed. It reports whether that has left a root entry, with no writer beside it.
func (f *feeds) hasLeftTheProgram(l link, was recorded.Port) bool {
	partners := f.partners(l)
	if was.Direction == "" { // it may be an output, which its readers will miss, or which was renamed
		return l.was.Scope == 0 && l.is.Scope != 0 && len(partners) == 0
	}
	return l.was.Scope == 0 && (was.Direction != spec.InOut || l.is.Scope != 0) && !slices.ContainsFunc(partners, func(other link) bool {
		return l.leadsAlike(other) && f.edited.Ports(other.uid)[other.port].Direction != spec.Input
	})
}

// partners returns the ports of other kinds that were on the same entry.
func (f *feeds) partners(l link) (others []link) {
	for _, other := range f.links {
		if other.was == l.was && f.typePort(other) != f.typePort(l) {
			others = append(others, other)
		}
	}
	return others
}

func (f *feeds) typePort(l link) typePort { return typePort{f.edited.Nodes[l.uid].Type, l.port} }

func (f *feeds) describe(port string, then, now feed) string {
	text := fmt.Sprintf("Its port %s was fed by %s, and is now fed by %s.", port, f.spell(then.origin), f.spell(now.origin))
	for _, by := range []feed{then, now} {
		if f.presumed[by.origin] {
			return fmt.Sprintf("%s No model and no recorded write says so, but %s came to the entry first, and is taken for an output.", text, by.name)
		}
	}
	if then.isAssumed || now.isAssumed {
		text += " The recording has no value for that output."
	}
	return text
}

func (f *feeds) spell(o origin) string {
	switch {
	case o == origin{}:
		return "nothing"
	case o.uid == 0:
		return fmt.Sprintf("the program's {%s}", o.name)
	}
	writer := f.edited.Nodes[f.recorded.twin[o.uid]].Label()
	if o.name == "" {
		return writer
	}
	return o.name + " of " + writer
}
