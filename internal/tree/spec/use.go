package spec

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A Use is one node of a type, with the text that its tree gives its ports.
type Use struct {
	*Spec
	Given func(port string) string // "" for a port that is left out
}

// Text returns the text of the port that has a role, or its default.
func (u Use) Text(role Role) string {
	if port := u.PortFor(role); port != nil {
		return cmp.Or(strings.TrimSpace(u.Given(port.Name)), port.Default)
	}
	return ""
}

// Number returns the value of the port that has a role, if it is a whole literal.
func (u Use) Number(role Role) (n int, known bool) {
	text := u.Text(role)
	if text == "" || text[0] == '{' { // the usual cases, in which Atoi would allocate an error
		return 0, false
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// Flag returns the value of the port that has a role, if it is a boolean literal.
func (u Use) Flag(role Role) (on, known bool) { return value.ParseBool(u.Text(role)) }

func (u Use) isEntry(role Role) bool { return strings.HasPrefix(u.Text(role), "{") }

// Thresholds returns how many of a SideBySide's children must succeed and fail, if both are literals.
func (u Use) Thresholds(children int) (successes, failures int, known bool) {
	count := func(role Role) (int, bool) {
		k, ok := u.Number(role)
		if k < 0 {
			k += children + 1
		}
		return k, ok
	}
	successes, knowsSuccesses := count(Successes)
	failures, knowsFailures := count(Failures)
	return successes, failures, knowsSuccesses && knowsFailures
}

// AloneResults returns what the node may return without ticking a child.
func (u Use) AloneResults() Set {
	alone := u.Alone
	if u.PortFor(Result) != nil {
		var given Status
		if given.UnmarshalText([]byte(u.Text(Result))) != nil || given == Idle {
			return Anything
		}
		alone |= given.Set()
	}
	if wait, known := u.Number(Wait); known && wait <= 0 && u.Draws != DrawsTime {
		alone &^= Runs
	}
	if u.PortFor(Copies) != nil && !u.isEntry(Copies) {
		alone &^= Fails
	}
	if skips, known := u.Flag(SkipsDone); known && skips {
		alone &^= Finishes
	} else if known {
		alone &^= Skips
	}
	return alone
}

// RunsByItself reports whether the node may return RUNNING although no child did.
func (u Use) RunsByItself() bool {
	return u.Flow == Unknown || u.Yields || (u.AloneResults() | u.replace(Anything&^Runs)).Has(Runs)
}
