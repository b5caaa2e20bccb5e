package spec

import "slices"

// An Outlook is what a node can return, apart from its guards. Each set errs on the large side,
// so what it lacks cannot happen.
type Outlook struct {
	Ever   Set
	AtOnce Set // on a tick that starts it from IDLE, at its first child
}

// Outlook works out a node's results from its children's.
func (u Use) Outlook(children []Outlook) Outlook {
	if !u.Explains(len(children)) {
		return Outlook{Anything, Anything}
	}
	ever, atOnce := make([]Set, len(children)), make([]Set, len(children))
	for i, child := range children {
		ever[i], atOnce[i] = child.Ever, child.AtOnce
	}
	o := Outlook{u.replace(u.flowResults(ever, false)), u.replace(u.flowResults(atOnce, true))}

	alone, when := u.AloneResults(), u.Withholds
	if u.Keeps.Holds == LastResult && len(children) == 1 {
		alone &^= Finishes &^ ever[0]
	}
	if u.Flow == Leaf {
		return u.afterWaiting(Outlook{alone, alone})
	}
	between := when.Between && u.Flow != Pausing // that has counted its pauses
	o.Ever |= alone.If(when.AtStart || between || when.MidRun && ever[0].Has(Runs))
	o.AtOnce |= alone.If(when.AtStart && !u.hasItems())
	return u.afterWaiting(o)
}

func (u Use) afterWaiting(o Outlook) Outlook {
	if wait, known := u.Number(Wait); known && wait > 0 {
		o.AtOnce = Runs
	}
	return o
}

func (u Use) hasItems() bool { return u.Text(Items) != "" && !u.isEntry(Items) }

// replace applies Results.
func (s *Spec) replace(given Set) (returned Set) {
	for _, status := range given.All() {
		if instead, replaced := s.Results[status]; replaced {
			returned |= instead
		} else {
			returned |= status.Set()
		}
	}
	return returned
}

// flowResults returns what the flow gives in a tick in which it ticks some child.
func (u Use) flowResults(children []Set, starting bool) Set {
	if u.Flow == Leaf {
		return 0
	}
	some, all := Set(0), Anything
	for _, child := range children {
		some, all = some|child, all&child
	}
	first, last := children[0], len(children)-1
	switch u.Flow {
	case InOrder, Reactive, Overlap:
		if u.PortFor(StartAt) != nil || u.GoOn.Has(Runs) { // any child may be the one that decides
			return some&^Skips | u.GoOn&Finishes
		}
		results := inOrder(children, u.GoOn, u.Yields, starting)
		switch {
		case !u.RemembersPosition():
		case starting: // it starts again at a child that stopped it
			results |= some & Finishes &^ u.GoOn
		case last > 0 && results.Has(Skips): // the children that it leaves out count as having gone on
			results |= u.GoOn
		}
		return results
	case SideBySide:
		return u.sideBySide(children, some, all)
	case Branch:
		otherwise := Fails
		if last >= 2 {
			otherwise = children[2]
		}
		return first&^Finishes | children[1].If(first.Has(Succeeds)) | otherwise.If(first.Has(Fails))
	case Switch, ByName:
		return some
	case Ranked:
		return some&(Succeeds|Runs) | (some & Fails).If(!slices.ContainsFunc(children, func(child Set) bool { return !child.Has(Fails | Skips) })) | all&Skips
	case Through:
		return first&^Skips | Succeeds.If(first.Has(Skips))
	case Catch:
		try := inOrder(children[:last], Succeeds, false, starting)
		return try | (children[last] & Runs).If(try.Has(Fails))
	case CleanUp:
		passes := children[1].Has(Succeeds | Skips)
		return first&Skips | (first & Finishes).If(passes) | (children[1] & Fails).If(first.Has(Finishes|Skips)) | Runs
	case Recover:
		if retries, known := u.Number(Retries); !known || retries < 0 {
			first |= Fails
		}
		return first | (children[1] & Runs).If(first.Has(Fails))
	case Rotate:
		return Finishes | some&Runs | all&Skips
	case Modes:
		return Succeeds.If(first.Has(Succeeds|Skips)) | some&Fails | Runs
	case Shuffled:
		return u.shuffled(children, some, all)
	case Pausing:
		return u.rounds(first, true, starting)
	case Repeating:
		return u.rounds(first, u.Yields, starting)
	}
	return first
}

func inOrder(children []Set, goOn Set, yields, starting bool) (results Set) {
	passed := Skips // what it returns if there is no further child
	for i, child := range children {
		if yields && i < len(children)-1 && child.Has(goOn) {
			results |= Runs
			child &^= goOn.If(starting)
		}
		results |= child &^ (goOn | Skips)
		if !child.Has(goOn | Skips) {
			return results
		}
		passed = passed.If(child.Has(Skips)) | child&goOn
	}
	return results | passed
}

func (u Use) sideBySide(children []Set, some, all Set) Set {
	if u.WaitsForAll {
		return Finishes.If(!slices.Contains(children, Runs)) | some&Runs | all&Skips
	}
	need, fatal, known := u.Thresholds(len(children))
	if !known || need <= 0 || fatal <= 0 {
		return Anything
	}
	winners := 0
	for _, child := range children {
		if child.Has(Succeeds | Skips) {
			winners++
		}
	}
	return Succeeds.If(winners >= need) | some&Fails | Runs.If(some.Has(Runs|Skips)) | all&Skips
}

func (u Use) rounds(child Set, waitsBetween, starting bool) Set {
	again := Runs.If(waitsBetween && child.Has(u.GoOn))
	switch limit, known := u.Number(Rounds); {
	case !known || limit < -1:
		return child | u.GoOn | Runs
	case limit == 0:
		return u.GoOn
	case limit == 1:
		return child
	case limit == -1 || starting && waitsBetween:
		return child&^u.GoOn | again
	}
	return child | again
}
