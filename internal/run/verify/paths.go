package verify

import "slices"

// A walker enumerates the ways through one tick, depth first, and drops those that reach a known point.
// A costly option is put off, so that the simplest runs come first and no endless series hides the others.
type walker struct {
	*ticker
	points *table
	graph  *graph // nil if the search has no use for edges
	tired  func(*walker) bool

	path     []branch
	putOff   []detour
	detours  int   // costly options on the path
	held     int64 // branches that putOff holds
	overran  bool  // some run had too many costly options, and was left out
	unsteady bool  // a run met another choice than the run before it did
	checks   int   // of whether it is tired
	key      []byte
	hung     map[int32]bool // the loops that it has followed to their fault
}

// A branch is a choice on the path, with the options from option up to end still to be tried.
type branch struct {
	option, end, options int32
	node                 int32
	at                   vertex
	calls                int32 // of nodes, before it
}

// A detour is a path whose last branch is at its costly options.
type detour struct {
	path    []branch
	detours int
}

// maxDetours bounds how often unknown nodes tick a further child in one tick, while each time brings something new.
const maxDetours = 1000

// walk calls visit after each run of a tick that was not dropped, until it returns false.
// The walker's path then holds that run's choices.
func (w *walker) walk(from vertex, state []byte, visit func(outcome) bool) error {
	w.choose, w.marks.enabled = w.pick, !w.defersReach // a mark passes over nodes
	w.path, w.putOff, w.detours, w.held = w.path[:0], nil, 0, 0
	defer w.marks.keepUpTo(none)
	for {
		out, err := w.run(from, state)
		switch {
		case err != nil:
			return err
		case w.unsteady || w.taken < len(w.path) && !goesRound(w.path):
			return errUnsteady
		case !w.dropped && !visit(out), w.tired(w), !w.backtrack() && !w.takeDetour():
			return nil
		}
	}
}

func (w *walker) pick(c choice) int {
	if w.taken == len(w.path) && !goesRound(w.path) {
		w.extend(c)
	}
	if w.dropped {
		return 0
	}
	if w.circles = goesRound(w.path); w.circles && c.node == noPoint {
		return 0
	}
	if c.node != noPoint {
		w.begun = w.begun[:0]
	}
	b := branchAt(w.path, w.taken)
	if b.node != c.node || int(b.options) != c.options {
		w.unsteady, w.dropped = true, true
		return 0
	}
	w.at = b.at
	return int(b.option)
}

// extend meets a choice that no earlier run with the same choices did.
func (w *walker) extend(c choice) {
	at := w.at
	if c.node != noPoint {
		w.key = w.appendPoint(w.key[:0], c)
		number, isNew := w.points.add(w.key)
		at, w.dropped = pointVertex(number), !isNew
		w.graph.pass(w.begun, at)
		if w.graph.link(w.at, at); !isNew && w.goRound(at) {
			w.dropped = false
			return
		}
	}
	if w.dropped = w.dropped || w.tired(w); w.dropped {
		return
	}
	cheap := int32(c.options - c.costly)
	w.path = append(w.path, branch{0, cheap, int32(c.options), c.node, at, int32(w.calls)})
	if c.costly == 0 {
		return
	}
	if w.detours == maxDetours {
		w.overran = true
		return
	}
	path := slices.Clone(w.path)
	for i := range path {
		path[i].end = path[i].option + 1
	}
	path[len(path)-1].option, path[len(path)-1].end = cheap, int32(c.options)
	w.putOff, w.held = append(w.putOff, detour{path, w.detours + 1}), w.held+int64(len(path))
}

func (w *walker) backtrack() bool {
	for last := len(w.path) - 1; last >= 0; last-- {
		if b := &w.path[last]; b.option+1 < b.end {
			b.option++
			w.path = w.path[:last+1]
			w.marks.keepUpTo(last)
			return true
		}
	}
	return false
}

func (w *walker) takeDetour() bool {
	if len(w.putOff) == 0 {
		return false
	}
	next := w.putOff[0]
	w.putOff[0], w.putOff = detour{}, w.putOff[1:]
	w.path, w.detours, w.held = next.path, next.detours, w.held-int64(len(next.path))
	w.marks.keepUpTo(none)
	return true
}

// bytes counts what the walker holds for one tick.
func (w *walker) bytes() int64 {
	const branchBytes, markBytes = 24, 72
	return branchBytes*(w.held+int64(len(w.path))) + markBytes*int64(len(w.marks.all)) + int64(len(w.marks.moments))
}
