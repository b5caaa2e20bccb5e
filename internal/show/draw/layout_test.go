package draw

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
)

func randomTree(random *rand.Rand, size int) record.Header {
	var h record.Header
	var open []int // the UIDs of the latest node and its ancestors
	for uid := 1; uid <= size; uid++ {
		n := record.Node{UID: uid, Name: strings.Repeat("x", 1+random.IntN(70))}
		if uid > 1 {
			for len(open) > 1 && (len(open) > 50 || random.IntN(2) == 0) {
				open = open[:len(open)-1]
			}
			n.Parent = open[len(open)-1]
		}
		if random.IntN(5) == 0 {
			n.Subtree = "S"
		}
		h.Nodes, open = append(h.Nodes, n), append(open, uid)
	}
	return h
}

func overlap(a, b Rect) bool { return a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H }

func holds(outer, r Rect) bool {
	return outer.X <= r.X && r.X+r.W <= outer.X+outer.W && outer.Y <= r.Y && r.Y+r.H <= outer.Y+outer.H
}

func TestLayoutsAreTidy(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		h := randomTree(random, 1+random.IntN(60))
		for _, d := range []Direction{Down, Right} {
			l := Arrange(Whole(h), d)
			if d == Right {
				l.transpose()
			}
			for i := range l.Boxes {
				if flaw := flawOf(l, h.Shape(), i); flaw != "" {
					t.Fatalf("seed %d, growing %s: node %d %s", seed, d, i+1, flaw)
				}
			}
		}
	}
}

func flawOf(l Layout, shape record.Shape, i int) string {
	b, page := l.Boxes[i], Rect{W: l.Width, H: l.Height}
	if !holds(page, b.Rect) || b.Frame != nil && !holds(page, *b.Frame) {
		return "is off the page"
	}
	for j, other := range l.Boxes {
		switch isBelow := i < j && j < shape[i].End; {
		case i == j:
		case overlap(b.Rect, other.Rect):
			return "overlaps another"
		case b.Frame == nil:
		case isBelow && (!holds(*b.Frame, other.Rect) || other.Frame != nil && !holds(*b.Frame, *other.Frame)):
			return "does not frame all that it calls"
		case !isBelow && overlap(*b.Frame, other.Rect):
			return "frames a stranger"
		case j >= shape[i].End && other.Frame != nil && overlap(*b.Frame, *other.Frame):
			return "crosses another frame"
		}
	}
	var centres []int
	for child := range shape.Children(i) {
		c := l.Boxes[child]
		if b.Fork <= b.Y+b.H || c.Y <= b.Fork {
			return "has no room for its edges"
		}
		if len(centres) > 0 && c.X <= centres[len(centres)-1] {
			return "has its children out of order"
		}
		centres = append(centres, c.X+c.W/2)
	}
	if len(centres) > 0 && b.X+b.W/2 != (centres[0]+centres[len(centres)-1])/2 {
		return "is not centred"
	}
	return ""
}

func fan(leaves int) record.Header {
	h := record.Header{Nodes: []record.Node{{UID: 1, Name: "root"}}}
	for i := range leaves {
		h.Nodes = append(h.Nodes, record.Node{UID: i + 2, Parent: 1, Name: "a leaf with a name"})
	}
	return h
}

func TestWideTreesGrowRight(t *testing.T) {
	for leaves, want := range map[int]Direction{0: Down, 4: Down, 40: Right} {
		if got := Arrange(Whole(fan(leaves)), Auto).Direction; got != want {
			t.Errorf("%d leaves grow %s, want %s", leaves, got, want)
		}
	}
}

func TestALeafTucksInAboveItsNephews(t *testing.T) {
	h := fan(8)
	for i := 3; i < len(h.Nodes); i++ {
		h.Nodes[i].Parent = 3
	}
	boxes := Arrange(Whole(h), Down).Boxes
	if gap := boxes[2].X - boxes[1].X - boxes[1].W; gap != siblingGap {
		t.Errorf("siblings are %d apart, want %d", gap, siblingGap)
	}
}

func BenchmarkArrange(b *testing.B) {
	for _, size := range []int{5_000, 50_000, 500_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			h := randomTree(rand.New(rand.NewPCG(1, 0)), size)
			for b.Loop() {
				Arrange(Whole(h), Down)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(size), "ns/node")
		})
	}
}
