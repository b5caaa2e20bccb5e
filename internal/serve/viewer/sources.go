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

// OpenAt makes the page of a recording open at a moment. Call it before the first request.
func (v *Viewer) OpenAt(m moment.Moment) error {
	tick, err := v.find(m)
	v.update(func() { v.opensAt = tick })
	return err
}
