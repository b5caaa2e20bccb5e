package viewer

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/show/draw"
	"github.com/ticktree/ticktree/internal/study/why"
)

// What one request for lanes may ask.
const (
	maxBuckets = 8192
	maxLanes   = 512
)

var errNoTicks = refuse(http.StatusNotFound, "there are no ticks yet")

func (v *Viewer) getTree(*http.Request) (any, error) {
	return longJSON(v.current().writeTree), nil
}

func (r *run) writeTree(w io.Writer) error {
	h := r.header
	h.Nodes = []record.Node{}
	return record.WriteWithNodes(w, map[string]any{"header": h, "mocks": r.mocks}, r.header.Nodes, "")
}

func (v *Viewer) getLayout(r *http.Request) (any, error) {
	var ask struct {
		Folded    []int
		Direction draw.Direction
	}
	if err := readBody(r, &ask); err != nil {
		return nil, err
	}
	if ask.Direction != draw.Auto && ask.Direction != draw.Down && ask.Direction != draw.Right {
		return nil, fmt.Errorf("direction cannot be %q", ask.Direction)
	}
	run := v.current()
	if len(run.header.Nodes) == 0 {
		return draw.Layout{Direction: draw.Down, Boxes: []draw.Box{}}, nil
	}
	return arrangeFolded(run.header, ask.Folded, ask.Direction), nil
}

// arrangeFolded lays out a tree without what is below the folded nodes, which need not be the tree's.
func arrangeFolded(h record.Header, folded []int, d draw.Direction) draw.Layout {
	if len(folded) == 0 {
		return draw.Arrange(draw.Whole(h), d)
	}
	isFolded := map[int]bool{}
	for _, uid := range folded {
		isFolded[uid] = true
	}
	shown := draw.Fold(h, func(i int, _ record.Shape) (string, bool) { return "", isFolded[i+1] })
	layout := draw.Arrange(shown, d)
	for i := range layout.Boxes {
		b := &layout.Boxes[i]
		b.UID, b.Parent = shown.UIDs[b.UID], shown.UIDs[b.Parent]
	}
	return layout
}

func (v *Viewer) getTick(r *http.Request) (any, error) {
	n := maxNumber
	if err := readNumbers(r, map[string]*int{"n": &n}); err != nil {
		return nil, err
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	h := v.run.history
	if _, last := h.Range(); last == 0 {
		return nil, errNoTicks
	}
	return struct {
		tickState
		Board map[string]any `json:"board"`
	}{v.run.tickState(h.Tick(n)), h.Board(n)}, nil
}

type tickState struct {
	Tick     record.Tick `json:"tick"`
	Running  []int       `json:"running"`
	At       string      `json:"at,omitempty"` // by the wall clock
	LastHalt bool        `json:"lastHalt,omitempty"`
}

func (r *run) tickState(t record.Tick) tickState {
	s := tickState{Tick: t, Running: r.history.Running(t.Number), LastHalt: t.IsLastHalt()}
	if at := r.header.At(t); !at.IsZero() {
		s.At = moment.Show(at)
	}
	return s
}

func (v *Viewer) getFind(r *http.Request) (any, error) {
	m, err := moment.Parse(r.URL.Query().Get("at"))
	if err != nil {
		return nil, err
	}
	tick, err := v.find(m)
	return map[string]int{"tick": tick}, err
}

func (v *Viewer) find(m moment.Moment) (tick int, err error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if _, last := v.run.history.Range(); last == 0 {
		return 0, errNoTicks
	}
	return v.run.history.Find(m)
}

func (v *Viewer) getLanes(r *http.Request) (any, error) {
	var ask struct {
		From, To, Buckets int
		UIDs              []int
	}
	switch err := readBody(r, &ask); {
	case err != nil:
		return nil, err
	case ask.From < 0 || ask.To < ask.From || ask.To > maxNumber:
		return nil, errors.New("from and to must be tick numbers, in that order")
	case ask.Buckets < 1 || ask.Buckets > maxBuckets || len(ask.UIDs) > maxLanes:
		return nil, fmt.Errorf("ask for 1 to %d buckets of %d lanes at most", maxBuckets, maxLanes)
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	if err := v.run.checkUIDs(ask.UIDs...); err != nil {
		return nil, err
	}
	return map[string]any{"lanes": v.run.history.Lanes(ask.From, ask.To, ask.Buckets, ask.UIDs)}, nil
}

func (v *Viewer) getNode(r *http.Request) (any, error) {
	n, uid := maxNumber, 0
	if err := readNumbers(r, map[string]*int{"n": &n, "uid": &uid}); err != nil {
		return nil, err
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	if err := v.run.checkUIDs(uid); err != nil {
		return nil, err
	}
	answer, line := why.Answer{Lines: [][]why.Span{}, Places: []why.Place{}}, excerpt{}
	if _, last := v.run.history.Range(); last > 0 {
		answer = v.run.history.Why(n, uid)
	}
	if v.run.lines != nil {
		line = v.run.lines[uid-1]
	}
	return map[string]any{"why": answer.Text, "answer": answer, "excerpt": line, "ports": v.ports(uid, n)}, nil
}
