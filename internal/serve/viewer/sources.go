package viewer

import (
	"errors"
	"io"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
)

// Recording reads a recording to its end. If it is damaged, the page shows the ticks before the
// damage, and the error is returned too. The files that it names are never opened.
func Recording(title string, source record.Source) (*Viewer, error) {
	v := newViewer("recording", title, recordingWindow)
	v.begin(source.Header(), nil, nil)
	ticks := record.WithLastHalt(source)
	for {
		t, err := ticks.Next()
		if err == nil {
			v.run.history.Add(t)
			continue
		}
		v.status.notes, v.status.file = source.Notes(), statusOf(source)
		if errors.Is(err, io.EOF) {
			return v, nil
		}
		v.status.problem = err.Error()
		return v, err
	}
}

// A fileStatus is what a recording says of itself besides its ticks.
type fileStatus struct {
	isLog bool // it has only changes of status
	goals []record.Goal
	runs  string // which of its runs this is, if it has several
}

func statusOf(source record.Source) fileStatus {
	s := fileStatus{isLog: record.IsLog(source), goals: record.GoalsOf(source)}
	if taken, runs := record.RunsOf(source); len(runs) > 1 {
		s.runs = record.OtherRuns(taken, runs)
	}
	return s
}

// OpenAt makes the page of a recording open at a moment. Call it before the first request.
func (v *Viewer) OpenAt(m moment.Moment) (err error) {
	v.opensAt, err = v.find(m)
	return err
}
