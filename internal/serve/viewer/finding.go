package viewer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/serve/viewer/history"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	searchTime = 500 * time.Millisecond // for one request; the page asks for the rest, and can show how far it is
	mostRare   = 12
	mostNamed  = 5
)

// snapshot returns the run as it is now. Work on it holds no lock, and so never keeps the source waiting.
func (v *Viewer) snapshot() (*run, fileStatus) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	r, file := *v.run, v.status.file
	r.history, file.IsLog = r.history.Snapshot(), file.IsLog || v.peer != nil
	return &r, file
}

var errStep = errors.New("step must be 1 or -1")

func (v *Viewer) getNext(r *http.Request) (any, error) {
	from, step, uid := 0, 1, 0
	if err := readNumbers(r, map[string]*int{"from": &from, "step": &step, "uid": &uid}); err != nil {
		return nil, err
	}
	run, file := v.snapshot()
	kind := history.Kind(r.URL.Query().Get("what"))
	switch err := run.checkUIDs(uid); {
	case !slices.Contains(history.Kinds, kind):
		return nil, fmt.Errorf("what must be one of %v", history.Kinds)
	case step != 1 && step != -1:
		return nil, errStep
	case err != nil && uid != 0:
		return nil, err
	}
	stepper := run.history.Stepper(uid, kind)
	return struct {
		Tick   int    `json:"tick"`
		Caveat string `json:"caveat,omitempty"`
	}{stepper.Next(from, step > 0), run.caveat(stepper, kind, file)}, nil
}

// caveat says what a step may have missed.
func (r *run) caveat(s history.Stepper, kind history.Kind, file fileStatus) string {
	if file.IsLog && (kind == history.Faults || kind == history.Overruns) {
		return fmt.Sprintf("Only changes of status were recorded, so %ss cannot be seen.", kind)
	}
	if len(s.PassedOver) == 0 {
		return ""
	}
	var names []string
	for _, uid := range s.PassedOver[:min(len(s.PassedOver), mostNamed)] {
		names = append(names, r.header.Nodes[uid-1].Name)
	}
	if more := len(s.PassedOver) - len(names); more > 0 {
		names = append(names, plural.Count(more, "other"))
	}
	return "Leaves that no model describes and that often fail were taken for conditions: " + strings.Join(names, ", ") + "."
}

func (v *Viewer) search(r *http.Request) (any, error) {
	var ask struct {
		Expression string
		From, Step int
	}
	switch err := readBody(r, &ask); {
	case err != nil:
		return nil, err
	case ask.Step != 1 && ask.Step != -1:
		return nil, errStep
	case ask.From < 0 || ask.From > maxNumber:
		return nil, errors.New("from must be a tick's number")
	}
	ctx, cancel := context.WithTimeout(r.Context(), searchTime)
	defer cancel()
	run, file := v.snapshot()
	found, err := run.history.Search(ctx, ask.Expression, declaredKeys(run.header), ask.From, ask.Step > 0)
	answer := struct {
		history.Finding
		Caveat string `json:"caveat,omitempty"`
	}{Finding: found}
	if file.IsLog {
		answer.Caveat = "Only changes of status were recorded. So there are no entries, and a node whose status stayed the same may not count as ticked."
	}
	if err != nil && file.IsLog {
		err = fmt.Errorf("%w\n%s", err, answer.Caveat)
	}
	return answer, err
}

// declaredKeys lists the root entries that the main tree's ports name, whether or not they were ever set.
func declaredKeys(h record.Header) (keys []string) {
	shape := h.Shape()
	for i := 0; i < len(h.Nodes); i++ {
		for name, text := range h.Nodes[i].Attrs {
			a := def.Attr{Name: name, Text: text}
			if key, isKey := a.Key(); isKey && a.IsPort() {
				keys = append(keys, strings.TrimPrefix(key, "@"))
			}
		}
		if h.Nodes[i].Category == string(spec.SubTree) {
			i += shape.Descendants(i)
		}
	}
	return keys
}

// An overview is where to look first.
type overview struct {
	Rare     []history.Rarity `json:"rare"`
	MoreRare int              `json:"moreRare"`
	Goals    []goal           `json:"goals"`
	Runs     string           `json:"runs"`
}

type goal struct {
	record.Goal
	At string `json:"at"` // when it began, by the wall clock
}

func (v *Viewer) getOverview(*http.Request) (any, error) { return v.overview(), nil }

func (v *Viewer) overview() overview {
	run, file := v.snapshot()
	rare := run.history.Rare()
	o := overview{Rare: rare[:min(len(rare), mostRare)], MoreRare: max(0, len(rare)-mostRare), Goals: []goal{}, Runs: file.runs}
	first, last := run.history.Range()
	for _, g := range file.goals {
		if g.LastTick >= first && g.FirstTick <= last {
			o.Goals = append(o.Goals, goal{g, moment.ShowClock(run.header.At(record.Tick{Time: g.Start}))})
		}
	}
	return o
}
