package replay

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A link is a port that refers to an entry in both trees.
type link struct {
	uid     int // in the edited tree
	port    string
	was, is outline.Entry
}

func (l link) leadsAlike(other link) bool { return l.is == other.is }

func findLinks(recorded, edited *tree) (links []link) {
	for uid, twin := range edited.twin {
		if twin == 0 || edited.isCall(uid) {
			continue
		}
		before, after := recorded.Ports(twin), edited.Ports(uid)
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if was, is := before[name], after[name]; was.IsEntry() && is.IsEntry() {
				links = append(links, link{uid, name, was.Entry, is.Entry})
			}
		}
	}
	return links
}

// noteRewiring is for a replay without a difference. It names the ports that now meet other ports in their entry, or have
// left a root entry that only the program could have shared with them. In another run, those may get other values.
func (x *player) noteRewiring() {
	type pair struct{ was, is outline.Entry }
	before, after, together := map[outline.Entry]int{}, map[outline.Entry]int{}, map[pair]int{}
	for _, l := range x.feeds.links {
		before[l.was]++
		after[l.is]++
		together[pair{l.was, l.is}]++
	}
	for _, l := range x.feeds.links {
		was, is, count := x.recorded.Name(l.was), x.edited.Name(l.is), together[pair{l.was, l.is}]
		isRenamed := before[l.was] == count && after[l.is] == count
		_, isMoved := x.entries.moved[was]
		isOutput := isMoved || x.edited.Ports(l.uid)[l.port].Direction == spec.Output
		if x.entries.editedName(was) != is && (!isRenamed || l.was.Scope == 0 && !isOutput && !x.story.Scripted[was]) {
			x.notef("%s of %s now leads to {%s} in place of {%s}; nothing in this run tells the two apart, but another run may",
				l.port, x.edited.Nodes[l.uid].Label(), is, was)
		}
	}
}
