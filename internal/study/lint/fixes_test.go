package lint_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/study/lint"
)

// Whatever one slip does to a file's punctuation, safe fixes never turn it into another well-formed file.
func TestSafeFixesGiveTheTreeBackOrLeaveAnError(t *testing.T) {
	const good = `<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <!-- a, b <Old x="1"/> -->
    <Sequence name="go, then stop">
      <Script code="a := 1; b = a > 2 ? 'x' : 'y'" _skipIf='s == "a, b"'/>
      <Drive goal="{goal}" path="/a/b" via="1,2" note="k=v w=z" blank=""/>
      <Inverter><Beep/></Inverter>
    </Sequence>
  </BehaviorTree>
</root>
`
	name, mended := filepath.Join(t.TempDir(), "tree.xml"), 0
	printed := func(text []byte) string {
		doc, err := xmldoc.Read(name, bytes.NewReader(text), 0, new(xmldoc.Budget))
		if err != nil {
			return ""
		}
		return string(doc.Bytes())
	}
	for i := range len(good) {
		if !strings.Contains(`"'<>/=`, good[i:i+1]) {
			continue
		}
		for _, typed := range []string{"", "”", good[i:i+1] + " ", good[i:i+1] + ",", good[i:i+1] + "\u00a0"} {
			slip := []byte(good[:i] + typed + good[i+1:])
			fixed, err := lint.FixAll([]string{name}, lint.Options{Unsaved: map[string][]byte{name: slip}})
			if err != nil {
				t.Fatal(err)
			}
			if len(fixed) == 0 {
				continue
			}
			switch got := printed(fixed[0].New); got {
			case "":
			case printed([]byte(good)):
				mended++
			default:
				t.Errorf("with %q after %q, the fixes give\n%s", typed, good[max(i-20, 0):i], got)
			}
		}
	}
	if mended == 0 {
		t.Error("no slip was mended")
	}
}
