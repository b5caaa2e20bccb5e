package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheDrawingPageShowsRealOutput(t *testing.T) {
	t.Chdir("../..")
	t.Setenv("COLUMNS", "100")
	for command, page := range map[string]string{
		"draw examples/sensors/tree.xml":                "docs/drawing.md",
		"draw examples/sensors/tree.xml --format svg":   "docs/sensors.svg",
		"run --scenario examples/sensors/scenario.yaml": "docs/drawing.md",
	} {
		var out strings.Builder
		root := rootCommand()
		root.SetArgs(strings.Fields(command))
		root.SetOut(&out)
		if err := root.Execute(); err != nil {
			t.Fatalf("bt %s: %v", command, err)
		}
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if out.Len() == 0 || !strings.Contains(string(text), out.String()) {
			t.Errorf("%s does not show the output of bt %s:\n%s", page, command, &out)
		}
	}
}
