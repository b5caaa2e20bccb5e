package groot2

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/serve/zmtp/pipenet"
)

func get[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// patrol is 1 ReactiveSequence(2 ScriptCondition, 3 SubTree(4 Sequence(5 Script, 6 Drive)), 7 AlwaysSuccess).
// Drive never ends.
func patrol() *bt.Instance {
	in := bt.MustCompile(
		bt.ReactiveSequence(bt.ScriptCondition("safe"), bt.SubTree("Go"), bt.AlwaysSuccess()),
		bt.WithSubtree("Go", bt.Sequence(bt.Script("speed := 0.75"), bt.Action("Drive", drive{}))),
	).New()
	in.Set("safe", true)
	return in
}

type drive struct{}

func (*drive) OnStart(*bt.Context) bt.Status   { return bt.Running }
func (*drive) OnRunning(*bt.Context) bt.Status { return bt.Running }
func (*drive) OnHalted(*bt.Context)            {}

// A rig is a published patrol on a network in memory.
type rig struct {
	*testing.T
	network   pipenet.Network
	in        *bt.Instance
	tap       *live.Tap
	publisher *Publisher
}

func withRig(t *testing.T, control bool, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t}
		r.boot(control)
		test(r)
	})
}

func (r *rig) boot(control bool) {
	p := newPublisher(r.network.Listen("127.0.0.1:1667"), r.network.Listen("127.0.0.1:1668"), control)
	r.Cleanup(func() { p.Close() })
	r.publisher = p
	r.serve(patrol())
}

func (r *rig) serve(in *bt.Instance) {
	r.in, r.tap = in, live.Attach(in, nil)
	r.Cleanup(r.tap.Close)
	r.publisher.Serve(r.tap)
	synctest.Wait()
}

// tick returns when the tick has ended or waits.
func (r *rig) tick() <-chan bt.Status {
	result := make(chan bt.Status, 1)
	go func() { result <- get(r.in.Tick()) }()
	synctest.Wait()
	return result
}

func (r *rig) peer() peer {
	return peer{&link{exchange: get(zmtp.NewReq(get(r.network.Dial(r.Context(), "127.0.0.1:1667")))).Ask}}
}

// notices returns a function that lists the notifications since its last call.
func (r *rig) notices() func() []string {
	sub, heard := get(zmtp.NewSub(get(r.network.Dial(r.Context(), "127.0.0.1:1668")))), make(chan string, 100)
	go func() {
		for m, err := sub.Receive(); err == nil; m, err = sub.Receive() {
			heard <- string(m[0][1:2]) + string(m[1])
		}
	}()
	synctest.Wait()
	return func() (all []string) {
		for len(heard) > 0 {
			all = append(all, <-heard)
		}
		return all
	}
}

func (r *rig) watch() (*Client, *screen) { return r.watchAs(Version{}) }

func (r *rig) watchAs(v Version) (*Client, *screen) {
	s := new(screen)
	c := connect("", &follower{version: v}, s.show, r.network.Dial)
	r.Cleanup(c.Close)
	settle()
	return c, s
}

// settle gives a client the time to reconnect and to poll.
func settle() {
	time.Sleep(retryEvery + 4*pollEvery + time.Millisecond)
	synctest.Wait()
}

type peer struct{ *link }

// say returns the reply's body, or the error.
func (p peer) say(kind byte, body ...string) string {
	var frames [][]byte
	for _, text := range body {
		frames = append(frames, []byte(text))
	}
	reply, err := p.ask(kind, frames...)
	if err != nil {
		return err.Error()
	}
	return string(reply)
}

func (p peer) statuses() (all []string) {
	for s := range slices.Chunk(get(p.ask(askStatus)), statusSize) {
		all = append(all, fmt.Sprintf("%d:%d", binary.LittleEndian.Uint16(s), s[2]))
	}
	return all
}

// A screen keeps what a client reports.
type screen struct {
	mu      sync.Mutex
	headers []record.Header
	ticks   []record.Tick // since the last header
	entries map[string]any
}

func (s *screen) show(u live.Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.Header != nil {
		s.headers, s.ticks, s.entries = append(s.headers, *u.Header), nil, map[string]any{}
		return
	}
	s.ticks = append(s.ticks, *u.Tick)
	maps.Copy(s.entries, u.Tick.Set)
}

// last describes the newest tick.
func (s *screen) last() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ticks) == 0 {
		return "nothing"
	}
	return describe(s.ticks[len(s.ticks)-1])
}

func describe(t record.Tick) string {
	words := []string{fmt.Sprintf("#%d", t.Number)}
	for _, e := range t.Events {
		word := e.Status.String()[:1]
		if e.Kind == record.Halt {
			word = "halt"
		}
		words = append(words, fmt.Sprint(e.UID, word))
	}
	return strings.Join(words, " ")
}
