package verify

// A walker enumerates the ways through one tick, depth first, and drops those that reach a known point.
type walker struct {
	*ticker
	points *table
	graph  *graph // nil if the search has no use for edges
	tired  func() bool

	path    []choice
	taken   int    // of the path's choices, in this run
	at      vertex // the last state or point that this run passed
	dropped bool
	loose   int64 // choices made at no point, which no table counts
	key     []byte
}

type choice struct {
	option, options int
	at              vertex
}

// walk calls visit after each run of a tick that was not dropped, until it returns false.
// The walker's path then holds that run's choices.
func (w *walker) walk(from vertex, state []byte, visit func(outcome) bool) error {
	w.choose, w.path = w.pick, w.path[:0]
	for {
		w.taken, w.at, w.dropped = 0, from, false
		out, err := w.run(state)
		if !w.dropped && (err != nil || !visit(out)) {
			return err
		}
		if w.tired() || !w.backtrack() {
			return nil
		}
	}
}

func (w *walker) pick(options int, point int32) int {
	if w.taken == len(w.path) && !w.dropped {
		w.extend(options, point)
	}
	if w.dropped {
		return 0
	}
	c := w.path[w.taken]
	w.taken, w.at = w.taken+1, c.at
	return c.option
}

// extend meets a choice that no earlier run with the same choices did.
func (w *walker) extend(options int, point int32) {
	at := w.at
	if point == noPoint {
		w.loose++
	} else {
		w.key = w.appendPoint(w.key[:0], point)
		number, isNew := w.points.add(w.key)
		at, w.dropped = pointVertex(number), !isNew
		w.graph.link(w.at, at)
	}
	if w.dropped = w.dropped || w.tired(); !w.dropped {
		w.path = append(w.path, choice{0, options, at})
	}
}

func (w *walker) backtrack() bool {
	for last := len(w.path) - 1; last >= 0; last-- {
		if c := &w.path[last]; c.option+1 < c.options {
			c.option++
			w.path = w.path[:last+1]
			return true
		}
	}
	return false
}

// options returns the choices of the run that just ended.
func (w *walker) options() []int {
	options := make([]int, len(w.path))
	for i, c := range w.path {
		options[i] = c.option
	}
	return options
}
