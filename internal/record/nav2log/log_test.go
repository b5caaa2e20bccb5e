package nav2log_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/bagtrees"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/testkit/baggen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const examples = "../../../examples/bags/"

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, folder, name string, data []byte) string {
	tb.Helper()
	must(tb, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	return filepath.Join(folder, name)
}

func withTrees(tb testing.TB, paths ...string) (o nav2log.Options) {
	tb.Helper()
	trees, _, err := bagtrees.Load(paths, spec.NoTarget, "")
	must(tb, err)
	for _, t := range trees {
		o.Trees = append(o.Trees, t.Tree)
	}
	return o
}

// ticksOf reads a log, and holds its ticks to what the tools rely on.
func ticksOf(tb testing.TB, log *nav2log.Log) (ticks []record.Tick) {
	tb.Helper()
	var last record.Tick
	for t, err := log.Next(); !errors.Is(err, io.EOF); t, err = log.Next() {
		isStray := func(e record.Event) bool { return e.UID < 1 || e.UID > len(log.Header().Nodes) }
		if must(tb, err); t.Number != last.Number+t.Lost+1 || t.Time < last.Time || t.Before > len(t.Events) || slices.ContainsFunc(t.Events, isStray) {
			tb.Fatalf("%+v comes after %+v", t, last)
		}
		ticks, last = append(ticks, t), t
	}
	return ticks
}

func TestSamplesGiveWhatTheirLeavesCounted(t *testing.T) {
	for _, name := range []string{"humble", "jazzy"} {
		for _, o := range []nav2log.Options{{}, withTrees(t, examples+"patrol.xml")} {
			log, err := nav2log.Open(examples+name, o)
			must(t, err)
			counts := map[string]int{}
			for _, tick := range ticksOf(t, log) {
				for _, e := range tick.Events {
					counts[log.Header().Nodes[e.UID-1].Name+e.Status.String()]++
				}
			}
			table, err := os.ReadFile(examples + name + ".tsv")
			must(t, err)
			for _, want := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
				leaf, _, _ := strings.Cut(want, "\t")
				if got := fmt.Sprintf("%s\t%d\t%d\t%d", leaf, counts[leaf+"SUCCESS"], counts[leaf+"FAILURE"], counts[leaf+"IDLE"]); got != want {
					t.Errorf("%s with %d trees: got %q, want %q", name, len(o.Trees), got, want)
				}
			}
			if notes := strings.Join(log.Notes(), "\n"); strings.Contains(notes, "ambiguous") || strings.Contains(notes, "lost") {
				t.Errorf("%s: %s", name, notes)
			}
		}
	}
}

func messagesOf(tb testing.TB, name string) (messages []baggen.Message) {
	tb.Helper()
	_, err := rosbag.Read(examples+name, rosbag.Query{Type: baggen.LogType}, func(data []byte) error {
		messages = append(messages, baggen.Message{Topic: "/log", Type: baggen.LogType, Data: slices.Clone(data)})
		return nil
	})
	must(tb, err)
	return messages
}

func TestLostMessagesLoseOnlyTheirOwnResults(t *testing.T) {
	folder, o, random := t.TempDir(), withTrees(t, examples+"patrol.xml"), rand.New(rand.NewPCG(1, 2))
	ends := func(path string, o nav2log.Options) (all []string) {
		log, err := nav2log.Open(path, o)
		must(t, err)
		for _, tick := range ticksOf(t, log) {
			for _, e := range tick.Events {
				if name := log.Header().Nodes[e.UID-1].Name; name[0] < 'a' && e.Status != spec.Running { // the leaves have capitals
					all = append(all, fmt.Sprint(log.Header().At(tick).UnixMilli(), name, e.Status))
				}
			}
		}
		return all
	}
	for _, name := range []string{"humble", "jazzy"} {
		messages := messagesOf(t, name)
		for round := range 30 {
			kept := slices.DeleteFunc(slices.Clone(messages[round*3:]), func(baggen.Message) bool { return random.IntN(100) < round })
			path := write(t, folder, "bag.mcap", baggen.MCAP(kept, baggen.Layout{}))
			got, logged := ends(path, o), ends(path, nav2log.Options{})
			for i := range max(len(got), len(logged)) {
				if i >= min(len(got), len(logged)) || got[i] != logged[i] {
					t.Fatalf("%s, round %d: got %q, but the log has %q", name, round, got[max(i-2, 0):min(i+2, len(got))], logged[max(i-2, 0):min(i+2, len(logged))])
				}
			}
		}
	}
}

func TestStories(t *testing.T) {
	const twins = `<Parallel name="p" success_count="1"><A/><A/></Parallel>`
	const guarded = `<ReactiveFallback name="r"><A/><B/></ReactiveFallback>`
	const inTurn = `<Sequence name="s"><A/><B/></Sequence>`
	for name, c := range map[string]struct{ tree, story, want string }{
		"either twin":            {twins, "p:IR A:IR A:IR\nA:RS A:SI A:RI p:RS", `"A" is ambiguous`},
		"a twin by its UID":      {twins, "p#1:IR A#2:IR A#3:IR\nA#3:RS A#2:RI A#3:SI p#1:RS", "tick 2: running 2 RUNNING, running 3 SUCCESS, halt 2"},
		"another UID":            {twins, "p#1:IR A#1:IR", "uid 1, which in the tree is p"},
		"an unlogged halt":       {guarded, "r#1:IR A#2:IF B#3:IR\nA#2:IR", "tick 2: start 2 RUNNING, halt 3"},
		"an unlogged cancel":     {inTurn, "s#1:IR A#2:IR\ns#1:IR A#2:IR", "goals: halted unknown"},
		"a root that stays":      {inTurn, "s:IR A:IR\nA:RI A:IR\nA:RF A:FI s:RF", "goals: halted FAILURE"},
		"an end with a start":    {inTurn, "s:IR A:IR\nA:RF A:FI s:RF s:FI s:IR A:IR", "goals: FAILURE unknown"},
		"a control's own reset":  {inTurn, "s#1:IR A#2:IR\nA#2:RF A#2:FI s#1:RI s#1:IF", "tick 2: running 2 FAILURE, running 1 FAILURE"},
		"the same, unlogged":     {inTurn, "s#1:IR A#2:IR\nA#2:RF s#1:IF", "tick 2: running 2 FAILURE, running 1 FAILURE"},
		"a late start":           {inTurn, "B:RS A:SI B:SI s:RS", "tick 1: running 3 SUCCESS, running 1 SUCCESS"},
		"a lost message":         {inTurn, "s:IR A:IR\nB:RS A:SI B:SI s:RS", "lost in at least 1 place"},
		"a Fallback's order":     {inTurn, "s:IR A:IF B:IR", "would not come to it after the FAILURE of A"},
		"version 3's type names": {`<SequenceStar><A/></SequenceStar>`, "SequenceStar:IR A:IS A:SI SequenceStar:RS", "goals: SUCCESS"},
	} {
		folder := t.TempDir()
		messages, err := baggen.Story(c.story)
		must(t, err)
		o := withTrees(t, write(t, folder, "tree.xml", []byte(`<root><BehaviorTree ID="Main">`+c.tree+`</BehaviorTree></root>`)))
		log, err := nav2log.Open(write(t, folder, "bag.mcap", baggen.MCAP(messages, baggen.Layout{})), o)
		got := fmt.Sprint(err)
		if err == nil {
			got = tell(t, log)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: want %q in:\n%s", name, c.want, got)
		}
	}
}

func tell(t *testing.T, log *nav2log.Log) string {
	var out strings.Builder
	for _, tick := range ticksOf(t, log) {
		fmt.Fprintf(&out, "\ntick %d:", tick.Number)
		for _, e := range tick.Events {
			fmt.Fprintf(&out, " %s %d %v,", e.Kind, e.UID, e.Status)
		}
	}
	out.WriteString("\ngoals:")
	for _, goal := range log.Goals() {
		out.WriteString(" " + goal.Result)
	}
	return out.String() + "\n" + strings.Join(log.Notes(), "\n")
}

func TestAMessageThatLiesAboutItsLengthIsRefused(t *testing.T) {
	for _, at := range []int{12, 24} { // of the list, and of the first name
		messages := messagesOf(t, "jazzy")[:3]
		copy(messages[1].Data[at:], "\xff\xff\xff\x7f")
		_, err := nav2log.Open(write(t, t.TempDir(), "bag.mcap", baggen.MCAP(messages, baggen.Layout{})), nav2log.Options{})
		if !strings.Contains(fmt.Sprint(err), "message 2 of the topic: it claims a length of 2147483647") {
			t.Errorf("got %v", err)
		}
	}
}

func openAnyhow(t *testing.T, folder string, file []byte, trees nav2log.Options) {
	for _, o := range []nav2log.Options{{}, trees} {
		if log, err := nav2log.Open(write(t, folder, "bag.mcap", file), o); err == nil {
			ticksOf(t, log)
		}
	}
}

func TestMutatedBagsAreReadOrRefused(t *testing.T) {
	folder, o, random := t.TempDir(), withTrees(t, examples+"patrol.xml"), rand.New(rand.NewPCG(3, 4))
	messages := messagesOf(t, "humble")[:20]
	for _, l := range []baggen.Layout{{}, {PerChunk: 5}, {PerChunk: 5, Compression: "zstd"}, {PerChunk: 5, Compression: "lz4"}} {
		whole := baggen.MCAP(messages, l)
		for range 150 {
			file := slices.Clone(whole)
			for range 1 + random.IntN(3) {
				file[random.IntN(len(file))] = byte(random.Uint32())
			}
			openAnyhow(t, folder, file[:len(file)-random.IntN(2)*random.IntN(len(file))], o)
		}
	}
}

func FuzzMessage(f *testing.F) {
	folder, o := f.TempDir(), withTrees(f, examples+"patrol.xml")
	f.Add(messagesOf(f, "humble")[0].Data)
	f.Add(messagesOf(f, "jazzy")[0].Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		m := baggen.Message{Topic: "/log", Type: baggen.LogType, Data: data}
		openAnyhow(t, folder, baggen.MCAP([]baggen.Message{m, m}, baggen.Layout{}), o)
	})
}

// FuzzChanges takes two bytes for each change, so that any order of them is tried.
func FuzzChanges(f *testing.F) {
	folder := f.TempDir()
	o := withTrees(f, examples+"patrol.xml", write(f, folder, "other.xml", []byte(`<root><BehaviorTree><Parallel name="drive"><ClearMap/><ClearMap/></Parallel></BehaviorTree></root>`)))
	names := []string{"patrol", "drive", "plan", "PlanRoute", "ClearMap", "follow", "TrackRoute", "recover", "GoalChanged"}
	f.Add([]byte{0, 1, 2, 1, 3, 17, 3, 6, 1, 17, 4, 1, 4, 17})
	f.Fuzz(func(t *testing.T, data []byte) {
		var story strings.Builder
		for ; len(data) >= 2; data = data[2:] {
			fmt.Fprintf(&story, "%s:%c%c%c", names[int(data[0])%len(names)], "IRSF"[data[1]>>2&3], "IRSF"[data[1]&3], " \n"[data[1]>>4&1])
		}
		messages, err := baggen.Story(story.String())
		must(t, err)
		openAnyhow(t, folder, baggen.MCAP(messages, baggen.Layout{}), o)
	})
}

func TestProgramsThatRecordDoNotLinkTheContainers(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../monitor", "../../../trace").Output()
	must(t, err)
	for _, heavy := range []string{"sqlite", "zstd", "lz4"} {
		if strings.Contains(string(out), heavy) {
			t.Errorf("monitor or trace links %s", heavy)
		}
	}
}
