package groot2

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/serve/zmtp/pipenet"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestClientFollowsARunAndARestart(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.tick()
		c, s := r.watch()
		expect(r.T, "joining late", s.last(), "#1 5S 6R 4R 3R 1R")
		expect(r.T, "entries", s.entries, "map[Go::3/speed:0.75 safe:1]")
		r.in.Set("safe", false)
		r.tick()
		settle()
		expect(r.T, "a halt", s.last(), "#2 2F 6halt 4halt 3halt 1F")
		expect(r.T, "what changed", s.ticks[1].Set, "map[safe:0]")
		must(r.T, c.SetHook(live.Hook{UID: 6, Enabled: true, Result: spec.Failure}))

		must(r.T, r.publisher.Close())
		settle()
		expect(r.T, "gone", fmt.Sprint(c.Connected()), "false 127.0.0.1:1667: connection refused")
		expect(r.T, "steering then", c.Resume(spec.Idle), errNotConnected)
		r.boot(true)
		settle()
		expect(r.T, "no hook is carried over", fmt.Sprint(<-r.tick(), c.Hooks()), "RUNNING []")
		settle()
		expect(r.T, "back", fmt.Sprint(c.Connected()), "true <nil>")
		expect(r.T, "the new run", fmt.Sprint(len(s.headers), s.last()), "2#1 2S 5S 6R 4R 3R 1R")
	})
}

func TestClientShowsEntriesThatChangeAlone(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.serve(bt.MustCompile(bt.Sequence(bt.Action("Drive", drive{}))).New())
		_, s := r.watch()
		for _, v := range []any{1, []int{2}, nil} {
			r.in.Set("x", v)
			r.tick()
			settle()
			expect(r.T, "x", s.entries["x"], v)
		}
		expect(r.T, "tick", s.last(), "#3 2R 1R")
	})
}

func TestClientCatchesUp(t *testing.T) {
	withRig(t, false, func(r *rig) {
		_, s := r.watch()
		r.tick()
		settle()
		r.in.Set("safe", false)
		for range 500 {
			r.tick()
		}
		settle()
		if s.ticks[1].Lost == 0 || len(s.ticks) != 1+maxRecorded/5 {
			r.Errorf("after an overflow: %d ticks, the second %+v", len(s.ticks), s.ticks[1])
		}
		r.peer().say(askRecording, "stop")
		r.in.Set("safe", true)
		r.tick()
		settle()
		if last := s.ticks[len(s.ticks)-1]; last.Lost == 0 || !strings.HasSuffix(s.last(), "6R 4R 3R 1R") {
			r.Errorf("after another client stopped the recording: %+v", last)
		}
	})
}

var breakpoint = live.Hook{UID: 6, Break: true, Enabled: true}

func TestClientSteers(t *testing.T) {
	withRig(t, true, func(r *rig) {
		c, _ := r.watch()
		if !errors.Is(c.SetHook(live.Hook{UID: 8}), live.ErrNoNode) || !errors.Is(c.RemoveHook(6, false), live.ErrNoHook) || !errors.Is(c.Resume(spec.Idle), live.ErrNotPaused) {
			r.Error("a senseless command was taken")
		}
		must(r.T, c.SetHook(breakpoint))
		if c.SetHook(live.Hook{UID: 6, After: true}) == nil {
			r.Error("a second hook on the node was taken")
		}
		result := r.tick()
		for range 20 {
			c.Heartbeat()
			settle()
			expect(r.T, "paused", fmt.Sprint(c.Paused()), "6 true")
		}
		must(r.T, c.Resume(spec.Failure))
		expect(r.T, "resumed", <-result, bt.Failure)
		expect(r.T, "paused then", fmt.Sprint(c.Paused()), "0 false")
		expect(r.T, "the result was for once", c.Hooks(), []live.Hook{breakpoint})

		began := time.Now()
		expect(r.T, "nobody at the viewer", fmt.Sprint(<-r.tick(), time.Since(began).Round(time.Second)), "RUNNING 5s")
		settle()
		expect(r.T, "hooks there and here", fmt.Sprint(len(r.tap.Hooks()), len(c.Hooks())), "0 1")
		c.Heartbeat()
		settle()
		expect(r.T, "somebody is back to look", fmt.Sprint(<-r.tick(), len(r.tap.Hooks()), c.Hooks()[0].Lapsed), "RUNNING 0 true")
		must(r.T, c.SetHook(breakpoint))
		result = r.tick()
		expect(r.T, "and has asked for it", fmt.Sprint(c.Paused()), "6 true")
		must(r.T, c.RemoveHook(6, false))
		expect(r.T, "removed", fmt.Sprint(<-result, c.Hooks()), "RUNNING []")

		must(r.T, c.SetHook(breakpoint))
		result, began = r.tick(), time.Now()
		c.Close()
		expect(r.T, "closed", fmt.Sprint(<-result, time.Since(began), r.tap.Hooks()), "RUNNING 0s []")
	})
}

func TestClientDoesNotHoldAVanishedClientsBreakpoint(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.watch()
		r.peer().say(askInsert, hook(6, 0, 0, "SKIPPED"))
		began := time.Now()
		expect(r.T, "tick", fmt.Sprint(<-r.tick(), time.Since(began).Round(time.Second)), "RUNNING 5s")
		time.Sleep(live.Patience)
		expect(r.T, "later ticks that did not wait", len(r.tick()), 1)
	})
}

func TestClientDoesNotHoldAPauseThatBeganBeforeItCame(t *testing.T) {
	for _, inControl := range []bool{false, true} {
		withRig(t, true, func(r *rig) {
			r.peer().say(askInsert, hook(6, 0, 0, "SKIPPED"))
			result := r.tick()
			c, _ := r.watch()
			for range 10 {
				if inControl {
					c.Heartbeat()
				}
				settle()
			}
			expect(r.T, "ticks that ended", len(result), 1)
		})
	}
}

func TestClientSeesAnotherEndAPause(t *testing.T) {
	withRig(t, true, func(r *rig) {
		c, _ := r.watch()
		other, _ := r.watch()
		must(r.T, other.SetHook(live.Hook{UID: 5, Break: true, Enabled: true}))
		c.Heartbeat()
		settle()
		r.tick()
		settle()
		expect(r.T, "paused", fmt.Sprint(c.Paused()), "5 true")
		must(r.T, other.Resume(spec.Idle))
		settle()
		expect(r.T, "with the root still RUNNING", fmt.Sprint(c.Paused()), "0 false")
	})
}

func TestClientDoesNotWakeAVanishedClientsHooks(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.peer().say(askInsert, hook(6, 0, 1, "FAILURE"))
		must(r.T, r.tap.SetHook(live.Hook{UID: 7, Enabled: true, Result: spec.Success})) // the page's, and no sign of life
		expect(r.T, "forced", <-r.tick(), bt.Failure)
		time.Sleep(live.Patience)
		r.watch()
		expect(r.T, "watched", <-r.tick(), bt.Running)
	})
}

func TestClientLeavesThePagesHooksAlone(t *testing.T) {
	withRig(t, true, func(r *rig) {
		time.Sleep(live.Patience)
		must(r.T, r.tap.SetHook(live.Hook{UID: 6, Enabled: true, Result: spec.Failure}))
		c, _ := r.watch()
		r.peer().say(askDisableAll)
		r.peer().say(askRemoveAll)
		expect(r.T, "hooks that a client sees", c.Hooks(), "[]")
		expect(r.T, "while the page is there", <-r.tick(), bt.Failure)
		time.Sleep(live.Patience)
		expect(r.T, "once it has gone", <-r.tick(), bt.Running)
	})
}

func TestClientIsToldOfLimits(t *testing.T) {
	withRig(t, false, func(r *rig) {
		must(r.T, r.publisher.notices.Close())
		c, _ := r.watch()
		for want, h := range map[string]live.Hook{"read-only": {UID: 6, Result: spec.Success}, "1668": breakpoint} {
			if err := c.SetHook(h); err == nil || !strings.Contains(err.Error(), want) {
				r.Errorf("%+v gave %v, want %q", h, err, want)
			}
		}
		expect(r.T, "still watching", fmt.Sprint(c.Connected()), "true <nil>")
	})
}

func TestClientOnlyReadsUnlessAsked(t *testing.T) {
	withRig(t, true, func(r *rig) {
		var asked []byte
		spy := zmtp.ServeRep(r.network.Listen("127.0.0.1:1667"), func(m zmtp.Message) zmtp.Message {
			asked = append(asked, m[0][1])
			return r.publisher.answer(m)
		})
		c, _ := r.watch()
		c.Heartbeat()
		r.tick()
		time.Sleep(2 * live.Patience)
		c.Close()
		must(r.T, spy.Close())
		slices.Sort(asked)
		expect(r.T, "requests", string(slices.Compact(asked)), "BDSTrt")
	})
}

func TestClientOutlastsBadPublishers(t *testing.T) {
	for want, answer := range map[string]func(zmtp.Message) zmtp.Message{
		"timeout":           nil,
		"not of the Groot2": func(m zmtp.Message) zmtp.Message { return m },
		`"\x1b[2J"`:         func(zmtp.Message) zmtp.Message { return zmtp.Message{[]byte("error"), []byte("\x1b[2J")} },
		"program's tree": func(m zmtp.Message) zmtp.Message {
			return zmtp.Message{append(m[0], make([]byte, uuidSize)...), []byte("[]")}
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var network pipenet.Network
			l := network.Listen("127.0.0.1:1667")
			if answer != nil {
				defer zmtp.ServeRep(l, answer).Close()
			} else {
				defer l.Close()
				go func() { _, _ = io.Copy(io.Discard, get(l.Accept())) }()
			}
			c := connect("", &follower{}, func(live.Update) { t.Error("an update") }, network.Dial)
			defer c.Close()
			time.Sleep(zmtp.Timeout + time.Millisecond)
			if ok, err := c.Connected(); ok || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, %v, want %q", ok, err, want)
			}
		})
	}
}

func FuzzBoards(f *testing.F) {
	f.Add([]byte("\x82\xa1M\x81\xa1a\x92\xc3\xca\x7f\xc0\x00\x00\xa4ROOT\x81\xa1b\xc4\x01x"))
	f.Add([]byte("\xdd\xff\xff\xff\xff"))
	f.Add(append([]byte("\x81\xa1M\x81\xa1a"), append(bytes.Repeat([]byte{0x91}, 200), 1)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if entries, err := decodeBoards("M", data); err == nil {
			if _, err := json.Marshal(entries); err != nil {
				t.Errorf("%v cannot be shown: %v", entries, err)
			}
		}
	})
}
