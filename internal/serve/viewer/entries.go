package viewer

import (
	"net/http"

	"github.com/ticktree/ticktree/internal/serve/viewer/history"
	dataflow "github.com/ticktree/ticktree/internal/study/recorded"
)

// mostWrites is how many writes one request for changes looks at, so that it holds no tick up for long.
const mostWrites = 100_000

const mostAccounts = 64

// flow returns what the run's nodes read and write, or why that is not known. The lock must be held, and the run must have a tick.
func (v *Viewer) flow() (f *dataflow.Flow, unknown string) {
	r := v.run
	switch {
	case v.peer != nil:
		return nil, "A connected program's entries are only sampled, so what its nodes read and write is not known."
	case !r.history.HasEntries():
		return nil, "No entry is recorded, so there are no values to show."
	}
	f, err := r.flow()
	if err != nil {
		return nil, "What the nodes read and write is not known: " + err.Error()
	}
	return f, ""
}

func (r *run) account(flow *dataflow.Flow, n int) *dataflow.Account {
	if a := r.accounts[n]; a != nil {
		return a
	}
	a := flow.Account(r.history.Tick(n), func(key string) (_, _ dataflow.Value) { return r.history.Around(n, key) })
	if len(r.accounts) == mostAccounts {
		clear(r.accounts)
	}
	if r.accounts != nil {
		r.accounts[n] = a
	}
	return a
}

// A lastWrite says who gave an entry the value that it has after some tick.
type lastWrite struct {
	Tick    int               `json:"tick"`              // 0 if the entry was not written until then
	Authors []dataflow.Author `json:"authors"`           // it was one of these
	Earlier bool              `json:"earlier,omitempty"` // the write may be from before that tick
}

func (v *Viewer) getWriter(r *http.Request) (any, error) {
	n, key := maxNumber, r.URL.Query().Get("key")
	if err := readNumbers(r, map[string]*int{"n": &n}); err != nil {
		return nil, err
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	if _, last := v.run.history.Range(); last == 0 {
		return nil, errNoTicks
	}
	return v.lastWrite(n, key), nil
}

// lastWrite must be called with the lock held.
func (v *Viewer) lastWrite(n int, key string) lastWrite {
	w := lastWrite{Tick: v.run.history.LastListed(n, key), Authors: []dataflow.Author{}}
	if flow, _ := v.flow(); flow != nil && w.Tick > 0 {
		w.Authors = append(w.Authors, v.run.account(flow, w.Tick).Authors(key)...)
	}
	w.Earlier = w.Tick > 0 && len(w.Authors) == 0
	return w
}

func (v *Viewer) getChanges(r *http.Request) (any, error) {
	after, query := 0, r.URL.Query()
	if err := readNumbers(r, map[string]*int{"after": &after}); err != nil {
		return nil, err
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.run.history.Changes(query.Get("key"), query["part"], after, mostWrites), nil
}

func (v *Viewer) getGaps(*http.Request) (any, error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return append([]history.Gap{}, v.run.history.Gaps()...), nil
}
