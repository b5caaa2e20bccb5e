package lint

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// robotFindings checks files in a new folder, and keeps what the rules about robots find.
func robotFindings(t *testing.T, files map[string]string, target spec.Target) (found []Finding) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, f := range Check([]string{"."}, Options{Target: target}) {
		if r, _ := ruleNamed(f.Rule); f.Severity == Error || r != nil && r.checkFile != nil {
			found = append(found, f.Each()...)
		}
	}
	return found
}

// Each archive is one check, under the target that its name ends in. A finding is announced on its line,
// as <!-- want RULE: part of its message -->.
func TestWhatARobotRefuses(t *testing.T) {
	archives, _ := filepath.Glob("testdata/robot/*.txtar")
	if len(archives) == 0 {
		t.Fatal("there are no archives")
	}
	announcement := regexp.MustCompile(`<!-- want (\S+): (.*?) -->`)
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			_, targetName, _ := strings.Cut(strings.TrimSuffix(name, ".txtar"), "@")
			target, _ := spec.ParseTarget(targetName)
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			found := robotFindings(t, files, target)
			for file, text := range files {
				for i, line := range strings.Split(text, "\n") {
					for _, want := range announcement.FindAllStringSubmatch(line, -1) {
						at := slices.IndexFunc(found, func(f Finding) bool {
							return filepath.ToSlash(f.File) == file && f.Line == i+1 && f.Rule == want[1] && strings.Contains(f.Message, want[2])
						})
						if at < 0 {
							t.Errorf("%s:%d lacks %s", file, i+1, want[0])
						} else {
							found = slices.Delete(found, at, at+1)
						}
					}
				}
			}
			if len(found) > 0 {
				t.Errorf("unexpected:\n%s", Text(found))
			}
		})
	}
}

func TestARobotsLimitOfDepth(t *testing.T) {
	for target, deepest := range map[spec.Target]int{spec.BTCPP3: 97, spec.BTCPP4: 256} {
		for levels, want := range map[int]int{deepest: 0, deepest + 1: 1, deepest + 9: 1} {
			text := fmt.Sprintf(`<root><BehaviorTree>%s<A/>%s</BehaviorTree></root>`, strings.Repeat("<Inverter>", levels-1), strings.Repeat("</Inverter>", levels-1))
			if found := robotFindings(t, map[string]string{"t.xml": text}, target); len(found) != want {
				t.Errorf("%d levels for %v give\n%s", levels, target, Text(found))
			}
		}
	}
}

func TestARobotCannotReadUTF16(t *testing.T) {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<root><BehaviorTree><A/></BehaviorTree></root>`)
	if got := Text(robotFindings(t, map[string]string{"t.xml": text}, spec.NoTarget)); !strings.Contains(got, "cannot read UTF-16") {
		t.Errorf("got %q", got)
	}
}

func TestEveryTypeThatARobotLacksHasAPortableForm(t *testing.T) {
	for _, typ := range stock.Types {
		if isLacking := typ.Origin == spec.Ticktree || typ.Origin == spec.BTCPP && typ.For(spec.BTCPP4) == nil; isLacking != (typ.Portable != "") {
			t.Errorf("%s has Portable %q", typ.ID, typ.Portable)
		}
	}
}
