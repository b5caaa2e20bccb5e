package replay

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func drawsByNode(t record.Tick) (byUID map[int][]int64) {
	if len(t.Draws) > 0 {
		byUID = map[int][]int64{}
	}
	for _, d := range t.Draws {
		byUID[d.UID] = append(byUID[d.UID], d.Outcome)
	}
	return byUID
}

// deal gives a built-in what its twin drew. A child is known by its own twin, wherever it stands now.
func (x *player) deal(node int32, lot spec.Lot) (int64, bool) {
	uid := int(node) + 1
	twin, label := x.edited.twin[uid], x.edited.Nodes[uid].Label()
	outcome, found := take(x.draws, twin)
	if !found {
		if !lot.IsCertain() {
			x.lack(uid, "draws %v, and the recorded run did not make this draw.", lot)
		}
		return lot.Least, true
	}
	if children := x.recorded.Children[twin]; lot.Draw == spec.DrawsChild && outcome >= 0 && outcome < int64(len(children)) {
		outcome = int64(slices.Index(x.edited.Children[uid], x.recorded.twin[children[outcome]]))
	}
	switch isPossible := lot.Nearest(outcome) == outcome; {
	case !isPossible && lot.Draw == spec.DrawsChild && !lot.IsCertain():
		x.lack(uid, "cannot draw the child that it drew in the recorded run.")
	case !isPossible:
		x.notef("%s cannot always draw what it drew in the recording, and then takes the nearest outcome that it can", label)
	case !maps.Equal(x.recorded.Nodes[twin].Attrs, x.edited.Nodes[uid].Attrs) || len(x.recorded.Children[twin]) != len(x.edited.Children[uid]):
		x.notef("%s draws what it drew in the recording, so a change in its odds does not show; bt run --runs measures that", label)
	}
	return outcome, true
}
