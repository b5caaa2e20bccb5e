package project_test

import (
	"testing"

	"github.com/ticktree/ticktree/internal/load/project"
)

func TestTreeFilesAreToldFromOtherXML(t *testing.T) {
	for text, want := range map[string]bool{
		`<root><BehaviorTree/></root>`:                          true,
		`<root><note/><TreeNodesModel/></root>`:                 true,
		`<root><include path="a.xml"/></root>`:                  true,
		`<root BTCPP_format="4"><Sequence/></root>`:             true,
		`<root main_tree_to_execute="A"><Beh`:                   true,
		`<root><BehaviourTree ID="A"/></root>`:                  true,
		"A title\n<root>\n<BehaviorTree ID=\"":                  true,
		`<root>`:                                                true,
		`<root><tabbed_widget><Tab/></tabbed_widget></root>`:    false,
		`<root version="2"><!-- <BehaviorTree/> --><a/></root>`: false,
		`<root><include file="a.xml"/></root>`:                  false,
		`<root><a><include path="a.xml"/></a></root>`:           false,
		`<launch><BehaviorTree/></launch>`:                      false,
		`tree: a.xml`:                                           false,
		``:                                                      false,
	} {
		if got := project.IsTreeText([]byte(text)); got != want {
			t.Errorf("IsTreeText(%q) = %t", text, got)
		}
		if got := project.IsTreeFile(writeFile(t, text, t.TempDir(), "t.xml")); got != want {
			t.Errorf("IsTreeFile of %q = %t", text, got)
		}
	}
}
