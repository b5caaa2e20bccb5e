package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An assumption is a sentence about some names. Without any, it is left out.
type assumption struct {
	text  string
	names []string
}

func (a *assumption) add(name string) { a.names = append(a.names, name) }

const assumedOfCleanups = "No cleanup is cut off, and none is left by Stop or by the end of Run's context; to cover those, put the tree behind a condition in a ReactiveSequence"

// assumptions says what an answer rests on.
func (w *world) assumptions() []string {
	var all []*assumption
	about := func(text string) *assumption {
		all = append(all, &assumption{text: text})
		return all[len(all)-1]
	}
	var (
		facts    = about("Conditions are true or false for a whole tick, the same wherever type, name and ports are")
		declared = about("The " + w.claimants() + " says holds of these types, so all nodes of each are one fact, whatever their names and ports")
		changing = about("Conditions that have state, or a port on an entry that the tree writes, may be true or false on any call")
		free     = about("Other mocks may return SUCCESS, FAILURE or RUNNING on any call")
		takers   = about("An event may be waiting on any call of these")
		goLeaves = about("The program's leaves stand for the world, so their code is not run; they do not panic, and its actions may return all that their kind can")
		writers  = about("These may write their declared outputs on any call or halt, with any value of the type that the model or else the tree expects, and have set them when they succeed")
		guessed  = about("No model says which of their ports are outputs, so these only read entries that the tree depends on")
		waiting  = about("_haltFirst halts a branch for these mocks only when they return RUNNING")
		pinned   = about("Pinned nodes do what the scenario says")
		chancy   = about("These mocks do all that the scenario gives a chance to, however unlikely, and take any time in their ranges")
		drawing  = about("These nodes draw every outcome that has any chance, however small, and may do so for ever")
		gates    = about("The triggers of these gates may be true or false in any tick")
		unknown  = about("Unknown decorators and controls may tick and halt their children as they like, and return any status")
		forReal  = about("The program's decorators and controls are run for real, and depend on no package variable, file or wall clock")
		standIns = about("Stand-ins run in place of unknown types")
		varying  = about("These entries take any of their listed values before each tick")
	)
	declared.names = w.declared
	haltsFirst := w.underHaltFirst()
	for i, n := range w.nodes {
		node, typ := int32(i), w.outline.Nodes[i].Impl
		switch {
		case n.StandIn != "":
			standIns.add(n.Type + " as " + n.StandIn)
		case typ.HasCode() && typ.Origin == spec.Program:
			forReal.add(n.Type)
		case !w.isFree(node):
		case !w.isMock(node):
			unknown.add(n.Type)
		case typ.TakesEvents():
			takers.add(n.Type)
		case w.factOf[i] != none:
			facts.add(n.Type)
		case w.results[i] == spec.Finishes:
			changing.add(n.Type)
		case w.program.types[n.Type] == nil:
			free.add(n.Type)
		}
		switch {
		case scenario.HasChance(w.sim.Results(n.UID)):
			chancy.add(n.Name)
		case w.isPinned(node):
			pinned.add(n.Name)
		case w.rules[i].Draws != spec.NoDraw:
			drawing.add(n.Type)
		case w.rules[i].HasTrigger():
			gates.add(n.Type)
		case len(w.outputs[i]) > 0:
			writers.add(n.Type)
		}
		if w.isFree(node) && w.isMock(node) && w.program.types[n.Type] != nil {
			goLeaves.add(n.Type)
		}
		if w.isMock(node) && haltsFirst[i] && w.results[i].Has(spec.Runs) && w.program.types[n.Type] == nil {
			waiting.add(n.Type)
		}
		if w.isFree(node) && w.mayHideOutputs(node) {
			guessed.add(n.Type)
		}
	}
	for _, choice := range w.scenario.Values {
		varying.add(choice.Key.Text)
	}
	var lines []string
	for _, text := range w.assumes() {
		lines = append(lines, "After every tick, "+strings.TrimSpace(text.Text))
	}
	for _, a := range all {
		if len(a.names) > 0 {
			lines = append(lines, a.text+": "+listed(a.names))
		}
		if a == unknown && len(a.names) > 0 {
			lines = append(lines, w.narrowing(a.names)...)
		}
	}
	lines = append(lines, fmt.Sprintf("A tick comes every %v, a finished root starts again, and nothing else halts the tree or writes entries", w.sim.Period()))
	if w.outline.HasCleanups(0) {
		lines = append(lines, assumedOfCleanups)
	}
	if p := w.property; p != nil && p.Within.Time > 0 {
		lines = append(lines, fmt.Sprintf("Within %v means within %s, the most that fit in that time", p.Within, plural.Count(int(p.Within.InTicks(w.sim.Period())), "tick")))
	}
	if w.sim.DependsOnTarget() {
		lines = append(lines, "Nodes behave as in the newest releases, since no target was given")
	}
	if len(w.scenario.Draws) > 0 {
		lines = append(lines, "The scenario's draws belong to a single run, and are left out")
	}
	if len(w.scenario.At) > 0 {
		lines = append(lines, "The scenario's at belongs to a single run, and is left out")
	}
	return lines
}

// claimants names what the expressions belong to.
func (w *world) claimants() string {
	if len(w.assumes()) > 0 {
		return "property or an assumption"
	}
	return "property"
}

// mayHideOutputs reports whether a port that no model describes is on an entry that matters.
func (w *world) mayHideOutputs(node int32) bool {
	for name, i := range w.engine.Ports(node) {
		if e := &w.entries[i]; w.outline.Nodes[node].Impl.Port(name) == nil && !w.outline.Nodes[node].Impl.OtherPorts && (len(e.reads) > 0 || e.watched) {
			return true
		}
	}
	return false
}

// narrowing says why some types are unknown, and what to do about it.
func (w *world) narrowing(unknown []string) (lines []string) {
	unknown = slices.Compact(slices.Sorted(slices.Values(unknown)))
	for _, id := range unknown {
		if why := w.program.notRun[id]; why != "" {
			lines = append(lines, fmt.Sprintf("The code of %s is not run, since %s", id, why))
		}
	}
	return append(lines, fmt.Sprintf("To narrow that, name a known type that does the same in a scenario, as in stand_in: {%s: Sequence}", unknown[0]))
}

func listed(names []string) string {
	const shown = 8
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
