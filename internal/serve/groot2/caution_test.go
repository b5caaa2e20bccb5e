package groot2

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A disguise stands in front of the rig's publisher, hides the signs of Ticktree, and records the requests.
type disguise struct {
	keepsMark, keepsWords bool

	server *zmtp.Server
	mu     sync.Mutex
	asked  map[byte]bool // with > for any request about a hook after a node
}

func (r *rig) wear(d *disguise) *disguise {
	d.asked = map[byte]bool{}
	publisher := r.publisher
	d.server = zmtp.ServeRep(r.network.Listen("127.0.0.1:1667"), func(m zmtp.Message) zmtp.Message {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.asked[m[0][1]] = true
		if bytes.Contains(m[len(m)-1], []byte(`"position":1`)) {
			d.asked['>'] = true
		}
		reply := publisher.answer(m)
		if !d.keepsMark {
			reply[0] = bytes.ReplaceAll(reply[0], []byte(ownMark), make([]byte, len(ownMark)))
		}
		if !d.keepsWords && m[0][1] == askTree {
			reply[1] = bytes.ReplaceAll(reply[1], []byte(ownWords), []byte("></input_port>"))
		}
		return reply
	})
	r.Cleanup(func() { d.server.Close() })
	return d
}

func (d *disguise) requests() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return string(slices.Sorted(maps.Keys(d.asked)))
}

func TestClientSendsOnlyWhatThePublisherBears(t *testing.T) {
	const everything = ">BDIRSTrt"
	for name, c := range map[string]struct {
		publisher *disguise
		version   Version
		want      string
	}{
		"unknown":                    {&disguise{}, Version{}, "DIRST"},
		"4.8":                        {&disguise{}, Version{4, 8}, "DIRST"},
		"4.9":                        {&disguise{}, Version{4, 9}, "BDIRST"},
		"4.10":                       {&disguise{}, Version{4, 10}, everything},
		"5.0":                        {&disguise{}, Version{5, 0}, everything},
		"Ticktree":                   {&disguise{keepsMark: true}, Version{}, everything},
		"Ticktree, whatever is said": {&disguise{keepsMark: true}, Version{4, 6}, everything},
		"Ticktree with no mark":      {&disguise{keepsWords: true}, Version{}, everything},
	} {
		withRig(t, true, func(r *rig) {
			d := r.wear(c.publisher)
			client, _ := r.watchAs(c.version)
			must(r.T, client.SetHook(live.Hook{UID: 5, Enabled: true, Result: spec.Success}))
			err := client.SetHook(live.Hook{UID: 7, After: true, Enabled: true, Result: spec.Success})
			r.tick()
			time.Sleep(2 * live.Patience) // the hooks are withdrawn,
			client.Heartbeat()
			settle() // and put back
			client.Close()
			expect(r.T, name, d.requests(), c.want)

			w := client.Withheld()
			for request, reason := range map[string]string{"t": w.Transitions, "B": w.Entries, ">": w.AfterHooks} {
				expect(r.T, name+" explains the lack of "+request, reason != "", !strings.Contains(c.want, request))
			}
			expect(r.T, name+" refuses the hook", err != nil, w.AfterHooks != "")
		})
	}
}

func TestClientJudgesEachRunAnew(t *testing.T) {
	withRig(t, true, func(r *rig) {
		c, _ := r.watch()
		must(r.T, c.SetHook(live.Hook{UID: 7, After: true, Enabled: true, Result: spec.Success}))
		must(r.T, r.publisher.Close())
		r.boot(true)
		d := r.wear(new(disguise))
		c.Heartbeat()
		settle()
		expect(r.T, "requests", d.requests(), "DST")
	})
}

func TestClientLeavesTheBlackboardOfATreeThatUnsets(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.serve(bt.MustCompile(bt.Builtin("UnsetBlackboard").With("key", "x")).New())
		d := r.wear(new(disguise))
		c, _ := r.watchAs(Version{4, 10})
		expect(r.T, "requests", d.requests(), "DSTrt")
		expect(r.T, "the reason names the node", strings.Contains(c.Withheld().Entries, "UnsetBlackboard"), true)
	})
}

func TestClientSamplesStatuses(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.wear(new(disguise))
		r.tick()
		c, s := r.watch()
		expect(r.T, "joining late", s.last(), "#1 5S 6R 4R 3R 1R")
		r.tick()
		settle()
		expect(r.T, "no change", len(s.ticks), 1)
		r.in.Set("safe", false)
		r.tick()
		settle()
		expect(r.T, "a halt", fmt.Sprint(s.last(), " ", s.ticks[1].Status), "#2 2F 6halt 4halt 3halt 1F FAILURE")
		r.in.Set("safe", true)
		r.tick()
		settle()
		expect(r.T, "a new start", s.last(), "#3 2S 5S 6R 4R 3R 1R")

		must(r.T, c.SetHook(breakpoint))
		result := r.tick()
		settle()
		expect(r.T, "paused", fmt.Sprint(c.Paused()), "6 true")
		must(r.T, c.Resume(spec.Failure))
		expect(r.T, "resumed", <-result, bt.Failure)

		settle()
		_, late := r.watch()
		expect(r.T, "joining after the end", late.last(), "#1 1F")
	})
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"4.10": "4.10", "4.1": "4.1", "4.6.2": "4.6", "5.0.0": "5.0",
		"4": "not a version", "4.x": "not a version", "4.10 ": "not a version", "99999.1": "not a version",
		"3.8.6": "does not publish", "4.0": "does not publish",
	} {
		v, err := ParseVersion(text)
		if err == nil && v.String() != want || err != nil && !strings.Contains(err.Error(), " "+want+" ") {
			t.Errorf("%q gives %v, %v; want %s", text, v, err, want)
		}
	}
}
