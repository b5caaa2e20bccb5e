package viewer

import (
	"context"
	"io"
	"math"
	"net/http"
	"strconv"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/growing"
	"github.com/ticktree/ticktree/internal/serve/viewer/history"
)

// A fileStatus is what a recording says of itself besides its ticks.
type fileStatus struct {
	Grows  bool   `json:"grows,omitempty"`
	Notice string `json:"notice,omitempty"` // of what has become of the file
	IsPast bool   `json:"isPast,omitempty"` // the file has gone on with another run
	IsLog  bool   `json:"isLog,omitempty"`  // it has only changes of status

	goals []record.Goal
	runs  string // which of its runs this is, if it has several
}

func statusOf(source record.Source) fileStatus {
	return fileStatus{IsLog: record.IsLog(source), goals: record.GoalsOf(source), runs: describeRuns(record.RunsOf(source))}
}

func describeRuns(taken int, runs []string) string {
	if len(runs) < 2 {
		return ""
	}
	return record.OtherRuns(taken, runs)
}

// File shows what a trace or a log holds so far, and follows it as it grows. Run is as a Follower's.
func File(title, path string, run int, open growing.Opener) (*Viewer, growing.Status, error) {
	v := newViewer("recording", title, recordingWindow)
	ctx, cancel := context.WithCancel(context.Background())
	follower := &growing.Follower{Open: open, Sink: &fileSink{Viewer: v}, Run: run}
	status, err := follower.Start(ctx, path)
	if err != nil {
		cancel()
		return nil, status, err
	}
	v.stop = cancel
	go follower.Follow()
	return v, status, nil
}

// Pipe shows a recording as it comes. The channel gives its status when it has ended.
func Pipe(title string, in io.Reader, run int, open growing.Opener) (*Viewer, <-chan growing.Status) {
	v, ended := newViewer("recording", title, recordingWindow), make(chan growing.Status, 1)
	follower := &growing.Follower{Open: open, Sink: &fileSink{Viewer: v}, Run: run}
	go func() { ended <- follower.Stream(in) }()
	return v, ended
}

// HasTree reports whether the source has described one yet.
func (v *Viewer) HasTree() bool { return len(v.current().header.Nodes) > 0 }

// NoticeChange makes the page of a recording that cannot be followed say when it is out of date. Call it before the first request.
func (v *Viewer) NoticeChange(since growing.Stamp) {
	ctx, cancel := context.WithCancel(context.Background())
	v.stop = cancel
	go func() {
		if since.AwaitChange(ctx) {
			v.update(func() {
				v.status.file.Notice = "The recording has changed since it was read, and one of its kind is not followed. Run bt view again to see what is new."
			})
		}
	}()
}

// pastVersion is that of a run that is over. No page has seen it before, so each takes it for news.
const pastVersion = math.MaxInt32

// A fileSink is the growing.Sink of a Viewer.
type fileSink struct {
	*Viewer
	firm *history.History // without the tentative ticks, if there are any
}

func (s *fileSink) Begin(h record.Header, why string) {
	if s.firm = nil; why != "" {
		past := newViewer(s.source, s.title, s.window)
		s.update(func() {
			past.token, past.life, past.closed = s.token, s.life, s.closed
			past.version, past.run, past.status = pastVersion, s.run, s.status
			past.status.file.Grows, past.status.file.IsPast, past.status.file.Notice = false, true, why+" This is the run before that."
			s.past, s.status.file.Notice, s.status.notes, s.opensAt = past, why+" This is the new run.", nil, 0
		})
	}
	s.begin(h, nil, nil)
}

func (s *fileSink) Add(t record.Tick, isTentative bool) {
	s.update(func() {
		if _, last := s.run.history.Range(); s.firm != nil && t.Number <= last {
			s.run.history, s.firm = s.firm, nil
		}
		if !isTentative {
			s.firm = nil
		} else if s.firm == nil {
			s.firm = s.run.history.Snapshot()
		}
		s.run.history.Add(t)
	})
}

func (s *fileSink) Tell(status growing.Status) {
	s.update(func() {
		file := &s.status.file
		file.Grows, file.IsLog, file.runs = status.Grows, status.IsLog, describeRuns(status.Run, status.Runs)
		if s.status.notes, s.status.problem = status.Notes, ""; status.Problem != nil {
			s.status.problem = status.Problem.Error()
		}
	})
}

// showing returns the Viewer of the run that a page says it is looking at, if that is the one before the present.
func (v *Viewer) showing(r *http.Request) *Viewer {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if v.past != nil && r.Header.Get("Ticktree-Run") == strconv.Itoa(v.past.run.number) {
		return v.past
	}
	return v
}
