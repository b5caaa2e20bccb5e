package verify

import (
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A loop that does not yield can go round for ever within one tick. To the search that is only a run which comes
// to a known point, so it looks whether the point is on the run's own path. If so, it makes the same choices
// again and again, until the engine gives the fault.

// mayHang reports whether a node is such a loop. A count that is an entry may be -1 too, but then each round is counted.
func (w *world) mayHang(node int32) bool {
	rules := w.rules[node]
	if rules.Flow != spec.Repeating || rules.Yields {
		return false
	}
	rounds, _ := w.nodes[node].Use().Number(spec.Rounds)
	return rounds == -1
}

// goRound makes the path repeat from a point, if a loop has begun a new round since the run was there.
func (w *walker) goRound(at vertex) bool {
	for i := 0; w.hasHangs && i+1 < len(w.frames); i++ {
		loop, round := w.frames[i], w.frames[i+1]
		if w.hung[loop.node] || !w.mayHang(loop.node) {
			continue
		}
		from := slices.IndexFunc(w.path, func(b branch) bool { return b.at == at })
		if from >= 0 && loop.began <= int(w.path[from].calls) && int(w.path[from].calls) < round.began {
			if w.hung == nil {
				w.hung = map[int32]bool{}
			}
			w.hung[loop.node], w.path = true, append(w.path, branch{option: int32(from)})
			return true
		}
	}
	return false
}

// goesRound reports whether a path ends with a branch that has no options, and leads back to an earlier one.
func goesRound(path []branch) bool { return len(path) > 0 && path[len(path)-1].options == 0 }

// branchAt returns the branch for a run's choice after so many, or one without options if the path has none.
func branchAt(path []branch, taken int) branch {
	switch last := len(path) - 1; {
	case goesRound(path) && taken >= last:
		from := int(path[last].option)
		return path[from+(taken-from)%(last-from)]
	case taken > last:
		return branch{}
	}
	return path[taken]
}
