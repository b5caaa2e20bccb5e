package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualsPictureIsCurrent(t *testing.T) {
	t.Chdir("../..")
	var out strings.Builder
	root := rootCommand()
	root.SetArgs([]string{"draw", "examples/sensors/tree.xml", "--format", "svg"})
	root.SetOut(&out)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	picture, err := os.ReadFile("docs/sensors.svg")
	if err != nil {
		t.Fatal(err)
	}
	if string(picture) != out.String() {
		t.Errorf("docs/sensors.svg is not what bt draw prints:\n%s", &out)
	}
}
