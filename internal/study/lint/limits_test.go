package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATreePastALimitIsNotCheckedInParts(t *testing.T) {
	xml := `<root BTCPP_format="4" main_tree_to_execute="T0">`
	for i := range 70 {
		xml += fmt.Sprintf(`<BehaviorTree ID="T%d"><Sequence><SubTree ID="T%d"/><SubTree ID="T%[2]d"/></Sequence></BehaviorTree>`, i, i+1)
	}
	// Any part that was expanded would show this mistake.
	xml += `<BehaviorTree ID="T70"><Sleep/></BehaviorTree></root>`
	file := filepath.Join(t.TempDir(), "doubling.xml")
	if err := os.WriteFile(file, []byte(xml), 0o666); err != nil {
		t.Fatal(err)
	}
	if found := Check([]string{file}, Options{}); len(found) != 1 || !strings.Contains(fmt.Sprint(found), "1,000,000 nodes") {
		t.Error(found)
	}
}
