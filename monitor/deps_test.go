package monitor_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLinksNoSimulator(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		if strings.Contains(dep, "ticktree/internal/run/") {
			t.Errorf("a program that uses monitor links %s", dep)
		}
	}
}
