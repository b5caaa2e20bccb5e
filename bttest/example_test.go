package bttest_test

import (
	"context"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/bttest"
)

var openDoor = bt.AsyncFunc("OpenDoor", func(ctx context.Context, _ *bt.Context) error {
	select {
	case <-time.After(time.Minute):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
})

func testDoor(t *testing.T) {
	bttest.Run(t, "testdata", openDoor)
}

// OpenDoor is real in each scenario of the folder, and the tree's other leaves are mocks.
func Example() {
	// Call the function TestDoor, and "go test" does this.
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "TestDoor", F: testDoor}}, nil, nil)
}
