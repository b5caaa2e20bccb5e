package bt_test

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
)

// guarding puts a node in front of a chore, under a parent that resets it on every tick.
func guarding(t *testing.T, guard bt.Node) *story {
	t.Helper()
	return newStory(t, bt.ReactiveSequence(guard, choreNamed("go")))
}

func steadied(id string) bt.Node {
	return bt.Builtin(id).With("msec", 100).Children(bt.ScriptCondition("clear"))
}

func TestHysteresis(t *testing.T) {
	for _, sign := range []int{1, -1} {
		s := guarding(t, bt.Builtin("Hysteresis").With("value", "{v}").With("on", sign*80).With("off", sign*20))
		s.with("v", sign*79).at(0, "FAILURE")
		s.with("v", sign*80).at(0, "start go, RUNNING")
		s.with("v", sign*21).at(0, "RUNNING")
		s.with("v", sign*20).at(0, "halt go, FAILURE")
		s.with("v", sign*79).at(0, "FAILURE")
	}
}

func TestDebounce(t *testing.T) {
	s := guarding(t, steadied("Debounce"))
	s.with("clear", true).at(0, "start go, RUNNING")
	s.with("clear", false).at(10, "RUNNING")
	s.with("clear", true).at(100, "RUNNING")
	s.with("clear", false).at(110, "RUNNING")
	s.at(209, "RUNNING")
	s.at(210, "halt go, FAILURE")
	s.with("clear", true).at(220, "FAILURE")
	s.at(320, "start go, RUNNING")
}

func TestHold(t *testing.T) {
	s := guarding(t, steadied("Hold"))
	s.with("clear", true).at(0, "start go, RUNNING")
	s.with("clear", false).at(99, "RUNNING")
	s.at(100, "halt go, FAILURE")
	s.with("clear", true).at(199, "FAILURE")
	s.at(200, "start go, RUNNING")
	s.at(900, "RUNNING")
	s.with("clear", false).at(901, "halt go, FAILURE")
}

func TestCooldown(t *testing.T) {
	s := newStory(t, bt.ReactiveFallback(bt.Builtin("Cooldown").With("msec", 100).Children(choreNamed("fire")), choreNamed("wait")))
	s.with("fire", bt.Failure).at(0, "start fire, start wait, RUNNING")
	s.with("fire", bt.Success).at(1, "start fire, halt wait, SUCCESS")
	s.at(2, "start wait, RUNNING")
	s.at(100, "RUNNING")
	s.at(101, "start fire, halt wait, SUCCESS")
	if err := s.Reset(); err != nil {
		t.Fatal(err)
	}
	s.at(102, "start fire, SUCCESS")
}

func TestHaltFirst(t *testing.T) {
	root := bt.ReactiveFallback(bt.Sequence(echoOf[string]("look"), bt.ScriptCondition("low"), choreNamed("dock")), choreNamed("patrol"))
	for first, order := range map[bool]string{false: "start dock, halt patrol", true: "halt patrol, start dock"} {
		s := newStory(t, root.With("_haltFirst", first))
		s.with("low", false).at(0, "look, start patrol, RUNNING")
		s.at(0, "look, RUNNING")
		s.with("low", true).at(0, "look, "+order+", RUNNING")
		s.at(0, "RUNNING")
	}
}
