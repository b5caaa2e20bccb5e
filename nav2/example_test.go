package nav2_test

import (
	"fmt"
	"log"
	"testing/fstest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/nav2"
)

func ExampleTypes() {
	files := fstest.MapFS{"navigate.xml": {Data: []byte(`
<root BTCPP_format="4">
  <BehaviorTree ID="Navigate">
    <PipelineSequence>
      <RateController hz="1"><ComputePath/></RateController>
      <Sleep msec="5000"/>
    </PipelineSequence>
  </BehaviorTree>
</root>`)}}
	computePath := bt.InstantFunc("ComputePath", func(c *bt.Context) bt.Status {
		fmt.Println("planning at", c.Now())
		return bt.Success
	})
	tree, err := btxml.Loader{FS: files, Types: append(nav2.Types(), computePath)}.Load("navigate.xml")
	if err != nil {
		log.Fatal(err)
	}
	robot := tree.New()
	for now := time.Duration(0); now <= 2*time.Second; now += 100 * time.Millisecond {
		if _, err := robot.TickAt(now); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// planning at 0s
	// planning at 1s
	// planning at 2s
}

func ExampleRecoveryNode() {
	stuck := true
	drive := bt.ConditionFunc("Drive", func(*bt.Context) bool { return !stuck })
	backUp := bt.InstantFunc("BackUp", func(*bt.Context) bt.Status {
		fmt.Println("backing up")
		stuck = false
		return bt.Success
	})
	fmt.Println(bt.MustCompile(nav2.RecoveryNode(1, drive, backUp)).New().Tick())
	// Output:
	// backing up
	// SUCCESS <nil>
}
