package nav2log

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A place is a node of one of the trees.
type place struct {
	tree *tree
	node *node
}

// A choice is the place that a reading gave to a change, and leads to the choices before it.
type choice struct {
	place
	before *choice
	rivals *rival
}

// A rival is a reading that was as good as the one that was kept, as far as the choice that has it.
type rival struct {
	choices *choice
	next    *rival
}

// A doubt is a change that could as well be another node's.
type doubt struct {
	change int
	other  place
}

// A resolver gives each change to a node. It follows every reading that is nearly as good as the best, until
// later changes decide between them or they come to the same state.
type resolver struct {
	*history
	trees    []*tree
	isLoose  bool
	readings []*reading
	settled  []placeNumber // by change
	doubts   []doubt
}

// A placeNumber is a place in little room.
type placeNumber struct{ tree, node int32 }

const (
	mostReadings  = 64
	mostUndecided = 20_000 // changes
	mostDoubts    = 100_000
)

func (x *resolver) resolve() error {
	x.settled = make([]placeNumber, 0, len(x.changes))
	for _, t := range x.trees {
		x.readings = append(x.readings, newReading(t, unknown))
	}
	var next []*reading
	for i, c := range x.changes {
		if c.isFirst && i > 0 {
			x.endMessage(i, false)
		}
		x.addOtherTrees(i)
		next = next[:0]
		for _, r := range x.readings {
			next = x.extend(next, r, c)
		}
		if len(next) == 0 {
			return x.misfit(c)
		}
		x.readings, next = best(next), x.readings
	}
	x.endMessage(len(x.changes), true)
	return nil
}

// extend appends the readings that r leads to.
func (x *resolver) extend(to []*reading, r *reading, c change) []*reading {
	candidates := r.tree.named[c.label]
	for i, n := range candidates {
		if !x.isLoose && r.objection(n, c) != "" {
			continue
		}
		branch := r
		if i < len(candidates)-1 {
			branch = r.clone()
		}
		branch.take(n, c)
		branch.choices = &choice{place: place{r.tree, n}, before: branch.choices}
		if to = append(to, branch); len(to) > 4*mostReadings {
			to = best(to)
		}
	}
	return to
}

func best(readings []*reading) []*reading {
	slices.SortStableFunc(readings, func(a, b *reading) int { return cmp.Compare(a.cost, b.cost) })
	limit := readings[0].cost + needsALoss + irregular
	if worse := slices.IndexFunc(readings, func(r *reading) bool { return r.cost > limit }); worse > 0 {
		readings = readings[:worse]
	}
	return readings[:min(len(readings), mostReadings)]
}

// addOtherTrees adds a reading for each other tree with which a goal could begin at a change.
func (x *resolver) addOtherTrees(i int) {
	c := x.changes[i]
	if len(x.trees) == 1 || i == 0 {
		return
	}
	ended := slices.IndexFunc(x.readings, func(r *reading) bool {
		root := r.tree.root()
		return !r.mayRun(root) || r.last == nil && r.statuses[0] == spec.Running && !slices.ContainsFunc(root.children, r.mayRun)
	})
	from := x.readings[max(ended, 0)]
	for _, t := range x.trees {
		named := t.named[c.label]
		starts := c.from == spec.Idle && c.to != spec.Idle && slices.ContainsFunc(named, func(n *node) bool { return n.index == n.depth })
		var r *reading
		switch {
		case t == from.tree:
			continue
		case starts && ended >= 0:
			r = newReading(t, resting)
		case starts && c.isFirst: // the halts of a cancelled goal are lost with its tree
			r = newReading(t, resting)
			r.cost = irregular.when(!slices.Contains(from.tree.named[c.label], from.tree.root())) + unusual.when(named[0] != t.root())
		case c.isFirst && len(named) > 0 && (ended >= 0 || c.from != spec.Idle && len(from.tree.named[c.label]) == 0):
			r = newReading(t, unknown)
			r.cost = needsALoss
		default:
			continue
		}
		r.cost, r.choices = r.cost+from.cost, from.choices
		x.readings = append(x.readings, r)
	}
}

// endMessage merges the readings that have come to the same state, and settles the choices once one is left.
func (x *resolver) endMessage(end int, isLast bool) {
	for _, r := range x.readings {
		r.endMessage()
	}
	mustDecide := isLast || end-len(x.settled) > mostUndecided
	readings := best(x.readings)
	x.readings = readings[:0]
	for _, r := range readings {
		same := slices.IndexFunc(x.readings, func(kept *reading) bool {
			return mustDecide || kept.tree == r.tree && slices.Equal(kept.statuses, r.statuses) || kept.isOver() && r.isOver()
		})
		if same < 0 {
			x.readings = append(x.readings, r)
		} else if kept := x.readings[same]; kept.cost == r.cost {
			kept.choices.rivals = &rival{r.choices, kept.choices.rivals}
		}
	}
	if len(x.readings) == 1 {
		x.settle(x.readings[0], end)
	}
}

// isOver reports whether the root has been reset, so that the past says nothing of what comes.
func (r *reading) isOver() bool { return r.statuses[0] == gaveSuccess || r.statuses[0] == gaveFailure }

func (x *resolver) settle(r *reading, end int) {
	x.settled = x.settled[:end]
	for i, c := end-1, r.choices; c != nil; i, c = i-1, c.before {
		x.settled[i] = placeNumber{int32(c.tree.number), int32(c.node.index)}
		for other := c.rivals; other != nil; other = other.next {
			x.addDoubts(i, c, other.choices)
		}
	}
	r.choices = nil
}

// addDoubts goes back from a change to where two readings parted.
func (x *resolver) addDoubts(i int, kept, other *choice) {
	for ; kept != other && len(x.doubts) < mostDoubts; i, kept, other = i-1, kept.before, other.before {
		isReset := x.changes[i].to == spec.Idle && (kept.tree != other.tree || x.changes[i].from != spec.Running)
		if kept.place != other.place && !isReset {
			x.doubts = append(x.doubts, doubt{i, other.place})
		}
	}
}

// misfit explains why the best readings cannot take a change.
func (x *resolver) misfit(c change) error {
	r, l := x.readings[0], x.labels[c.label]
	var why string
	switch named := r.tree.named[c.label]; {
	case len(named) > 0:
		why = r.objection(named[0], c)
	case l.uid > len(r.tree.nodes):
		why = fmt.Sprintf("the log gives it the uid %d, and the tree has %d nodes", l.uid, len(r.tree.nodes))
	case l.uid > 0:
		why = fmt.Sprintf("the log gives it the uid %d, which in the tree is %s", l.uid, r.tree.nodes[l.uid-1].Label())
	default:
		why = "the tree has no node of that name"
	}
	which := r.tree.File + " does not fit the log"
	if len(x.trees) > 1 {
		which = fmt.Sprintf("none of the %d trees fits the log; %s fits furthest", len(x.trees), r.tree.File)
	}
	return fmt.Errorf("%s: %w is %q, which goes from %v to %v at %s: %s", which, ErrMisfit, l.name, c.from, c.to, clock(c.at), why)
}

// ErrMisfit is in the error for a log that no tree fits.
var ErrMisfit = errors.New("the first node that does not fit")

// doubtNotes says which names could be two nodes of one tree.
func (x *resolver) doubtNotes() (notes []string) {
	slices.SortStableFunc(x.doubts, func(a, b doubt) int { return cmp.Compare(a.change, b.change) })
	type pair struct{ taken, other *node }
	var pairs []pair
	changes := map[pair][]int{}
	for _, d := range x.doubts {
		if taken := x.placeOf(d.change); taken.tree == d.other.tree {
			p := pair{taken.node, d.other.node}
			if changes[p] == nil {
				pairs = append(pairs, p)
			}
			changes[p] = append(changes[p], d.change)
		}
	}
	const most = 10
	for _, p := range pairs[:min(len(pairs), most)] {
		var text strings.Builder
		all := slices.Compact(changes[p])
		fmt.Fprintf(&text, "the name %q is ambiguous at %s", p.taken.Name, clock(x.changes[all[0]].at))
		if len(all) > 1 {
			fmt.Fprintf(&text, " (%d changes in all)", len(all))
		}
		fmt.Fprintf(&text, ": the tree allows either %v or %v, and it is counted for the first", p.taken.Path, p.other.Path)
		notes = append(notes, text.String())
	}
	if len(pairs) > most {
		notes = append(notes, fmt.Sprintf("and %d more pairs of nodes cannot always be told apart", len(pairs)-most))
	}
	return notes
}

func (x *resolver) placeOf(change int) place {
	t := x.trees[x.settled[change].tree]
	return place{t, &t.nodes[x.settled[change].node]}
}
