package bttest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/bttest"
)

type enemy struct{ Health int }

type strike struct {
	Target bt.In[enemy]  `port:"target"`
	Dealt  bt.InOut[int] `port:"dealt"`
}

func (s *strike) Do(c *bt.Context) bt.Status {
	s.Dealt.Set(c, s.Dealt.Get(c)+s.Target.Get(c).Health)
	return bt.Success
}

const fightTree = `<root BTCPP_format="4">
  <BehaviorTree ID="Fight">
    <ForEach items="{enemies}" item="{enemy}" index="{i}">
      <Strike target="{enemy}" dealt="{dealt}"/>
    </ForEach>
  </BehaviorTree>
</root>
`

const fight = `tree: tree.xml
blackboard: {dealt: 100}
expect:
  end:
    status: SUCCESS
    blackboard: {dealt: 107, enemy: {Health: 4}}
properties:
  - reachable: succeeded(ForEach) && i == 1
`

func TestSetupGivesStructsToTheBlackboard(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"tree.xml": fightTree, "fight.yaml": fight} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	bttest.RunWith(t, dir, func(*testing.T) bttest.Setup {
		return bttest.Setup{
			Types:      []bt.Node{bt.Instant("Strike", strike{})},
			Blackboard: map[string]any{"enemies": []enemy{{3}, {4}}, "dealt": 0},
		}
	})
}
