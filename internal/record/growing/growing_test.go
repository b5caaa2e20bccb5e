package growing

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func header(tree string) string {
	return fmt.Sprintf(`{"ticktree":1,"tree":%q,"specs":[],"nodes":[{"uid":1,"parent":0,"type":%[1]q}]}`+"\n", tree)
}

func ticks(from, to int) (lines string) {
	for n := from; n <= to; n++ {
		lines += fmt.Sprintf(`{"tick":%d,"time":%[1]d,"status":"SUCCESS","events":[{"uid":1,"event":"start","status":"SUCCESS"}]}`+"\n", n)
	}
	return lines
}

func openAt(path string) Opener {
	return func(in io.Reader, run int) (record.Source, func(), error) {
		r, err := recording.Open(path, recording.Options{From: in, Run: run, LogTypes: func() (*catalog.Catalog, error) { return stock.Catalog, nil }})
		if err != nil {
			return nil, nil, err
		}
		return r.Source, r.Close, nil
	}
}

// A screen is a Sink, and the file that feeds it.
type screen struct {
	*testing.T
	path string

	mu     sync.Mutex
	runs   []string
	ticks  []record.Tick
	firm   int // how many of them
	status Status
}

func (s *screen) Begin(h record.Header, _ string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs, s.ticks, s.firm = append(s.runs, h.Tree), nil, 0
}

func (s *screen) Add(t record.Tick, isTentative bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ticks) > 0 && t.Number <= s.ticks[len(s.ticks)-1].Number {
		s.ticks = s.ticks[:s.firm]
	}
	if s.ticks = append(s.ticks, t); !isTentative {
		s.firm = len(s.ticks)
	}
}

func (s *screen) Tell(status Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}

func (s *screen) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *screen) append(text string) {
	file, err := os.OpenFile(s.path, os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o600)
	s.must(err)
	_, err = file.WriteString(text)
	s.must(err)
	s.must(file.Close())
}

// after lets time pass, and holds the runs, the ticks with any that were lost, and the status to what is wanted.
func (s *screen) after(d time.Duration, want string) {
	s.Helper()
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	words := slices.Clone(s.runs)
	for _, t := range s.ticks {
		words = append(words, strings.Repeat("_ ", t.Lost)+fmt.Sprint(t.Number))
	}
	if s.status.Grows {
		words = append(words, "grows")
	}
	if s.status.Problem != nil {
		words = append(words, "problem")
	}
	if slices.ContainsFunc(s.status.Notes, func(note string) bool {
		return strings.Contains(note, "cut short") || strings.Contains(note, "damaged")
	}) {
		words = append(words, "damage")
	}
	if got := strings.Join(words, " "); got != want {
		s.Fatalf("got %q, want %q; %+v", got, want, s.status)
	}
}

func follow(t *testing.T, name, content string, run int, story func(*screen)) {
	t.Run(name, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "run")
		synctest.Test(t, func(t *testing.T) {
			s := &screen{T: t, path: path}
			s.append(content)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			f := &Follower{Open: openAt(path), Sink: s, Run: run}
			_, err := f.Start(ctx, path)
			s.must(err)
			go f.Follow()
			story(s)
		})
	})
}

const soon = 3*lookEvery + time.Millisecond

func TestFollowingATrace(t *testing.T) {
	follow(t, "half a line", header("A")+ticks(1, 2)[:100], 0, func(s *screen) {
		s.after(soon, "A 1 damage")
		s.append(ticks(1, 3)[100:200])
		s.after(soon, "A 1 2 grows")
		s.after(10*time.Second, "A 1 2 grows")
		s.append(ticks(1, 4)[200:300])
		s.after(soon, "A 1 2 3 grows")
		s.after(time.Minute, "A 1 2 3 damage")
		s.append(ticks(1, 4)[300:] + `{"end":"closed"}` + "\n")
		s.after(3*time.Second, "A 1 2 3 4")
	})
	follow(t, "empty at first", "", 0, func(s *screen) {
		s.after(time.Hour, "grows")
		s.append(header("A")[:20])
		s.after(5*time.Second, "grows")
		s.append(header("A")[20:] + ticks(1, 1))
		s.after(soon, "A 1 grows")
	})
	follow(t, "no trace after all", "", 0, func(s *screen) {
		s.append(strings.Repeat("prose ", 20))
		s.after(soon, "problem")
		s.must(os.WriteFile(s.path, []byte(header("A")+ticks(1, 1)), 0o600))
		s.after(soon, "A 1 grows")
	})
	follow(t, "rotated", header("A")+ticks(1, 2), 0, func(s *screen) {
		s.append(ticks(3, 3))
		s.must(os.Rename(s.path, s.path+".1"))
		s.append(header("A") + ticks(4, 5))
		s.after(2*soon, "A 1 2 3 4 5 grows")
		s.after(time.Minute, "A 1 2 3 4 5")
		s.append(ticks(6, 6))
		s.after(soon, "A 1 2 3 4 5 6 grows")
		s.must(os.Rename(s.path, s.path+".2"))
		s.append(header("A") + ticks(9, 10))
		s.after(2*soon, "A 1 2 3 4 5 6 _ _ 9 10 grows")
	})
	follow(t, "written anew", header("A")+ticks(1, 3), 0, func(s *screen) {
		s.must(os.Truncate(s.path, 0))
		s.after(time.Minute, "A 1 2 3 grows")
		s.append(header("A") + ticks(1, 2))
		s.after(soon, "A A 1 2 grows")
		s.must(os.WriteFile(s.path, []byte(header("B")+ticks(1, 4)), 0o600))
		s.after(2*soon, "A A B 1 2 3 4 grows")
	})
	const swap = `{"end":"swapped"}` + "\n"
	follow(t, "swapped", header("A")+ticks(1, 1), 0, func(s *screen) {
		s.append(ticks(2, 2) + swap + header("B")[:9])
		s.after(5*time.Second, "A 1 2 grows")
		s.append(header("B")[9:] + ticks(1, 1))
		s.after(soon, "A B 1 grows")
		s.after(time.Minute, "A B 1")
		s.append(ticks(2, 2))
		s.after(soon, "A B 1 2 grows")
		if s.status.Run != 2 || len(s.status.Runs) != 2 {
			s.Errorf("%+v", s.status)
		}
	})
	follow(t, "swapped, with a run chosen", header("A")+ticks(1, 1), 1, func(s *screen) {
		s.append(ticks(2, 2) + swap + header("B") + ticks(1, 1))
		s.after(soon, "A 1 2")
		s.append(ticks(2, 3))
		s.after(soon, "A 1 2")
	})
	follow(t, "gzip", "", 0, func(s *screen) {
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		write := func(text string) {
			_, _ = io.WriteString(zipper, text)
			s.must(zipper.Flush())
			s.append(string(zipped.Next(zipped.Len())))
		}
		write(header("A") + ticks(1, 2)[:100])
		s.after(soon, "A 1 grows")
		write(ticks(1, 2)[100:])
		s.after(soon, "A 1 2 grows")
		s.after(time.Minute, "A 1 2")
		write(ticks(3, 3))
		s.after(soon, "A 1 2 3 grows")
	})
}

func TestALogThatGrowsInPiecesEndsAsOneThatIsReadWhole(t *testing.T) {
	var log bytes.Buffer
	_ = btlog.WriteHead(&log, []byte(`<root><BehaviorTree ID="A"><Sequence _uid="1"><Go _uid="2"/><Go _uid="3"/></Sequence></BehaviorTree></root>`), time.Unix(1e9, 0))
	for round := range 4 {
		for i, c := range []transition.Change{
			{UID: 1, Status: spec.Running}, {UID: 2, Status: spec.Running}, {UID: 2, Status: spec.Success}, {UID: 3, Status: spec.Success},
			{UID: 2, Status: spec.Idle}, {UID: 3, Status: spec.Idle}, {UID: 1, Status: spec.Success}, {UID: 1, Status: spec.Idle},
		} {
			c.At = time.Duration(2*round+min(i/2, 1)) * time.Second
			raw, _ := btlog.AppendRecord(nil, c)
			log.Write(raw)
		}
	}
	whole := new(screen)
	(&Follower{Open: openAt("log"), Sink: whole}).Stream(bytes.NewReader(log.Bytes()))
	for _, pause := range []time.Duration{soon, 3 * time.Second} {
		follow(t, pause.String(), "", 0, func(s *screen) {
			for piece := range slices.Chunk(log.Bytes(), 13) {
				s.append(string(piece))
				time.Sleep(pause)
			}
			s.after(time.Minute, "A 1 2 3 4 5 6 7 8")
			if diff := cmp.Diff(whole.ticks, s.ticks); diff != "" {
				s.Error(diff)
			}
		})
	}
}

func TestFollowingAPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &screen{T: t}
		in, out := io.Pipe()
		go (&Follower{Open: openAt(recording.Stdin), Sink: s}).Stream(in)
		_, _ = io.WriteString(out, header("A")+ticks(1, 2)[:100])
		s.after(time.Hour, "A 1 grows")
		s.must(out.Close())
		s.after(0, "A 1 damage")
	})
}

func TestAStampSeesAFolderChange(t *testing.T) {
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		stamp := StampOf(folder)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if stamp.AwaitChange(ctx) {
			t.Error("it saw a change where there was none")
		}
		(&screen{T: t, path: filepath.Join(folder, "0.mcap")}).append("more")
		if !stamp.AwaitChange(t.Context()) {
			t.Error("it saw no change")
		}
	})
}
