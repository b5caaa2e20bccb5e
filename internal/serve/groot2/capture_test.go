package groot2

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
)

type exchange struct{ request, reply zmtp.Message }

// readCapture returns, by name, what a client and BehaviorTree.CPP said to each other.
func readCapture(t *testing.T) map[string]exchange {
	path := os.Getenv("TICKTREE_GROOT2_CAPTURE")
	if path == "" {
		t.Skip("TICKTREE_GROOT2_CAPTURE does not name a file of captured exchanges")
	}
	frames := func(texts []string) (m zmtp.Message) {
		for _, text := range texts {
			m = append(m, get(hex.DecodeString(text)))
		}
		return m
	}
	capture := map[string]exchange{}
	for line := range bytes.Lines(get(os.ReadFile(path))) {
		var e struct {
			Name           string
			Request, Reply []string
		}
		must(t, json.Unmarshal(line, &e))
		capture[e.Name] = exchange{frames(e.Request), frames(e.Reply)}
	}
	return capture
}

func TestClientReadsCapturedExchanges(t *testing.T) {
	capture := readCapture(t)
	var script []string
	l := &link{exchange: func(request zmtp.Message) (zmtp.Message, error) {
		e := capture[script[0]]
		if request[0][1] != e.request[0][1] {
			t.Fatalf("asked %q where the capture has %s", request, script[0])
		}
		reply := slices.Clone(e.reply)
		if script = script[1:]; len(reply[0]) > headerSize {
			reply[0] = slices.Concat(request[0], reply[0][headerSize:])
		}
		return reply, nil
	}}
	f := follower{version: Version{4, 10}}
	var s screen
	show := func(updates []live.Update, err error) {
		must(t, err)
		for _, u := range updates {
			s.show(u)
		}
	}
	script = []string{
		"full_tree", "recording_start", "status_initial", "blackboard_initial",
		"transitions_first_two_ticks", "blackboard_initial",
		"transitions_drained", "status_cruising", "blackboard_initial",
		"transitions_kept_after_stop", "blackboard_all",
		"transitions_drained", "status_finished", "blackboard_all",
	}
	for show(f.begin(l)); len(script) > 0; {
		if show(f.poll(l, false)); f.doubting {
			t.Errorf("the transitions do not add up to the statuses, with %v to go", script)
		}
	}
	expect(t, "tree", fmt.Sprint(len(f.header.Nodes), f.boards), "22 [Mission front Inspect::15]")
	expect(t, "entries", s.entries,
		"map[Inspect::15/place:stern alarm:1 crates:2 front/place:bow front_value:1.5 label:Zürich <dock> rear_value:3 speed:0.75 visits:2]")
	if len(s.ticks) != 6 {
		t.Fatalf("%d ticks, want the 6 that the program made", len(s.ticks))
	}
	expect(t, "tick 2", describe(s.ticks[1]), "#2 4F 5R 3R 1R")
	expect(t, "tick 3", describe(s.ticks[2]), "#3 4S 5halt 3S 8S 10S 9S 11R 7R 6R 1R")
	expect(t, "the end", s.ticks[5].Status, "SUCCESS")

	script = []string{"hooks_dump_pre_then_post", "error_remove_no_hook"}
	expect(t, "hooks", get(askForHooks(l)), "[{8 false false true false FAILURE false false} {4 true false true true SUCCESS false false}]")
	if _, err := l.ask(askRemove); !isRefusal(err) {
		t.Errorf("an error reply gave %v", err)
	}
	uid, ok := readNotice(capture["breakpoint_reached_pre"].reply)
	expect(t, "notification", fmt.Sprint(uid, ok), "5 true")
}

// What does not depend on the tree or its run, our publisher answers as the capture does.
func TestPublisherAnswersCapturedRequests(t *testing.T) {
	capture := readCapture(t)
	withRig(t, true, func(r *rig) {
		p := r.peer()
		for _, name := range []string{
			"transitions_before_recording", "recording_stop", "recording_unknown_word", "blackboard_unknown_name",
			"blackboard_empty_list", "blackboard_name_ROOT", "hooks_dump_empty", "hook_insert_pre_breakpoint", "hooks_dump_one",
			"unlock_run_normally", "hooks_remove_all", "hook_insert_unknown_uid", "hooks_dump_unknown_uid_ignored",
			"hook_insert_for_heartbeat", "hooks_dump_reenabled", "error_short_header", "error_long_header", "error_empty_header",
			"error_unknown_type", "error_notification_as_request", "error_blackboard_without_body", "error_insert_without_body",
			"error_remove_without_body", "error_unlock_without_body", "error_recording_without_body", "error_three_frames",
			"error_remove_no_hook", "error_unlock_no_hook",
		} {
			got, want := get(p.exchange(capture[name].request)), slices.Clone(capture[name].reply)
			if len(want[0]) > headerSize {
				want[0] = slices.Concat(want[0][:headerSize], r.publisher.uuid[:])
			}
			expect(r.T, name, fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
		}
	})
}
