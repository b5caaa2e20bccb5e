package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// holdToWorkflow plays the tutorial's slip as a pull request, through those steps of its workflow that call bt.
func holdToWorkflow(t *testing.T, bt string) {
	for _, program := range []string{"bash", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(readText(t, root+"/examples/tutorial/github-workflow.yml")), &workflow); err != nil {
		t.Fatal(err)
	}
	script := `
		bt() { "$BT" "$@"; }
		commit() { git add . && git -c user.name=test -c user.email=test@example.com commit -qm edit; }
		git init -q . && cp -r "$TUTORIAL/after" trees && commit && git branch base
		cp "$TUTORIAL/refactored/slip.xml" trees/deliver.xml && commit
	`
	for _, step := range workflow.Jobs["trees"].Steps {
		if strings.Contains("\n"+step.Run, "\nbt ") {
			script += step.Run + "\n"
		}
	}
	tutorial, err := filepath.Abs(root + "/examples/tutorial")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "BT="+bt, "TUTORIAL="+tutorial, "BASE=base", "GITHUB_STEP_SUMMARY=summary.md")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "3 passed") {
		t.Fatalf("%v\n%s", err, out)
	}
	if summary := readText(t, filepath.Join(cmd.Dir, "summary.md")); !strings.Contains(summary, "port goal of Drive") {
		t.Errorf("the summary does not tell of the slip:\n%s", summary)
	}
}
