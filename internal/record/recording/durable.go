package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ticktree/ticktree/internal/record/runstore"
)

// HoldsRuns reports whether a file is a database of durable runs.
func HoldsRuns(path string) bool { return path != Stdin && runstore.Begins(headOf(path)) }

// openDurable reads the history of one run as a trace.
func (r *Recording) openDurable(path string, o Options) error {
	db, err := runstore.OpenReader(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer db.Close()
	id := o.ID
	if id == "" {
		if id, err = onlyRun(db); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	r.Name, r.IsTrace = fmt.Sprintf("%s: run %q", path, id), true
	history, editions, err := db.History(id, o.Edition)
	if errors.Is(err, runstore.ErrNoRun) {
		return fmt.Errorf("%s: %w; 'bt runs' lists them", r.Name, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	trace, err := openTrace(bytes.NewReader(history), r.Name, Options{})
	if err != nil {
		return err
	}
	if r.Source = trace; editions > 1 {
		r.Source = noted{trace, fmt.Sprintf("its tree has had %d editions, and these are the ticks under edition %d; --edition chooses another",
			editions, cmp.Or(o.Edition, editions))}
	}
	return nil
}

func onlyRun(db *runstore.Reader) (string, error) {
	const mostNamed = 5
	switch ids, err := db.SomeIDs(mostNamed + 1); {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", errors.New("it holds no runs")
	case len(ids) == 1:
		return ids[0], nil
	default:
		return "", fmt.Errorf("it holds several runs, such as %s; choose one with --run", strings.Join(ids[:min(len(ids), mostNamed)], ", "))
	}
}

type noted struct {
	*traceRun
	note string
}

func (n noted) Notes() []string { return append(n.traceRun.Notes(), n.note) }
