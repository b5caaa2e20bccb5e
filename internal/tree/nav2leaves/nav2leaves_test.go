package nav2leaves

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// describe gives a leaf's category, or one of its ports, or "" if there is none.
func describe(leaves map[string]*def.Type, name string) string {
	id, portName, isPort := strings.Cut(name, ".")
	leaf := leaves[id]
	if leaf == nil {
		return ""
	}
	if !isPort {
		return string(leaf.Category)
	}
	port := leaf.Port(portName)
	if port == nil {
		return ""
	}
	text := strings.TrimSuffix(string(port.Direction), "put_port") + " " + port.Type
	if port.HasDefault {
		text += fmt.Sprintf(" %q", port.Default)
	}
	return text
}

func TestParse(t *testing.T) {
	const text = `# a comment
Group client
	in server std::string = ""
	out code unsigned int [kilted..]

Action Go with client [humble jazzy..]
	in speed int = 1 [..jazzy]
	in speed double = -0.5 [kilted..lyrical]
Action Stay with client
WaitingCondition IsStill [iron]
	in limit double
`
	for _, c := range []struct {
		target     spec.Target
		name, want string
	}{
		{spec.Humble, "Go", "Action"},
		{spec.Iron, "Go", ""},
		{spec.Rolling, "Go", "Action"},
		{spec.Humble, "client", ""},
		{spec.Humble, "Go.server", `in std::string ""`},
		{spec.Jazzy, "Go.code", ""},
		{spec.Kilted, "Go.code", "out unsigned int"},
		{spec.Jazzy, "Go.speed", `in int "1"`},
		{spec.Lyrical, "Go.speed", `in double "-0.5"`},
		{spec.Rolling, "Go.speed", ""},
		{spec.Iron, "Stay.speed", ""},
		{spec.Jazzy, "Stay.limit", ""},
		{spec.Iron, "IsStill", "Action"},
		{spec.Iron, "IsStill.limit", "in double"},
	} {
		leaves, err := parse(text, c.target)
		if got := describe(leaves, c.name); err != nil || got != c.want {
			t.Errorf("%s in %v is %q, %v; want %q", c.name, c.target, got, err, c.want)
		}
	}
}

func TestParseRefusesMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"\tin a int":             ":1: this is neither",
		"Control A":              ":1: this is neither",
		"Action A\n\tin a":       ":2: this is neither",
		"Action A with b":        ":1: there is no group b",
		"Action A [foxy]":        ":1: foxy is not a release",
		"Action A [btcpp-4]":     ":1: btcpp-4 is not a release",
		"Action A [jazzy..iron]": ":1: jazzy..iron is not a release",
		"Action A\nCondition A":  ":2: A stands twice",
		"Action A\n\tin a int\n\tout a int [jazzy]": ":3: A has port a twice",
	} {
		if _, err := parse(text, spec.Jazzy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestOnlyTargetsWithNav2HaveLeaves(t *testing.T) {
	for target := spec.NoTarget; target <= spec.BTCPP4; target++ {
		leaves := Models(target)
		if (leaves != nil) != target.In(spec.WithNav2) {
			t.Errorf("%q has %d leaves", target, len(leaves))
		}
		for id, leaf := range leaves {
			bare := &def.Type{Spec: spec.Spec{ID: id, Category: leaf.Category, Origin: spec.Nav2, Ports: leaf.Ports, Keeps: leaf.Keeps}}
			if !leaf.Category.IsLeaf() || !reflect.DeepEqual(leaf, bare) {
				t.Errorf("%s in %v is not the plain model of a leaf: %+v", id, target, leaf)
			}
			if Models(target)[id] != leaf {
				t.Fatalf("%v is built twice", target)
			}
		}
	}
}

func TestReleasesDiffer(t *testing.T) {
	const (
		code  = "out uint16_t"
		poses = "in std::vector<geometry_msgs::msg::PoseStamped>"
		goals = "in nav_msgs::msg::Goals"
	)
	for name, want := range map[string][5]string{ // from humble to lyrical
		"GoalUpdated":                          {"Condition", "Condition", "Condition", "Condition", "Condition"},
		"IsPathValid":                          {"Condition", "Condition", "Condition", "Condition", ""},
		"IsStopped":                            {"", "", "", "Action", ""},
		"ComputeRoute":                         {"Action", "", "Action", "Action", "Action"},
		"DockRobot":                            {"", "", "Action", "Action", "Action"},
		"FollowPath.error_code_id":             {"", code, code, code, code},
		"CancelControl.error_code_id":          {},
		"ComputePathThroughPoses.goals":        {poses, poses, poses, goals, goals},
		"Wait.wait_duration":                   {`in int "1"`, `in int "1"`, `in double "1.0"`, `in double "1.0"`, `in double "1.0"`},
		"GoalReached.global_frame":             {`in std::string "map"`, `in std::string "map"`, "in std::string", "", ""},
		"WouldAPlannerRecoveryHelp.error_code": {"", "in uint16_t", "in uint16_t", "in uint16_t", "in uint16_t"},
	} {
		for i, want := range want {
			target := spec.Humble + spec.Target(i)
			if got := describe(Models(target), name); got != want {
				t.Errorf("%s in %v is %q, want %q", name, target, got, want)
			}
		}
	}
}
