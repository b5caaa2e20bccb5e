package docs_test

import (
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
)

// eachBlock runs check as a subtest, named by page and line, for every block in a language.
func eachBlock(t *testing.T, language string, check func(*testing.T, block)) {
	t.Helper()
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if b.language == language {
				t.Run(fmt.Sprintf("%s:%d", filepath.Base(p.path), b.line), func(t *testing.T) { check(t, b) })
			}
		}
	}
}

func load(xml, yaml string) (*sim.Simulation, error) {
	if !strings.Contains(xml, "<root") {
		xml = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`
	}
	sc, err := scenario.Parse("scenario.yaml", []byte(yaml))
	if err != nil {
		return nil, err
	}
	p, err := project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.For(sc.Target), FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
	if err != nil {
		return nil, err
	}
	return sim.New(p, sc, sim.Options{})
}

func run(xml, yaml string) error {
	s, err := load(xml, yaml)
	if err != nil {
		return err
	}
	mismatches, err := s.Run(func(record.Tick) error { return nil })
	for _, m := range mismatches {
		err = errors.Join(err, m)
	}
	return err
}

func TestTreesLoad(t *testing.T) {
	eachBlock(t, "xml", func(t *testing.T, b block) {
		if _, err := load(b.text, "{}"); err != nil {
			t.Error(err)
		}
	})
}

func TestScenariosHold(t *testing.T) {
	extends := regexp.MustCompile(`(?m)^extends: .*$`) // a page has no files to extend
	eachBlock(t, "yaml", func(t *testing.T, b block) {
		_, err := scenario.Parse("scenario.yaml", []byte(extends.ReplaceAllString(b.text, "")))
		if b.tree != "" {
			err = run(b.tree, b.text)
		}
		if err != nil {
			t.Error(err)
		}
	})
}

func TestScriptsGiveTheirResults(t *testing.T) {
	eachBlock(t, "script", func(t *testing.T, b block) {
		for line := range strings.Lines(b.text) {
			code, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
			last := strings.LastIndex(code, ";") + 1
			xml := `<Script code="` + html.EscapeString(code[:last]+" result := "+code[last:]) + `"/>`
			_, loadErr := load(xml, "{}")
			err := run(xml, "expect: {end: {blackboard: {result: "+want+"}}}")
			_, faulted := errors.AsType[*sim.Fault](err)
			holds := err == nil
			switch want {
			case "error":
				holds = loadErr != nil
			case "fault":
				holds = faulted
			}
			if !holds {
				t.Errorf("%s does not give %s: %v", code, want, err)
			}
		}
	})
}

// pattern matches the lines of text, and any number of lines in place of each that is gap.
func pattern(text, gap string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == gap {
			b.WriteString(`(?:.*\n)*`)
		} else {
			b.WriteString(regexp.QuoteMeta(line))
		}
	}
	return b.String()
}

var indentation = regexp.MustCompile(`(?m)^\s+`)

func TestGoIsExcerpted(t *testing.T) {
	var sources []string
	for _, path := range filesUnder(t, root, ".go") {
		sources = append(sources, "\n"+indentation.ReplaceAllString(readText(t, path), ""))
	}
	eachBlock(t, "go", func(t *testing.T, b block) {
		excerpt := regexp.MustCompile(`\n` + pattern(indentation.ReplaceAllString(b.text, ""), "// …"))
		if !slices.ContainsFunc(sources, excerpt.MatchString) {
			t.Errorf("no Go file has these lines:\n%s", b.text)
		}
	})
}

var (
	prompt    = regexp.MustCompile(`(?m)^\$ `)
	btCommand = regexp.MustCompile(`^(?:bt|go run \./cmd/bt)(?: |$)(.*)`)
	argument  = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)
)

func TestCommandsPrintWhatIsShown(t *testing.T) {
	bt := filepath.Join(t.TempDir(), "bt.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bt, root+"/cmd/bt").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	eachBlock(t, "console", func(t *testing.T, b block) { holdToConsole(t, bt, root, b) })
	eachBlock(t, "console humble", func(t *testing.T, b block) { holdToConsole(t, bt, humbleFolder(t), b) })
	t.Run("workflow", func(t *testing.T) { holdToWorkflow(t, bt) })
}

// humbleFolder holds what the reader of humble.md has: Nav2's tree, which is not ours to ship, and the page's scenario.
func humbleFolder(t *testing.T) string {
	t.Helper()
	tree := os.Getenv("TICKTREE_HUMBLE_TREE")
	if tree == "" {
		t.Skip("set TICKTREE_HUMBLE_TREE to Humble's navigate_to_pose_w_replanning_and_recovery.xml")
	}
	blocks, folder := readPage(t, "learn/humble.md").blocks, t.TempDir()
	stuck := blocks[slices.IndexFunc(blocks, func(b block) bool { return b.language == "yaml" })]
	for name, text := range map[string]string{"navigate.xml": readText(t, tree), "stuck.yaml": stuck.text} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func holdToConsole(t *testing.T, bt, folder string, b block) {
	t.Helper()
	for _, step := range prompt.Split(b.text, -1) {
		line, want, _ := strings.Cut(step, "\n")
		match := btCommand.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		cmd := exec.CommandContext(t.Context(), bt)
		for _, word := range argument.FindAllStringSubmatch(match[1], -1) {
			cmd.Args = append(cmd.Args, strings.Join(word[1:], ""))
		}
		cmd.Dir, cmd.Env = folder, append(os.Environ(), "COLUMNS=100", "ROS_DISTRO=")
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatal(err)
		}
		shown := regexp.MustCompile(`^` + pattern(strings.TrimRight(want, "\n")+"\n", "…") + `\n*$`)
		if !shown.MatchString(string(out) + "\n") {
			t.Errorf("$ %s\nprints\n%s\nbut the page shows\n%s", line, out, want)
		}
	}
}
