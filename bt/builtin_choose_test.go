package bt_test

import (
	"testing"

	"github.com/ticktree/ticktree/bt"
)

var jobs = []bt.CompileOption{
	bt.WithSubtree("Farm", dutyNamed("plough")), bt.WithSubtree("Guard", dutyNamed("watch")), bt.WithEnums(map[string]int64{"Farm": 7}),
}

func chooseJob() bt.Node {
	return bt.ChooseSubTree("job", bt.SubTree("Farm").Named("field"), bt.SubTree("Guard").Named("gate"), dutyNamed("idle"))
}

func TestChooseSubTree(t *testing.T) {
	d := &diary{}
	playBeats(t, bt.MustCompile(chooseJob().With("default", "idle"), jobs...).New(bt.WithAgent(d)), d,
		beat{nil, bt.Running, "start idle"},
		beat{map[string]any{"job": "Guard"}, bt.Running, "halt idle, start gate/watch"},
		beat{map[string]any{"job": "gate"}, bt.Running, ""},
		beat{map[string]any{"job": 7}, bt.Running, "halt gate/watch, start field/plough"},
		beat{map[string]any{"job": "Fish", "idleResult": "FAILURE"}, bt.Failure, "halt field/plough, start idle"},
	)
}

func TestChooseSubTreeWithoutADefault(t *testing.T) {
	for want, job := range map[string]any{`no child is called "Guarf"; did you mean "Guard"`: "Guarf", "it has field, gate, idle": 3, "not set": nil} {
		in := bt.MustCompile(chooseJob(), jobs...).New()
		in.Set("job", job)
		_, err := in.Tick()
		requireMention(t, err, "builtin_choose_test.go:", "ChooseSubTree", want)
	}
}

func TestChooseSubTreeMistakes(t *testing.T) {
	for want, root := range map[string]bt.Node{
		`no child is called "idel"`: chooseJob().With("default", "idel"),
		"cannot come from an entry": chooseJob().With("default", "{other}"),
		"goes in braces":            chooseJob().With("tree", "job"),
		`is called "Farm" too`:      bt.ChooseSubTree("job", bt.SubTree("Farm"), bt.SubTree("Farm")),
	} {
		_, err := bt.Compile(root, jobs...)
		requireMention(t, err, "builtin_choose_test.go:", want)
	}
}

func TestChooseSubTreeSleepsAndGoesOnAfterSaveAndReload(t *testing.T) {
	d := &diary{}
	in := bt.MustCompile(bt.ChooseSubTree("job", dutyNamed("farm"), dutyNamed("guard"))).New(bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"job": "guard"}, bt.Running, "start guard"})
	if wake := in.NextWake(); wake != bt.Forever {
		t.Errorf("it wakes at %v", wake)
	}
	in = restored(t, in, bt.WithAgent(d))
	if _, err := in.Reload(bt.MustCompile(bt.ChooseSubTree("job", dutyNamed("fish"), dutyNamed("farm"), dutyNamed("guard")))); err != nil {
		t.Fatal(err)
	}
	playBeats(t, in, d, beat{nil, bt.Running, ""}, beat{map[string]any{"job": "fish"}, bt.Running, "halt guard, start fish"})
}
