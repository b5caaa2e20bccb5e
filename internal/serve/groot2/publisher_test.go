package groot2

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func hook(uid, position, mode int, status string) string {
	return fmt.Sprintf(`{"desired_status":%q,"enabled":true,"mode":%d,"once":false,"position":%d,"uid":%d}`, status, mode, position, uid)
}

func unlock(uid int, status string, remove bool) string {
	return fmt.Sprintf(`{"uid":%d,"position":0,"desired_status":%q,"remove_when_done":%t}`, uid, status, remove)
}

func TestStatusesAndRecording(t *testing.T) {
	withRig(t, false, func(r *rig) {
		p := r.peer()
		transitions := func() (all []string) {
			for data := range slices.Chunk(get(p.ask(askTransitions)), transitionSize) {
				c := readTransition(data)
				all = append(all, fmt.Sprintf("%v/%d:%d", c.At, c.UID, c.Status))
			}
			return all
		}
		expect(r.T, "at first", p.statuses(), "[1:0 2:0 3:0 7:0 4:0 5:0 6:0]")
		r.tick()
		expect(r.T, "running", p.statuses(), "[1:1 2:12 3:1 7:0 4:1 5:2 6:1]")
		expect(r.T, "not recording", transitions(), "[]")
		expect(r.T, "start", p.say(askRecording, "start"), time.Now().UnixMicro())
		time.Sleep(time.Second)
		r.in.Set("safe", false)
		r.tick()
		expect(r.T, "halted", p.statuses(), "[1:13 2:13 3:11 7:0 4:11 5:12 6:11]")
		p.say(askRecording, "stop")
		r.tick()
		expect(r.T, "kept after stop", transitions(), "[1s/2:3 1s/2:0 1s/5:0 1s/6:0 1s/4:0 1s/3:0 1s/1:3 1s/1:0]")
		expect(r.T, "drained", transitions(), "[]")
		p.say(askRecording, "start")
		for range 300 {
			time.Sleep(time.Second)
			r.tick()
		}
		all := transitions()
		expect(r.T, "the newest", fmt.Sprint(len(all), " ", all[len(all)-1]), "1000 5m0s/1:0")
	})
}

func TestLostTicksLeaveNoNodeRunning(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.tick()
		later := record.Tick{Number: 9, Lost: 7, Status: spec.Running} // Drive has ended, and its Sequence has begun again
		for _, uid := range []int{5, 4, 3, 1} {
			later.Events = append(later.Events, record.Event{UID: uid, Kind: record.Running, Status: spec.Running})
		}
		r.publisher.update(r.tap, live.Update{At: time.Now(), Tick: &later})
		expect(r.T, "statuses", r.peer().statuses(), "[1:1 2:12 3:1 7:0 4:1 5:1 6:11]")
	})
}

func TestAPageDoesNotHoldAVanishedClientsBreakpoint(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.peer().say(askInsert, hook(6, 0, 0, "SKIPPED"))
		began, result := time.Now(), r.tick()
		time.Sleep(live.Patience - time.Second)
		r.tap.Heartbeat()
		expect(r.T, "tick", fmt.Sprint(<-result, time.Since(began)), "RUNNING 5s")
	})
}

func TestBlackboards(t *testing.T) {
	withRig(t, false, func(r *rig) {
		p := r.peer()
		r.tick()
		const main, sub = "\x81\xa4safe\x01", "\xa5Go::3\x81\xa5speed\xca\x3f\x40\x00\x00"
		for request, want := range map[string]string{
			"Main":           "\x81\xa4Main" + main,
			"Go::3;nonsense": "\x82" + sub + "\xa4ROOT" + main,
			"ROOT":           "\xc0",
			"":               "\xc0",
		} {
			expect(r.T, request, []byte(p.say(askBoards, request)), []byte(want))
		}
	})
}

func TestValueEncoding(t *testing.T) {
	for want, v := range map[string]any{
		"ccc8": 200, "d0df": -33, "cb3fb999999999999a": 0.1, "cfffffffffffffffff": json.Number("18446744073709551615"),
		"92c3ca3fc00000": []any{true, json.Number("1.5")}, "82a161c0a16201": map[string]any{"b": 1, "a": nil}, "a3efbfbd": "\xff",
	} {
		expect(t, fmt.Sprint(v), fmt.Sprintf("%x", appendValue(nil, v)), want)
	}
}

func TestBadRequests(t *testing.T) {
	withRig(t, true, func(r *rig) {
		p := r.peer()
		for _, c := range [][]string{
			{"Request not recognized", "N"}, {"must be 2 parts", "B"}, {"must be 2 parts", "r", "start", "x"},
			{"JSON object", "I", "{"}, {"valid JSON", "I", "[{"}, {"has no", "I", `{"uid":5,"position":0}`}, {"has no", "R", "null"},
			{"not a status", "I", hook(5, 0, 0, "MAYBE")}, {"0 or 1", "I", hook(5, 2, 0, "IDLE")},
			{"Node ID not found", "R", `{"uid":5,"position":0}`}, {"Node ID not found", "U", unlock(5, "SKIPPED", false)},
			{"not a status", "I", "[" + hook(7, 1, 1, "SUCCESS") + "," + hook(999, 0, 0, "IDLE") + "," + hook(5, 0, 0, "?") + "]"},
		} {
			if got := p.say(c[1][0], c[2:]...); !strings.Contains(got, "refused") || !strings.Contains(got, c[0]) {
				r.Errorf("%q gave %q, want %q", c[1:], got, c[0])
			}
		}
		expect(r.T, "hooks", p.say(askHooks), "["+hook(7, 1, 1, "SUCCESS")+"]")
		expect(r.T, "short header", fmt.Sprintf("%s", get(p.exchange(zmtp.Message{{}}))), "[error wrong request header]")
	})
}

func TestBreakpoint(t *testing.T) {
	withRig(t, true, func(r *rig) {
		p, notices := r.peer(), r.notices()
		p.say(askInsert, hook(6, 0, 0, "SKIPPED"))
		result := r.tick()
		for range 10 {
			time.Sleep(4 * time.Second)
			expect(r.T, "while blocked", p.statuses(), "[1:1 2:2 3:1 7:0 4:1 5:2 6:0]")
		}
		expect(r.T, "board while blocked", get(decodeBoards("Main", get(p.ask(askBoards, []byte("Main;Go::3"))))), "map[Go::3/speed:0.75 safe:1]")
		expect(r.T, "notices", notices(), "[N6]")
		p.say(askUnlock, unlock(6, "whatever", false))
		expect(r.T, "unlocked", <-result, bt.Running)

		began := time.Now()
		expect(r.T, "after silence", fmt.Sprint(<-r.tick(), time.Since(began)), "RUNNING 5s")
		expect(r.T, "still silent", fmt.Sprint(<-r.tick(), time.Since(began), notices()), "RUNNING 5s [N6]")

		p.say(askStatus)
		result = r.tick()
		p.say(askUnlock, unlock(6, "SUCCESS", true))
		expect(r.T, "forced", fmt.Sprint(<-result, " ", p.say(askHooks)), "SUCCESS []")

		p.say(askInsert, hook(6, 1, 0, "FAILURE"))
		result = r.tick()
		p.say(askDisableAll)
		expect(r.T, "disabled", fmt.Sprint(<-result, r.tap.Hooks()[0].Enabled), "RUNNING false")
		time.Sleep(live.Patience)
		expect(r.T, "as the first request finds it", strings.Contains(p.say(askHooks), `"enabled":false`), true)
		expect(r.T, "enabled after silence", p.say(askHooks), "["+hook(6, 1, 0, "FAILURE")+"]")

		result, began = r.tick(), time.Now()
		must(r.T, r.publisher.Close())
		expect(r.T, "closed", fmt.Sprint(<-result, time.Since(began), r.tap.Hooks()), "RUNNING 0s []")
	})
}

func TestReadOnlyClientCannotSteer(t *testing.T) {
	withRig(t, false, func(r *rig) {
		p, notices := r.peer(), r.notices()
		expect(r.T, "a harmless hook", p.say(askInsert, hook(6, 0, 1, "SKIPPED")), "")
		for _, c := range [][2]string{{"I", hook(6, 0, 0, "SKIPPED")}, {"I", hook(6, 1, 1, "FAILURE")}, {"U", unlock(6, "SUCCESS", false)}} {
			if got := p.say(c[0][0], c[1]); !strings.Contains(got, "read-only") {
				r.Errorf("%q gave %q", c, got)
			}
		}
		expect(r.T, "it only notifies", fmt.Sprint(<-r.tick(), notices(), r.tap.Hooks()), "RUNNING [N6] []")

		// The viewer's breakpoint can be neither released nor held.
		must(r.T, r.tap.SetHook(live.Hook{UID: 6, Break: true, Enabled: true}))
		began, result := time.Now(), r.tick()
		time.Sleep(4 * time.Second)
		p.say(askUnlock, unlock(6, "SKIPPED", true))
		p.say(askDisableAll)
		p.say(askRemoveAll)
		expect(r.T, "the viewer's hook", fmt.Sprint(<-result, time.Since(began), len(r.tap.Hooks())), "RUNNING 5s 1")
	})
}

func TestServeAgain(t *testing.T) {
	withRig(t, true, func(r *rig) {
		p := r.peer()
		r.tick()
		p.say(askInsert, hook(6, 0, 1, "FAILURE"))
		r.serve(patrol())
		expect(r.T, "same tree", p.statuses(), "[1:11 2:12 3:11 7:0 4:11 5:12 6:11]")
		expect(r.T, "its hook", <-r.tick(), bt.Failure)
		must(r.T, r.in.Swap(bt.MustCompile(bt.AlwaysSuccess())))
		r.tick()
		expect(r.T, "another tree", p.say(askStatus), errRestarted)
		expect(r.T, "its state", fmt.Sprint(r.peer().statuses(), r.peer().say(askHooks)), "[1:12][]")
	})
}

func TestTreeTooLargeToNumber(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.serve(bt.MustCompile(bt.Sequence(slices.Repeat([]bt.Node{bt.AlwaysSuccess()}, maxNodes)...)).New())
		if got := r.peer().say(askTree); !strings.Contains(got, "65535 nodes") {
			r.Errorf("got %.80q", got)
		}
	})
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"": "127.0.0.1:1667", ":2000": "127.0.0.1:2000", "2000": "127.0.0.1:2000", "robot": "robot:1667", "[::1]:5": "[::1]:5",
		"::1": "[::1]:1667", ":65535": "", "robot:": "", "robot:x": "", "70000": "", "tcp://robot:1667": "",
	} {
		got := ""
		if a, err := parseAddress(text); err == nil {
			got = a.requests()
		}
		expect(t, text, got, want)
	}
}

func TestPublishNeedsBothPorts(t *testing.T) {
	p := get(Publish(":0", false))
	defer p.Close()
	a := get(parseAddress(p.Addr()))
	expect(t, "host", a.host, "127.0.0.1")
	must(t, p.requests.Close())
	if _, err := Publish(p.Addr(), false); err == nil || !strings.Contains(err.Error(), "next port") {
		t.Errorf("got %v", err)
	}
	must(t, get(net.Listen("tcp", p.Addr())).Close()) // it let go of the first
}
