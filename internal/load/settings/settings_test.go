package settings

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestIgnores(t *testing.T) {
	s, err := Parse("robot/"+FileName, []byte(`ignore: [build/, /install, "old/*.xml", '*.bak.xml', "**/test/**", '.\vendor\bt']`))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"robot/build": true, "robot/src/build/a.xml": true, "robot/builder/a.xml": false,
		"robot/install/a.xml": true, "robot/src/install/a.xml": false,
		"robot/old/a.xml": true, "robot/old/more/a.xml": false, "robot/src/old/a.xml": false,
		"robot/src/a.bak.xml": true, "robot/src/test/deep/a.xml": true, "robot/vendor/bt/a.xml": true,
		"robot": false, "build/a.xml": false,
	} {
		if s.Ignores(path) != want {
			t.Errorf("%s is ignored: %v", path, !want)
		}
	}
}

func TestEntriesMayBeWrittenAsInATree(t *testing.T) {
	s, err := Parse(FileName, []byte("entries:\n- goal\n- {path}\n- '{@pose}'\n"))
	if err != nil || !slices.Equal(s.Entries, []string{"goal", "path", "pose"}) {
		t.Error(s.Entries, err)
	}
}

func TestTheSchemaIsThatOfTheParser(t *testing.T) {
	type field struct {
		Enum                 []string
		AdditionalProperties struct{ Enum []string }
	}
	var schema struct{ Properties map[string]field }
	text, err := os.ReadFile("../schemas/project.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	want := [][]string{slices.Sorted(maps.Keys(reader{}.fields())), spec.TargetNames(), Levels}
	got := [][]string{slices.Sorted(maps.Keys(schema.Properties)), schema.Properties["target"].Enum, schema.Properties["rules"].AdditionalProperties.Enum}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
