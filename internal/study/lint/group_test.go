package lint

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func mainTree(nodes string) string {
	return `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>` + nodes + "</Sequence></BehaviorTree>" + exampleModel + "</root>"
}

func TestOneCauseIsOneFinding(t *testing.T) {
	found := checkText(t, mainTree(strings.Repeat("\n<Drive sped='1'/>", 6)+"\n<Drive pth='{p}'/>"))
	if len(found) != 2 || found[0].Count != 6 || found[1].Count != 0 {
		t.Fatal(Text(found))
	}
	if want := "(6 places: also line 3, line 4, line 5 and 2 more) [unknown-port]"; !strings.Contains(Text(found), want) {
		t.Errorf("got\n%swant %s", Text(found), want)
	}
	var fixed []int
	for _, r := range found[0].Related {
		if r.SameCause {
			fixed = append(fixed, r.Fix.Edits[0].Line)
		}
	}
	if want := []int{3, 4, 5, 6, 7}; !reflect.DeepEqual(fixed, want) {
		t.Errorf("the other places have fixes for lines %v, want %v", fixed, want)
	}
	if again := Group(append(found[0].Each(), found[1])); !reflect.DeepEqual(again, found) {
		t.Errorf("taken apart and grouped again, they are\n%s", Text(again))
	}
}

func TestAMissingTreeIsOneErrorButEveryBrokenFileIsNamed(t *testing.T) {
	dir, call := t.TempDir(), mainTree(`<SubTree ID="Gone"/>`)
	for name, text := range map[string]string{"a.xml": call, "b.xml": call, "c.xml": mainTree("<Beep, />"), "d.xml": mainTree("<Beep, />")} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if found := Check([]string{dir}, Options{}); len(found) != 3 || !strings.Contains(found[0].Summary(), "b.xml:1)") {
		t.Error(Text(found))
	}
}
