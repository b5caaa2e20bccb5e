package verify

import "github.com/ticktree/ticktree/internal/tree/spec"

// findLoops finds the endless loops in which the root is written to stay: those that it goes on to when all
// is well, or any if it has no way to finish. A loop that only follows a failure is a trap, and stays a finding.
// So does one in a cleanup, which is meant to end.
func (w *world) findLoops() {
	outlooks := make([]spec.Outlook, len(w.nodes))
	for i := int32(len(w.nodes)) - 1; i >= 0; i-- {
		var children []spec.Outlook
		for child := range w.outline.Children(i) {
			children = append(children, outlooks[child])
		}
		outlooks[i] = w.nodes[i].Use().Outlook(children)
	}
	isMeant := make([]bool, len(w.nodes))
	for i := 0; i < len(w.nodes); i++ {
		n := w.outline.Nodes[i]
		if w.outline.IsCleanup(int32(i)) {
			i = int(n.End) - 1
			continue
		}
		isMeant[i] = i == 0 || outlooks[0].Ever == spec.Runs || isMeant[n.Parent] && w.goesOnTo(int32(i))
		if isMeant[i] && len(n.Children) > 0 && w.isEndless(int32(i), outlooks[i+1]) {
			w.loops = append(w.loops, int32(i))
		}
	}
}

// goesOnTo reports whether a node's parent comes to it without any failure.
func (w *world) goesOnTo(node int32) bool {
	n := w.outline.Nodes[node]
	switch rules := w.rules[n.Parent]; rules.Flow {
	case spec.InOrder, spec.Reactive, spec.Overlap:
		return rules.GoOn.Has(spec.Succeeds) || node == n.Parent+1
	case spec.Branch, spec.Switch, spec.ByName:
		return false
	case spec.Catch:
		return n.End != w.outline.Nodes[n.Parent].End
	case spec.Recover, spec.Rotate:
		return node == n.Parent+1
	}
	return true
}

func (w *world) isEndless(node int32, child spec.Outlook) bool {
	use := w.nodes[node].Use()
	if rounds, _ := use.Number(spec.Rounds); (use.Flow == spec.Repeating || use.Flow == spec.Pausing) && rounds == -1 {
		return use.GoOn.Has(spec.Succeeds) || !child.Ever.Has(spec.Succeeds)
	}
	return use.Flow == spec.Wrap && use.Results[spec.Success] == spec.Runs
}
