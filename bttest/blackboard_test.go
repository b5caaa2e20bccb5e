package bttest_test

import (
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

func TestSetupGivesStructsToTheBlackboard(t *testing.T) {
	bttest.RunWith(t, "testdata/structs", func(*testing.T) bttest.Setup {
		return bttest.Setup{
			Types:      []bt.Node{bt.Instant("Strike", strike{})},
			Blackboard: map[string]any{"enemies": []enemy{{3}, {4}}, "dealt": 0},
		}
	})
}
