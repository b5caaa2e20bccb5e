package timeline

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// A row shows one node, or stands for several siblings.
type row struct {
	node   int // whose cells it shows
	depth  int
	isLast bool
	hidden int // descendants that have no row

	siblings int // if not 0, the row stands for so many, which are idle or repeat the row above
	isIdle   bool
}

// A brevity is a way to leave out rows. Each includes those before it.
type brevity int

const (
	everyNode  brevity = iota
	hideIdle           // subtrees in which nothing happened
	mergeAlike         // siblings that did exactly the same
)

const (
	tooManyRows = 200 // worth losing the depths of subtrees in which nothing outlasted a tick
	manyRows    = 60  // more than a screen, so worth shortening
	fewRows     = 20  // so few that every block may as well show them
)

// An activity sums up what a node and its descendants did in a block.
type activity struct {
	story   int // equal for subtrees that did the same; 0 if they did nothing
	lasting bool
}

// rows chooses the rows of the current block, leaving out as little as it can.
func (p *Printer) rows() []row {
	if len(p.nodes) == 0 {
		return nil
	}
	s := selection{Printer: p, activity: p.activities(), instantDepth: math.MaxInt}
	if len(p.nodes) > manyRows || p.printed && len(p.nodes) > fewRows {
		s.brevity = hideIdle
	}
	for s.choose() > manyRows && s.brevity < mergeAlike {
		s.brevity++
	}
	if len(s.rows) > tooManyRows {
		tooDeep := sort.Search(len(p.nodes), func(depth int) bool {
			s.instantDepth = depth
			return s.choose() > tooManyRows
		})
		s.instantDepth = tooDeep - 1
		s.choose()
	}
	return s.rows
}

func (p *Printer) activities() []activity {
	all := make([]activity, len(p.nodes))
	stories := map[string]int{"": 0}
	active := make([]bool, len(all)) // spares a large, idle tree most of the look-ups
	for _, c := range p.block {
		for i := range c.cells {
			active[i] = true
		}
	}
	var story []byte
	for i := range slices.Backward(all) {
		story = story[:0]
		for at := 0; active[i] && at < len(p.block); at++ {
			for _, m := range p.block[at].cells[i] {
				story = binary.AppendUvarint(binary.AppendUvarint(story, uint64(m)), uint64(at))
				all[i].lasting = all[i].lasting || m != succeeded && m != failed && m != skipped
			}
		}
		for child := range p.shape.Children(i) {
			if all[child].story != 0 {
				story = binary.AppendUvarint(append(story, 0), uint64(all[child].story))
				all[i].lasting = all[i].lasting || all[child].lasting
			}
		}
		id, known := stories[string(story)]
		if !known {
			id = len(stories)
			stories[string(story)] = id
		}
		all[i].story = id
	}
	return all
}

type selection struct {
	*Printer
	activity     []activity
	brevity      brevity
	instantDepth int // of the deepest rows for nodes that began and ended within a tick
	rows         []row
}

// choose returns the number of rows.
func (s *selection) choose() int {
	s.rows = s.rows[:0]
	s.add(row{isLast: true})
	return len(s.rows)
}

func (s *selection) add(r row) {
	a := s.activity[r.node]
	if r.depth > 0 && (s.brevity >= hideIdle && a.story == 0 || r.depth >= s.instantDepth && !a.lasting) {
		r.hidden = s.shape.Descendants(r.node)
		s.rows = append(s.rows, r)
		return
	}
	s.rows = append(s.rows, r)
	children := slices.Collect(s.shape.Children(r.node))
	for len(children) > 0 {
		first, n := children[0], s.alike(children)
		children = children[n:]
		isLast := len(children) == 0
		switch {
		case n == 1:
			s.add(row{node: first, depth: r.depth + 1, isLast: isLast})
		case s.activity[first].story == 0:
			s.rows = append(s.rows, row{node: first, depth: r.depth + 1, isLast: isLast, siblings: n, isIdle: true})
		default:
			s.add(row{node: first, depth: r.depth + 1})
			s.rows = append(s.rows, row{node: first, depth: r.depth + 1, isLast: isLast, siblings: n - 1})
		}
	}
}

// alike counts the leading siblings that may be summed up together.
func (s *selection) alike(siblings []int) int {
	const worthMerging = 3
	story := s.activity[siblings[0]].story
	if s.brevity < hideIdle || story != 0 && s.brevity < mergeAlike {
		return 1
	}
	n := 1
	for n < len(siblings) && s.activity[siblings[n]].story == story {
		n++
	}
	if n < worthMerging {
		return 1
	}
	return n
}
