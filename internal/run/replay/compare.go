package replay

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Difference is a tick in which the edited tree acts differently.
type Difference struct {
	Tick             int
	Time             float64
	When             string   // if not "", it names the moment in place of those two
	Findings         []string // sentences
	Recorded, Edited []string // what each tree did, in order

	isSure bool // nothing that a bag lacks could explain it
}

// place gives the difference its tick, and the time by the wall clock if that is known.
func (d *Difference) place(h record.Header, t record.Tick) {
	if d.Tick, d.Time = t.Number, t.Time; !h.Began.IsZero() {
		d.When = moment.Name(h, t)
	}
}

// An act is a call to, or a halt of, one of the program's leaves.
type act struct {
	recordedUID int
	kind        string
	status      spec.Status // Idle for a halt, and for a result that is not known
	node        *record.Node
}

func (a act) same(b act) bool { return a.recordedUID == b.recordedUID && a.kind == b.kind }

func (a act) String() string {
	switch {
	case a.kind == record.Halt:
		return "halt " + a.node.Name
	case a.status == spec.Idle:
		return fmt.Sprintf("%s %s → ?", verbs[a.kind], a.node.Name)
	}
	return fmt.Sprintf("%s %s → %v", verbs[a.kind], a.node.Name, a.status)
}

var verbs = map[string]string{record.Start: "start", record.Running: "tick", record.Halt: "halt"}

func (a act) phrase() string { return verbs[a.kind] + "s " + a.node.Label() }

// acts ends, for the edited tree, at the first result that had to be made up.
func (x *player) acts() (recorded, edited []act) {
	recorded, edited = make([]act, 0, len(x.tick.Events)), make([]act, 0, len(x.played.Events))
	for _, e := range x.tick.Events {
		if x.fed[e.UID] && e.Kind != record.Guard {
			recorded = append(recorded, act{e.UID, e.Kind, e.Status, x.recorded.Nodes[e.UID]})
		}
	}
	answered := 0 // calls to the leaf that ran out, before it did
	for _, e := range x.played.Events {
		if e.UID == x.unknown && e.Kind != record.Guard && e.Kind != record.Halt {
			if answered++; answered > x.answers[e.UID] {
				if x.sim.IsMock(e.UID) {
					edited = append(edited, act{x.edited.twin[e.UID], e.Kind, spec.Idle, x.edited.Nodes[e.UID]})
				}
				break
			}
		}
		if x.sim.IsMock(e.UID) && e.Kind != record.Guard {
			edited = append(edited, act{x.edited.twin[e.UID], e.Kind, e.Status, x.edited.Nodes[e.UID]})
		}
	}
	return recorded, edited
}

// effects leaves out the leaves that are known to be conditions, since asking one changes nothing.
func (x *player) effects(acts []act) []act {
	return slices.DeleteFunc(slices.Clone(acts), func(a act) bool {
		categories := []string{x.recorded.Nodes[a.recordedUID].Category, x.edited.Nodes[x.recorded.twin[a.recordedUID]].Category}
		return slices.Contains(categories, string(spec.Condition))
	})
}

func (x *player) compare() *Difference {
	recorded, edited := x.acts()
	findings := slices.Concat(x.problems, x.causes)
	if parting := part(x.effects(recorded), x.effects(edited), x.unknown == 0); parting != "" {
		findings = slices.Insert(findings, 0, parting)
	}
	if x.unknown == 0 {
		findings = append(findings, x.faultFindings()...)
		if x.played.Status != x.tick.Status && !x.tick.CleanupsOnly {
			findings = append(findings, fmt.Sprintf("The root returns %v, where it returned %v.", x.played.Status, x.tick.Status))
		}
		findings = append(findings, x.entries.differences()...)
	}
	if len(findings) == 0 {
		return nil
	}
	d := &Difference{Tick: x.tick.Number, Time: x.tick.Time, Findings: findings, Recorded: listActs(recorded), Edited: listActs(edited)}
	if x.tick.CleanupsOnly {
		return d
	}
	d.Recorded = append(d.Recorded, "root → "+x.tick.Status.String())
	if x.unknown == 0 {
		d.Edited = append(d.Edited, "root → "+x.played.Status.String())
	}
	return d
}

// part says where two lists of acts part. The edited one may be whole, or only a beginning.
func part(recorded, edited []act, whole bool) string {
	for len(recorded) > 0 && len(edited) > 0 && recorded[0].same(edited[0]) {
		recorded, edited = recorded[1:], edited[1:]
	}
	switch {
	case len(recorded) > 0 && len(edited) > 0:
		return fmt.Sprintf("The edited tree %s, where the recorded one %s.", edited[0].phrase(), recorded[0].phrase())
	case len(edited) > 0:
		return fmt.Sprintf("The edited tree %s, and the recorded one does not.", edited[0].phrase())
	case len(recorded) > 0 && whole:
		return fmt.Sprintf("The recorded tree %s, and the edited one does not.", recorded[0].phrase())
	}
	return ""
}

func (x *player) faultFindings() []string {
	describe := func(which string, t *tree, f record.Fault) []string {
		if f.UID != 0 {
			f.Message = t.Nodes[f.UID].Label() + ": " + f.Message
		}
		return []string{fmt.Sprintf("Only the %s tree has a fault: %s.", which, f.Message)}
	}
	switch was, now := x.tick.Faults, x.played.Faults; {
	case len(was) == 0 && len(now) > 0 && (!x.entries.guessed || x.tick.Status != spec.Failure):
		return describe("edited", x.edited, now[0])
	case len(was) > 0 && len(now) == 0:
		return describe("recorded", x.recorded, was[0])
	}
	return nil
}

func listActs(acts []act) (lines []string) {
	for _, a := range acts {
		lines = append(lines, a.String())
	}
	return lines
}
