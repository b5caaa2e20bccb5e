package incident_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/export"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/run/incident"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const period = 100 * time.Millisecond

type fatal interface{ Fatal(...any) }

func must(t fatal, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

type ticks struct {
	header record.Header
	left   []record.Tick
}

func (s *ticks) Header() record.Header { return s.header }
func (s *ticks) Notes() []string       { return nil }

func (s *ticks) Next() (t record.Tick, err error) {
	if len(s.left) == 0 {
		return t, io.EOF
	}
	t, s.left = s.left[0], s.left[1:]
	return t, nil
}

type anyLeaf struct{}

func (*anyLeaf) OnStart(*bt.Context) bt.Status   { return bt.Success }
func (*anyLeaf) OnRunning(*bt.Context) bt.Status { return bt.Success }
func (*anyLeaf) OnHalted(*bt.Context)            {}

// A recording is a run of a random tree in a random world.
type recording struct {
	xml     string
	project *project.Project
	header  record.Header
	ticks   []record.Tick
}

func drawRecording(t *rapid.T, o treegen.Options, jitter time.Duration) *recording {
	o.Types, o.MaxNodes, o.Nav2, o.Subtrees = []bt.Node{bt.Action("Move", anyLeaf{}), bt.Action("Grip", anyLeaf{}), bt.Action("IsSafe", anyLeaf{})}, 14, true, true
	xml, err := treegen.Draw(t, o).XML()
	must(t, err)
	r := &recording{xml: xml}
	r.project, err = project.Load([]string{"t.xml"}, project.Options{Catalog: stock.For(spec.NoTarget), FS: fstest.MapFS{"t.xml": {Data: []byte(xml)}}})
	must(t, err)
	dice := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "world"), 0))
	var s *sim.Simulation
	s, err = sim.New(r.project, &scenario.Scenario{}, sim.Options{Behavior: func(c sim.Call) bt.Status {
		if s.Header().Nodes[c.UID-1].Type != "IsSafe" && dice.IntN(4) > 0 {
			return bt.Running
		}
		return []bt.Status{bt.Success, bt.Success, bt.Failure}[dice.IntN(3)]
	}})
	must(t, err)
	r.header = s.Header()
	in := s.Instance()
	inside.SetTriggers(in, func(int32) bool { return dice.IntN(3) == 0 })
	in.Set(treegen.Counter, 0)
	stops := false
	for i := range 40 {
		for _, key := range treegen.Inputs {
			if i == 0 || dice.IntN(15) == 0 {
				in.Set(key, dice.IntN(2))
			}
		}
		if dice.IntN(30) == 0 && in.Halt() != nil {
			break
		}
		now := time.Duration(i)*period + time.Duration(dice.Int64N(int64(jitter)+1))
		if stops = in.CleansUp() && (stops || r.ticks[i-1].Status != spec.Running && dice.IntN(2) == 0); stops {
			err = inside.TickCleanups(in, now)
		} else {
			_, err = in.TickAt(now)
		}
		if err != nil {
			break
		}
		r.ticks = append(r.ticks, s.Last())
	}
	if len(r.ticks) < 4 {
		t.Skip("it faults at once")
	}
	return r
}

// from returns the ticks from one on, as a flight recorder has them.
func (r *recording) from(first int) []record.Tick {
	kept, entries := slices.Clone(r.ticks[first:]), map[string]any{}
	for _, t := range r.ticks[:first+1] {
		for name, v := range t.Set {
			entries[name] = v
		}
	}
	kept[0].Lost, kept[0].Set = first, entries
	return kept
}

// asLog returns the run as a .btlog that ends with the range, and the range in it. If it is cut, it begins with the range too.
func (r *recording) asLog(t *rapid.T, first, last int, isCut bool) (*btlog.Log, moment.Range) {
	var whole, file bytes.Buffer
	must(t, export.BTLog(&whole, &ticks{r.header, r.ticks[:last+1]}, r.project.Catalog))
	log, err := btlog.Read(&whole, "t.btlog", r.project.Catalog)
	must(t, err)
	must(t, btlog.WriteHead(&file, log.XML, time.Unix(1e9, 0)))
	from := record.Duration(r.ticks[first].Time)
	for c, err := log.NextChange(); err == nil; c, err = log.NextChange() {
		if c.At >= from || !isCut {
			raw, err := btlog.AppendRecord(nil, c)
			must(t, err)
			file.Write(raw)
		}
	}
	log, err = btlog.Read(&file, "t.btlog", r.project.Catalog)
	must(t, err)
	if isCut {
		return log, moment.Range{}
	}
	start, err := moment.Parse(moment.Show(time.Unix(1e9, 0).Add(from)))
	must(t, err)
	return log, moment.Range{From: start}
}

// shown narrows a range to the ticks that a log's reader tells apart. It leaves out a last one that may have been cut short.
func (r *recording) shown(t *rapid.T, first, last int) (from, to int) {
	log, _ := r.asLog(t, 0, last, false)
	from = last + 1
	for tick, err := log.Next(); err == nil && !tick.IsLastHalt(); tick, err = log.Next() {
		if to = int(log.Header().At(tick).Sub(time.Unix(1e9, 0)) / period); to >= first {
			from = min(from, to)
		}
	}
	return from, to
}

// deeds lists the leaves' starts, results and halts. Unless it is to be exact, it leaves out the calls that end at once.
func (r *recording) deeds(ticks []record.Tick, isExact bool) (all []string) {
	for i, t := range ticks {
		for _, e := range t.Events {
			if n := r.header.Nodes[e.UID-1]; n.Spec != nil || e.Kind == record.Guard || e.Kind == record.Running && e.Status == spec.Running {
				continue
			}
			if isExact {
				all = append(all, fmt.Sprint(i, e.UID, e.Kind, e.Status))
			} else if e.Kind != record.Start || e.Status == spec.Running {
				all = append(all, fmt.Sprint(e.UID, e.Kind, e.Status))
			}
		}
	}
	return all
}

// withoutEarlier drops the deeds that the run had just before a range. A log's ticks are inferred, so its first may hold some.
func withoutEarlier(got, want, earlier []string) []string {
	extra := len(got) - len(want)
	if extra > 0 && extra <= len(earlier) && slices.Equal(got[:extra], earlier[len(earlier)-extra:]) {
		return got[extra:]
	}
	return got
}

// repeat makes a scenario, and returns the ticks of its range. They are nil if it owns up to a problem.
func (r *recording) repeat(t *rapid.T, source record.Source, isLog bool, within moment.Range) (*incident.Draft, []record.Tick) {
	excerpt, err := incident.Read(source, isLog, within)
	if err != nil {
		t.Skip(err)
	}
	in, err := incident.Follow(excerpt, r.project)
	if _, departs := errors.AsType[*incident.DepartureError](err); departs {
		t.Logf("%v\n%s", err, r.xml)
		return nil, nil
	}
	must(t, err)
	d, err := in.Scenario(incident.Options{Name: "it", Trees: []string{"t.xml"}, Project: r.project})
	must(t, err)
	if t.Logf("%s\n%s", r.xml, d.Text); d.Problem != "" {
		if in.Departure == "" {
			t.Fatal("the run was followed, but not written down")
		}
		return nil, nil
	}
	sc, err := scenario.Parse("t.yaml", d.Text)
	must(t, err)
	s, err := sim.New(r.project, sc, sim.Options{})
	must(t, err)
	var played []record.Tick
	mismatches, err := s.Run(func(t record.Tick) error { played = append(played, t); return nil })
	if must(t, err); len(mismatches) > 0 {
		t.Fatal(mismatches)
	}
	return d, played[d.Begins-1:]
}

// fitForLogs lists the built-ins that leave nothing to chance, and no cleanup. The others run on no robot, and a log cannot show what they do.
func fitForLogs() (ids []string) {
	for _, t := range stock.Types {
		if t.Draws == spec.NoDraw && t.Flow != spec.CleanUp {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

func TestScenarioRepeatsTheRangeOrSaysThatItDoesNot(t *testing.T) {
	runs := 300
	if testing.Short() {
		runs = 40
	}
	scripts := treegen.Options{Guards: true, PostScripts: true}
	for _, c := range []struct {
		name                   string
		tree                   treegen.Options
		jitter                 time.Duration
		isCut, isLog, isLogCut bool
		least                  int // percent that must be repeated
	}{
		{name: "a range of a trace", tree: scripts, least: 95},
		{name: "a trace that jitters", tree: scripts, jitter: 5 * time.Millisecond, least: 75},
		{name: "a trace that begins mid-run", tree: scripts, isCut: true, least: 75},
		{name: "a log", isLog: true, least: 50},
		{name: "a log that begins mid-run", isLog: true, isLogCut: true, least: 50},
		{name: "a log of a tree with guards", tree: scripts, isLog: true, least: 30},
	} {
		t.Run(c.name, func(t *testing.T) {
			var made, repeated, exact int
			treegen.Check(t, runs, func(t *rapid.T) {
				if c.isLog {
					c.tree.Builtins = fitForLogs()
				}
				r := drawRecording(t, c.tree, c.jitter)
				first := rapid.IntRange(0, len(r.ticks)-3).Draw(t, "first")
				last := len(r.ticks) - 1 - rapid.IntRange(0, len(r.ticks)-3-first).Draw(t, "left")
				var source record.Source = &ticks{r.header, r.ticks}
				within := moment.Range{From: moment.Tick(first + 1), To: moment.Tick(last + 1)}
				if c.isCut {
					source = &ticks{r.header, r.from(first)}
					first++ // the scenario may leave out the tick whose entries it does not know
					within.From = moment.Tick(first + 1)
				} else if c.isLog {
					source, within = r.asLog(t, first, last, c.isLogCut)
					from, to := r.shown(t, first, last)
					if !c.isLogCut {
						first, last = from, to
					} else if to >= first {
						last = to
					}
				}
				d, played := r.repeat(t, source, c.isLog, within)
				if made++; d == nil {
					return
				}
				isExact := d.IsExact && !c.isLog
				if repeated++; isExact {
					exact++
				}
				want, got := r.deeds(r.ticks[first:max(last+1, first)], isExact), r.deeds(played, isExact)
				if c.isLogCut { // such a log does not show what became of the nodes that were RUNNING already
					isNoStart := func(deed string) bool { return !strings.Contains(deed, record.Start) }
					want, got = slices.DeleteFunc(want, isNoStart), slices.DeleteFunc(got, isNoStart)
				}
				if c.isLog {
					got = withoutEarlier(got, want, r.deeds(r.ticks[:first], false))
				}
				if bytes.Contains(d.Text, []byte("the rest of the last tick is made up")) {
					got = got[:min(len(got), len(want))]
				}
				if !slices.Equal(got, want) {
					t.Fatalf("ticks %d to %d had\n%q\nand the scenario has\n%q", first+1, last+1, want, got)
				}
			})
			t.Logf("%d of %d were repeated, %d of them tick for tick; the others said that they were not", repeated, made, exact)
			if 100*repeated < c.least*made {
				t.Errorf("that is under %d%%", c.least)
			}
		})
	}
}
