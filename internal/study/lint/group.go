package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A cause is equal for the findings of one rule that one decision would mend. The zero cause is the finding's message.
type cause struct {
	Range
	what string
}

// A causedError names its cause, since its message differs from place to place.
type causedError struct {
	error
	cause
}

func (e causedError) Unwrap() error { return e.error }

// causedBy says that a finding is one with all others of its rule that name the same place and text. It returns the finding.
func causedBy(pos source.Pos, what string, finding *source.Error) *source.Error {
	finding.Err = causedError{finding.Err, cause{rangeOf(pos), what}}
	return finding
}

// causedByPort is causedBy for what may be a slip in the model of n's type. Each file may hold a copy of that model.
func (n *node) causedByPort(what string, finding *source.Error) *source.Error {
	if n.Impl.Pos.Line() > 0 && !n.Impl.HasCode() && n.Impl.Origin != spec.Nav2 {
		finding = finding.Relate(n.Impl.Pos, "the model of %s", n.Type)
	}
	return causedBy(source.Pos{}, n.Type+" "+what, finding)
}

func causeOf(e *source.Error, severity Severity) cause {
	if caused, ok := errors.AsType[causedError](e.Err); ok {
		return caused.cause
	}
	if id, ok := errors.AsType[outline.MissingTreeError](e.Err); ok {
		return cause{what: id.Error()}
	}
	if severity == Error { // every file that cannot be loaded is named
		return cause{Range{File: rangeOf(e.Pos).File}, e.Err.Error()}
	}
	return cause{}
}

// Group makes one finding of those that have one cause. It stands where the first did, and has that one's
// message and fix. The other places follow its related ones, each with its own message and fix.
func Group(found []Finding) []Finding {
	type key struct {
		cause
		severity Severity
		rule     string
	}
	var groups [][]Finding
	numbers := map[key]int{}
	for _, given := range found {
		for _, f := range given.Each() {
			k := key{cmp.Or(f.cause, cause{what: f.Message}), f.Severity, f.Rule}
			if _, known := numbers[k]; !known {
				numbers[k], groups = len(groups), append(groups, nil)
			}
			groups[numbers[k]] = append(groups[numbers[k]], f)
		}
	}
	var joined []Finding
	for _, each := range groups {
		// A subtree's node can be worded differently for each of its calls.
		each = slices.CompactFunc(each, func(a, b Finding) bool { return a.Range == b.Range })
		first := each[0]
		if len(each) > 1 {
			first.Count, first.each, first.Related = len(each), each, slices.Clone(first.Related)
			for _, f := range each[1:] {
				first.Related = append(first.Related, Related{f.Range, f.Message, true, f.Fix})
			}
		}
		joined = append(joined, first)
	}
	return joined
}

// Ungroup gives one finding for each place. [Group] puts them together again.
func Ungroup(found []Finding) (each []Finding) {
	for _, f := range found {
		each = append(each, f.Each()...)
	}
	return each
}

// Each returns a finding for each of f's places, with that place's own message, related places and fix.
func (f Finding) Each() []Finding {
	if f.each == nil {
		return []Finding{f}
	}
	each := slices.Clone(f.each)
	for i := range each {
		each[i].Severity = f.Severity // the caller may have changed it
	}
	return each
}

// Summary is the message, with the count and the first further places if there are several.
func (f Finding) Summary() string {
	const mostShown = 3
	if len(f.each) == 0 {
		return f.Message
	}
	var places []string
	for _, other := range f.each[1:min(len(f.each), mostShown+1)] {
		if other.File == f.File {
			places = append(places, fmt.Sprint("line ", other.Line))
		} else {
			places = append(places, source.Place(other.File, other.Line, 0).String())
		}
	}
	more := ""
	if left := len(f.each) - 1 - len(places); left > 0 {
		more = fmt.Sprintf(" and %d more", left)
	}
	return fmt.Sprintf("%s (%d places: also %s%s)", f.Message, len(f.each), strings.Join(slices.Compact(places), ", "), more)
}
