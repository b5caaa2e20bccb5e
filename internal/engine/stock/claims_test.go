package stock_test

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// brokenClaim names something that tools conclude from a Spec, and that a turn shows to be false.
func brokenClaim(u spec.Use, children []spec.Outlook, t turn) string {
	isHalt, outlook := t.gave == spec.Idle, u.Outlook(children)
	startsAtFirst := t.before == spec.Idle && (len(t.calls) == 0 || t.calls[0].position == 0 || !u.RemembersPosition())
	switch {
	case t.gave != spec.Running && !u.Keeps.Kept && !t.isBlank, u.Keeps.Holds == spec.NoMemory && !t.isBlank:
		return "Keeps: it holds memory"
	case t.drew != spec.NoDraw && t.drew != u.Draws:
		return "Draws: it drew a " + string(t.drew)
	case isHalt && len(t.calls) > 0 && (!u.TicksInHalt() || t.calls[0].position != len(children)-1):
		return "TicksInHalt: a halt ticked a child"
	case isHalt:
		return ""
	case !outlook.Ever.Has(t.gave.Set()):
		return "Outlook: it can only return " + outlook.Ever.String()
	case startsAtFirst && !outlook.AtOnce.Has(t.gave.Set()):
		return "Outlook: at once it can only return " + outlook.AtOnce.String()
	case t.gave == spec.Running && len(t.isRunning) == 0 && !u.RunsByItself() && u.Flow != spec.SideBySide:
		return "RunsByItself: it is RUNNING although no child is"
	}
	for i, c := range t.calls {
		if i > 0 && c.position <= t.calls[i-1].position && !u.GoesBack() {
			return "GoesBack: it went back within a tick"
		}
		if i > 0 && t.calls[i-1].gave == spec.Running && !u.PassesRunning() {
			return "PassesRunning: it went on from a RUNNING child"
		}
		if c.before.IsFinished() && !u.LeavesFinished().Has(c.before.Set()) {
			return "LeavesFinished: a child still had its result"
		}
	}
	if len(t.calls) == 0 {
		return brokenAlone(u, t)
	}
	if !followsFlow(u, len(children), t) {
		return "Flow: its children were not ticked as " + string(u.Flow) + " says"
	}
	return ""
}

func brokenAlone(u spec.Use, t turn) string {
	allowed := u.Withholds.Between
	switch {
	case u.Flow == spec.Pausing && t.before != spec.Running && t.gave.Set() == u.GoOn:
		return "" // it has no round to make, as the Outlook says
	case u.Flow == spec.Leaf || u.Flow == spec.Repeating && u.Text(spec.Rounds) != "-1":
		return "" // the Outlook says all
	case t.before == spec.Idle:
		allowed = u.Withholds.AtStart
	case len(t.wasRunning) > 0:
		allowed = u.Withholds.MidRun
	}
	if !allowed || !u.AloneResults().Has(t.gave.Set()) {
		return "Withholds, Alone: it ticked no child"
	}
	return ""
}

func followsFlow(u spec.Use, children int, t turn) bool {
	first, last := t.calls[0], t.calls[len(t.calls)-1]
	resumes := len(t.wasRunning) == 0 || first.position == t.wasRunning[0]
	startsRight := t.before == spec.Running || first.position == 0 || u.RemembersPosition() && t.endedBefore
	each := func(holds func(c, next call) bool) bool {
		for i := range len(t.calls) - 1 {
			if !holds(t.calls[i], t.calls[i+1]) {
				return false
			}
		}
		return true
	}
	goesOnAfter := func(results spec.Set) bool {
		return each(func(c, next call) bool { return results.Has(c.gave.Set()) && next.position == c.position+1 })
	}
	mustYield := func(c call) bool { return u.Yields && c.before != spec.Running && u.GoOn.Has(c.gave.Set()) }
	neverSkipsYield := each(func(c, _ call) bool { return !mustYield(c) })
	stopsRightly := !(u.GoOn | spec.Skips).Has(last.gave.Set()) || last.position == children-1 || mustYield(last)

	switch u.Flow {
	case spec.InOrder:
		isTold := strings.HasPrefix(u.Text(spec.StartAt), "{")
		return (isTold || resumes && startsRight) && goesOnAfter(u.GoOn|spec.Skips) && neverSkipsYield && stopsRightly
	case spec.Reactive:
		return first.position == 0 && goesOnAfter(u.GoOn|spec.Skips) && stopsRightly
	case spec.Overlap:
		passesRightly := each(func(c, _ call) bool {
			laterRan := slices.ContainsFunc(t.wasRunning, func(position int) bool { return position > c.position })
			return c.gave != spec.Running || u.GoOn.Has(spec.Runs) || laterRan || t.before == spec.Running
		})
		haltsNone := t.gave != spec.Running || !slices.ContainsFunc(t.wasRunning, func(position int) bool {
			return position > last.position && !slices.Contains(t.isRunning, position)
		})
		return first.position == 0 && goesOnAfter(u.GoOn|spec.Skips|spec.Runs) && passesRightly && haltsNone && stopsRightly
	case spec.SideBySide:
		ticksAllRunning := !slices.ContainsFunc(t.wasRunning, func(position int) bool {
			return !slices.ContainsFunc(t.calls, func(c call) bool { return c.position == position })
		})
		cutsOneOff := t.gave != spec.Running && (!ticksAllRunning || slices.ContainsFunc(t.calls, func(c call) bool { return c.gave == spec.Running }))
		ticksAll := t.before == spec.Running || len(t.calls) == children
		return (t.gave != spec.Running || ticksAllRunning && ticksAll) && (!u.WaitsForAll || !cutsOneOff) &&
			(u.WaitsForAll || u.PortFor(spec.Successes) != nil)
	case spec.Branch:
		asksFirst := u.Rechecks || len(t.wasRunning) == 0 || t.wasRunning[0] == 0
		return asksFirst == (first.position == 0) && len(t.calls) <= 2 && each(func(c, next call) bool {
			return c.position == 0 && (c.gave == spec.Success && next.position == 1 || c.gave == spec.Failure && next.position == 2)
		})
	case spec.Switch:
		return len(t.calls) == 1 && len(u.NamesFor(spec.Case)) == children-1 && t.gave == last.gave
	case spec.ByName:
		return len(t.calls) == 1 && u.PortFor(spec.Picks) != nil && t.gave == last.gave
	case spec.Ranked:
		tried := map[int]bool{}
		for _, c := range t.calls {
			tried[c.position] = true
		}
		goesOn := func(c, _ call) bool { return (u.GoOn | spec.Skips).Has(c.gave.Set()) }
		return len(tried) == len(t.calls) && each(goesOn) && (!goesOn(last, last) || len(tried) == children) && len(t.isRunning) <= 1
	case spec.Through:
		return each(func(c, _ call) bool { return (u.GoOn | spec.Skips).Has(c.gave.Set()) }) && (t.gave == spec.Running) == (last.gave == spec.Running)
	case spec.Catch:
		return resumes && startsRight && each(func(c, next call) bool {
			return (c.gave == spec.Failure) == (next.position == children-1) && (c.gave == spec.Failure || next.position == c.position+1)
		})
	case spec.CleanUp:
		return resumes && startsRight && each(func(c, next call) bool { return c.position == 0 && next.position == 1 }) &&
			(last.position == 1 || !last.gave.IsFinished())
	case spec.Recover:
		return resumes && startsRight && each(func(c, next call) bool {
			return c.position == 0 && c.gave == spec.Failure && next.position == 1 || c.position == 1 && c.gave == spec.Success && next.position == 0
		})
	case spec.Rotate:
		takesNext := t.before == spec.Running || t.succeededAt < 0 || first.position == (t.succeededAt+1)%children
		return resumes && startsRight && takesNext && each(func(c, next call) bool {
			return (c.gave == spec.Failure || c.gave == spec.Skipped) && next.position == (c.position+1)%children
		})
	case spec.Modes:
		return len(t.calls) == 1 && (t.gave != spec.Success || first.position == 0)
	case spec.Shuffled:
		isNew := func(c, next call) bool {
			return !slices.Contains(t.wasRunning, next.position) && c.position != next.position
		}
		stops := !(u.GoOn | spec.Skips).Has(last.gave.Set())
		return resumes && each(isNew) && each(func(c, _ call) bool { return (u.GoOn | spec.Skips).Has(c.gave.Set()) }) &&
			(stops && t.gave == last.gave || !stops && (u.GoOn|spec.Skips).Has(t.gave.Set()))
	case spec.Pausing:
		return len(t.calls) == 1 && (t.gave == last.gave || t.gave == spec.Running && u.GoOn.Has(last.gave.Set()))
	case spec.Repeating:
		waits := t.gave == spec.Running && last.gave != spec.Running
		return each(func(c, _ call) bool { return u.GoOn.Has(c.gave.Set()) }) && neverSkipsYield && (!waits || mustYield(last))
	}
	given := last.gave.Set()
	return len(t.calls) == 1 && u.Outlook([]spec.Outlook{{Ever: given, AtOnce: given}}).Ever.Has(t.gave.Set())
}
