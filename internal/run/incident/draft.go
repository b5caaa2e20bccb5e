package incident

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options are what a scenario says beside what happened.
type Options struct {
	Name    string           // of the recording
	Trees   []string         // relative to the scenario; there may be none
	Project *project.Project // loaded from those
	Main    string
}

// A Draft is a scenario that has been run and compared with the recording.
type Draft struct {
	Text    []byte
	Notes   []string // what it assumes or leaves out; its description has them too
	Problem string   // where it does not repeat the range, or ""
	Begins  int      // the tick at which the range does
	IsExact bool     // it has every call of the recording, in the same tick
}

// Scenario writes the incident down.
func (in *Incident) Scenario(o Options) (*Draft, error) {
	r := in.run
	sc, roles := r.base, r.roles()
	sc.Ticks, sc.Checks = len(r.played), r.checks(roles)
	r.script(&sc, roles)
	sc.Draws = r.sim.ScriptOfDraws(r.allDraws())
	d := &Draft{Notes: slices.Concat(in.Notes(), r.noteKeys(roles)), Problem: in.Departure, Begins: r.begins}
	if r.begins > 1 {
		d.Notes = append(d.Notes, fmt.Sprintf("The checks begin at %v, after the lead-in.", r.moment(r.begins)))
	}
	p, main := r.project, recorded.MainID
	if len(o.Trees) > 0 {
		if o.Main == "" && o.Project.Trees[r.Header.Tree] != nil {
			o.Main = r.Header.Tree
		}
		if usual, err := o.Project.Main(""); err != nil || usual.ID != o.Main {
			sc.Main = text(o.Main)
		}
		if mismatch := r.mismatch(o.Project, o.Main); mismatch == "" {
			p, main = o.Project, o.Main
		} else {
			d.Notes = append(d.Notes, "It was tried on the tree that the recording describes, since the one that it names "+mismatch+".")
		}
	}
	for _, tree := range o.Trees {
		sc.Trees = append(sc.Trees, text(tree))
	}
	var written bytes.Buffer
	if err := sc.Write(&written); err != nil {
		return nil, err
	}
	if err := in.try(written.Bytes(), p, main); err != nil {
		d.Problem = strings.TrimSpace(fmt.Sprintf("%s This scenario does not repeat the recording: %v.", d.Problem, err))
	}
	d.IsExact = d.Problem == "" && r.slips == 0
	origin := fmt.Sprintf("What happened in %s from %s to %s.", o.Name, r.When(r.ticks[r.origins[r.begins-1]]), r.When(r.ticks[r.origins[len(r.origins)-1]]))
	sc.Description = strings.TrimSpace(strings.Join(slices.Concat([]string{origin}, d.Notes, []string{d.Problem}), "\n"))
	written.Reset()
	err := sc.Write(&written)
	d.Text = written.Bytes()
	return d, err
}

// mismatch says how a project's tree is not the recorded one, or returns "".
func (r *run) mismatch(p *project.Project, main string) string {
	s, err := sim.New(p, &r.base, sim.Options{Main: main})
	if err != nil {
		return fmt.Sprintf("cannot be run (%v)", source.Split(err)[0])
	}
	named, ran := s.Header().Nodes, r.Header.Nodes
	for i := range min(len(named), len(ran)) {
		a, b := &named[i], &ran[i]
		if a.Parent != b.Parent || a.Type != b.Type || a.Name != b.Name {
			return fmt.Sprintf("has %s in place of %s", a.Label(), b.Path)
		}
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(a.Attrs)), slices.Sorted(maps.Keys(b.Attrs))) {
			if is, isGiven := a.Attrs[name]; is != b.Attrs[name] && (isGiven || !r.IsLog) { // a log adds the defaults
				return fmt.Sprintf("gives %s %s=%q in place of %q", a.Label(), name, is, b.Attrs[name])
			}
		}
	}
	if len(named) != len(ran) {
		return fmt.Sprintf("has %s in place of %d", plural.Count(len(named), "node"), len(ran))
	}
	return ""
}

// try runs a scenario's text, which must do just what the run did.
func (in *Incident) try(written []byte, p *project.Project, main string) error {
	sc, err := scenario.Parse("the new scenario", written)
	if err != nil {
		return err
	}
	s, err := sim.New(p, sc, sim.Options{Main: main})
	if err != nil {
		return err
	}
	mismatches, err := s.Run(func(t record.Tick) error {
		if t.Number > 0 && slices.EqualFunc(t.Events, in.run.played[t.Number-1].Events, isSameStep) {
			return nil
		}
		if _, origin := in.Origin(max(t.Number, 1)); origin != "" {
			return fmt.Errorf("it acts otherwise in its tick %d, which stands for %s", t.Number, origin)
		}
		return errors.New("it acts otherwise in the lead-in")
	})
	if err == nil && len(mismatches) > 0 {
		return fmt.Errorf("%d of its checks fail", len(mismatches))
	}
	return err
}

func isSameStep(a, b record.Event) bool {
	return a.UID == b.UID && a.Kind == b.Kind && a.Status == b.Status
}

// Notes says what had to be assumed or left out, in sentences.
func (in *Incident) Notes() []string {
	r := in.run
	notes := slices.Concat(r.notes, r.noteLeadIn())
	notef := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if r.IsLog {
		notef("A log has no period, so %v is taken. It has no entries either, so the leaves write nothing.", r.pace.period)
	}
	guessed := map[string]bool{}
	for _, set := range r.guesses {
		for _, e := range set {
			guessed[e.Key.Text] = true
		}
	}
	if len(guessed) > 0 {
		notef("The values of %s are guesses with which the tree does what the log has.", listOf(slices.Sorted(maps.Keys(guessed))))
	}
	for _, s := range r.base.StandIns {
		if !slices.ContainsFunc(r.Nodes, func(n *record.Node) bool { return n.Type == s.Type.Text && n.StandIn != "" }) {
			notef("%s is taken to act as a %s.", s.Type.Text, s.As.Text)
		}
	}
	if drift := r.drift(); r.slips > 0 || drift > r.pace.period {
		notef("The leaves start, end and are halted in the recorded order, within %v of their times in a run. A leaf that is asked on every tick may be asked more or less often.", max(drift, r.pace.period))
	}
	if r.isCut {
		notef("The log ends where the tree would go on, so the rest of the last tick is made up, and no check looks at it.")
	}
	if r.hasPauses() {
		notef("The pauses between runs are left out.")
	}
	return append(notes, in.otherHints...)
}

func (r *run) noteLeadIn() (notes []string) {
	madeUp := slices.IndexFunc(r.origins, func(origin int) bool { return origin >= 0 })
	if madeUp > 0 {
		notes = append(notes, fmt.Sprintf("The state at %s is reached by a made-up lead-in of %s, which fits what follows.", r.When(r.ticks[0]), plural.Count(madeUp, "tick")))
	}
	if madeUp == 0 && Resumes(r.ticks[0]) {
		notes = append(notes, "The recording lacks the start of its first run, but a new tree does the same from there on.")
	}
	if copied := r.begins - 1 - madeUp; copied > 0 {
		notes = append(notes, fmt.Sprintf("A lead-in of %s repeats what happened from %s on, which brings the tree into the state that it had.", plural.Count(copied, "tick"), r.When(r.ticks[0])))
	}
	if r.isNew && len(r.ticks) == len(r.history) {
		return notes
	}
	var unknown []string
	for _, n := range r.sim.Header().Nodes {
		keeps := n.Rules().Keeps
		if keeps.Kept || r.wasRunning(n.UID) && keeps.Holds != spec.NoMemory && keeps.Holds != spec.Position {
			unknown = append(unknown, r.Nodes[n.UID].Name)
		}
	}
	if len(unknown) > 0 {
		notes = append(notes, fmt.Sprintf("What %s had counted, timed or kept by then is assumed. It fits the range, but other values may too.", listOf(unknown)))
	}
	return notes
}

// drift returns how far the time since the start of a run is from the recording's, at worst.
func (r *run) drift() (worst time.Duration) {
	start := -1
	for i, origin := range r.origins {
		switch {
		case origin < 0:
		case start < 0 || r.played[i-1].Status != spec.Running:
			start = i
		case origin != r.origins[i-1] || r.played[i].Status != spec.Running:
			worst = max(worst, (record.Duration(r.ticks[origin].Time-r.ticks[r.origins[start]].Time) - r.duration(i-start)).Abs())
		}
	}
	return rounded(worst)
}

func (r *run) hasPauses() bool {
	for i, t := range r.ticks[1:max(r.reached+1, 1)] {
		if r.ticks[i].Status != spec.Running && !t.CleanupsOnly && record.Duration(t.Time-r.ticks[i].Time) > 3*r.pace.period {
			return true
		}
	}
	return false
}

// noteKeys tells where the scenario will say little about an edited tree.
func (r *run) noteKeys(roles []role) (notes []string) {
	var numbered, silent []string
	for _, role := range roles {
		if at := strings.LastIndex(role.key, "::"); at >= 0 && !strings.Contains(role.key, "::*") {
			numbered = append(numbered, role.key)
		}
	}
	for _, n := range r.Nodes[1:] {
		if r.sim.IsMock(n.UID) && all(roles, func(role role) bool { return !slices.Contains(role.uids, n.UID) }) {
			name := n.Name
			if slices.ContainsFunc(r.Nodes, func(other *record.Node) bool { return other.Name == name && len(r.calls[other.UID]) > 0 }) {
				name = n.Path.String()
			}
			silent = append(silent, name)
		}
	}
	if len(silent) > 0 {
		notes = append(notes, fmt.Sprintf("Nothing is known of %s, which did not run. Such a leaf succeeds at once, unless you add it to leaves.", listOf(silent)))
	}
	if len(numbered) > 0 {
		notes = append(notes, fmt.Sprintf("The numbers in %s change if you add or remove a node before them. Give those nodes names.", listOf(numbered)))
	}
	return notes
}

func listOf(names []string) string {
	const most = 8
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return plural.List(names)
}
