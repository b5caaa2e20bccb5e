package draw

// This file is the tidy-tree layout. It works along two axes: "along" leads from the root to the
// leaves, and "across" from a first child to a last. Nodes of equal depth share a level.
//
// One pass from the leaves up packs each node's children as closely as their contours allow, and
// centres the node over them. Comparing and joining two contours costs the height of the shorter
// subtree, and those heights sum to less than the node count. One pass down adds up the offsets.

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Direction says which way a tree grows from its root.
type Direction string

// The directions.
const (
	Auto  Direction = "" // down, unless that is too wide for a page and right is narrower
	Down  Direction = "down"
	Right Direction = "right"
)

// A Layout places a tree's nodes. Its unit is the CSS pixel, from the top left corner.
type Layout struct {
	Direction Direction `json:"direction"`
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	Boxes     []Box     `json:"boxes"` // in UID order
}

// A Rect is an upright rectangle.
type Rect struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// A Box is one node, large enough for its lines.
type Box struct {
	UID    int `json:"uid"`
	Parent int `json:"parent"` // 0 for the root
	Rect
	Kind  spec.Category `json:"kind"`
	Lines []Line        `json:"lines"`
	Fork  int           `json:"fork,omitempty"`  // where the edges to its children part: a y if the tree grows down, else an x
	Frame *Rect         `json:"frame,omitempty"` // around all that a SubTree calls, and clear of every other node
}

const (
	pageWidth  = 1400
	siblingGap = 12
	cousinGap  = 28
	levelGap   = 36
	framePad   = 12
)

// Arrange lays out a tree, in time linear in its size.
func Arrange(v View, d Direction) Layout {
	shape := v.Shape()
	boxes := make([]Box, len(shape))
	for i, n := range v.Nodes {
		b := &boxes[i]
		*b = Box{UID: i + 1, Parent: shape[i].Parent + 1, Kind: kindOf(n, shape, i), Lines: label(n)}
		if note := v.notes[i+1]; note != "" {
			b.Lines = append(b.Lines, Line{TypeLine, note})
		}
		b.W, b.H = boxSize(b.Kind, b.Lines)
	}
	if d != Auto {
		return place(shape, boxes, d)
	}
	down := place(shape, slices.Clone(boxes), Down)
	if down.Width > pageWidth {
		if right := place(shape, boxes, Right); right.Width < down.Width {
			return right
		}
	}
	return down
}

// place works as if the tree grew down, and mirrors the boxes before and after if it does not.
func place(shape record.Shape, boxes []Box, d Direction) Layout {
	l := Layout{Direction: d, Boxes: boxes}
	if len(boxes) == 0 {
		return l
	}
	if d == Right {
		l.transpose()
	}
	t := tidier{shape: shape, boxes: boxes}
	whole := t.pack(0, 0)
	l.Width = whole.high - whole.low
	t.settle(0, 0, -whole.low, t.levelStarts())
	l.Height = t.closeFrames(0)
	if d == Right {
		l.transpose()
	}
	return l
}

func (l *Layout) transpose() {
	l.Width, l.Height = l.Height, l.Width
	for i := range l.Boxes {
		l.Boxes[i].transpose()
		if frame := l.Boxes[i].Frame; frame != nil {
			frame.transpose()
		}
	}
}

func (r *Rect) transpose() { *r = Rect{X: r.Y, Y: r.X, W: r.H, H: r.W} }

type tidier struct {
	shape  record.Shape
	boxes  []Box
	levels []level
}

type level struct {
	size   int // of its largest box
	frames int // the most nested frames that close after it
}

// A silhouette is the room that a subtree takes, measured across from the centre of its root.
type silhouette struct {
	left, right contour
	low, high   int
	frames      int // nested frames that close after its deepest level
}

// pack leaves in each descendant's X the distance of its centre from its parent's.
func (t *tidier) pack(i, depth int) silhouette {
	b := &t.boxes[i]
	if depth == len(t.levels) {
		t.levels = append(t.levels, level{})
	}
	t.levels[depth].size = max(t.levels[depth].size, b.H)

	var s silhouette
	lastX := 0
	for child := range t.shape.Children(i) {
		if next := t.pack(child, depth+1); child == i+1 {
			s = next
		} else {
			lastX = clearance(s.right, next.left)
			next.shift(lastX)
			s.join(next)
		}
		t.boxes[child].X = lastX
	}
	for child := range t.shape.Children(i) {
		t.boxes[child].X -= lastX / 2
	}
	s.shift(-lastX / 2)

	low, high := -b.W/2, b.W-b.W/2
	s.low, s.high = min(s.low, low), max(s.high, high)
	if b.Kind == spec.SubTree && t.shape.Descendants(i) > 0 {
		s.low, s.high, s.frames = s.low-framePad, s.high+framePad, s.frames+1
		b.Frame = &Rect{X: s.low, W: s.high - s.low}
		low, high, depth = s.low, s.high, s.left.bottom()
		t.levels[depth].frames = max(t.levels[depth].frames, s.frames)
		s.left, s.right = contour{}, contour{}
	}
	s.left.push(depth, low)
	s.right.push(depth, high)
	return s
}

func (s *silhouette) shift(by int) {
	s.left.offset += by
	s.right.offset += by
	s.low += by
	s.high += by
}

// join adds a later sibling.
func (s *silhouette) join(next silhouette) {
	switch mine, theirs := s.left.bottom(), next.left.bottom(); {
	case theirs > mine:
		s.frames = next.frames
	case theirs == mine:
		s.frames = max(s.frames, next.frames)
	}
	s.left, s.right = s.left.over(next.left), next.right.over(s.right)
	s.low, s.high = min(s.low, next.low), max(s.high, next.high)
}

// levelStarts ends with where one more level would start.
func (t *tidier) levelStarts() []int {
	starts := make([]int, len(t.levels)+1)
	for depth, l := range t.levels {
		starts[depth+1] = starts[depth] + l.size + l.frames*framePad + levelGap
	}
	return starts
}

func (t *tidier) settle(i, depth, centre int, starts []int) {
	b := &t.boxes[i]
	b.X, b.Y = centre-b.W/2, starts[depth]
	if b.Frame != nil {
		b.Frame.X, b.Frame.Y = b.Frame.X+centre, b.Y+b.H/2
	}
	for child := range t.shape.Children(i) {
		b.Fork = starts[depth+1] - levelGap/2
		t.settle(child, depth+1, centre+t.boxes[child].X, starts)
	}
}

// closeFrames returns how far along a subtree reaches.
func (t *tidier) closeFrames(i int) int {
	b := &t.boxes[i]
	end := b.Y + b.H
	for child := range t.shape.Children(i) {
		end = max(end, t.closeFrames(child))
	}
	if b.Frame != nil {
		end += framePad
		b.Frame.H = end - b.Frame.Y
	}
	return end
}

// A contour is one side of a subtree: a stack of steps, with the shallowest on top.
type contour struct {
	steps  []step
	offset int // added to every step's x, so that moving a subtree is one addition
}

// A step holds from the level below the step before it, down to its own.
type step struct{ level, x int }

func (c *contour) push(level, x int) { c.steps = append(c.steps, step{level, x - c.offset}) }

func (c *contour) bottom() int { return c.steps[0].level }

// over returns c, continued by under where that is deeper. It uses up both.
func (c *contour) over(under contour) contour {
	if c.bottom() >= under.bottom() {
		return *c
	}
	for under.steps[len(under.steps)-1].level <= c.bottom() {
		under.steps = under.steps[:len(under.steps)-1]
	}
	for _, s := range c.steps {
		under.push(s.level, s.x+c.offset)
	}
	return under
}

// clearance returns how far left must move to be clear of right. Siblings stand closer than cousins.
func clearance(right, left contour) int {
	distance, gap := 0, siblingGap
	for r, l := len(right.steps)-1, len(left.steps)-1; r >= 0 && l >= 0; {
		a, b := right.steps[r], left.steps[l]
		distance = max(distance, a.x+right.offset-b.x-left.offset+gap)
		gap = cousinGap
		if a.level <= b.level {
			r--
		}
		if b.level <= a.level {
			l--
		}
	}
	return distance
}
