package bttest_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/bttest"
)

func TestRealCleanupsRunToTheirEndOrAreCutOffWithTheScenario(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"tree.xml":   `<root BTCPP_format="4"><BehaviorTree><Timeout msec="100"><Finally name="job"><Sequence><Grip/><Carry/></Sequence><Release/></Finally></Timeout></BehaviorTree></root>`,
		"cut.yaml":   "{tree: tree.xml, ticks: 3, leaves: {Carry: RUNNING}, expect: {end: {running: [Release]}}}",
		"ends.yaml":  "{tree: tree.xml, leaves: {Carry: RUNNING}, expect: {end: {status: FAILURE}}, checks: [{sometime: {succeeded: Release}}]}",
		"proof.yaml": "{tree: tree.xml, properties: [{never: 'between(Grip, Release) && !active(job)', assume: '!ticked(Release) || running(Release) || succeeded(Release)'}]}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var ends []string
	bttest.Run(t, dir, bt.AsyncFunc("Release", func(ctx context.Context, _ *bt.Context) error {
		select {
		case <-time.After(time.Second):
			ends = append(ends, "released")
		case <-ctx.Done():
			ends = append(ends, "cut off")
		}
		return nil
	}))
	if want := []string{"cut off", "released"}; !slices.Equal(ends, want) {
		t.Errorf("got %v, want %v", ends, want)
	}
}
