package viewer

import (
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/live"
)

// sleeper has a Sequence (1) with an AlwaysSuccess (2) and a long Sleep (3).
func sleeper(t *testing.T, token string) (*bt.Instance, client) {
	in := bt.MustCompile(bt.Sequence(bt.AlwaysSuccess(), bt.Builtin("Sleep").With("msec", 3_600_000))).New()
	tap := live.Attach(in, nil)
	t.Cleanup(tap.Close)
	return in, newClient(t, Instance(tap, true, token))
}

func TestAHaltIsShownUntilATickTakesItsPlace(t *testing.T) {
	in, c := sleeper(t, "")
	type moment struct {
		LastHalt bool
		Running  []int
	}
	tick := func() {
		_, err := in.Tick()
		c.must(err)
	}
	tick()
	c.must(in.Halt())
	c.same("the halt", ask[moment](c, "api/tick?n=2", ""), moment{true, []int{}})
	tick()
	tick()
	c.same("the tick", ask[moment](c, "api/tick?n=2", ""), moment{false, []int{1, 3}})
	c.same("ticks", c.now().Last, 3)

	const lanes = `{"from":1,"to":3,"buckets":3,"uids":[1,2,3]}`
	c.same("the lanes of a page that came later", newClient(t, Instance(c.tap, false, "")).text("api/lanes", lanes), c.text("api/lanes", lanes))
}

func TestAForcedResultHoldsAtABreakpointAndLapsesWithItsPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, c := sleeper(t, "")
		tick := func(then ...string) bt.Status {
			result := make(chan bt.Status)
			go func() {
				s, _ := in.Tick()
				_ = in.Halt()
				result <- s
			}()
			synctest.Wait()
			c.do(then...)
			return <-result
		}
		c.do(`{"action":"hook","uid":2,"break":true,"result":"FAILURE"}`)
		c.same("continued", tick(`{"action":"resume"}`), bt.Failure)
		c.same("overruled", tick(`{"action":"resume","result":"SUCCESS"}`), bt.Running)
		time.Sleep(live.Patience)
		s := c.now()
		c.same("marks and lapsed hooks", []int{len(s.Hooks), s.Program.Lapsed}, []int{0, 1})
		c.same("only looked at", tick(), bt.Running)
		c.do(`{"action":"rehook"}`)
		c.same("asked for", tick(`{"action":"resume"}`), bt.Failure)
		time.Sleep(live.Patience)
		c.do(`{"action":"unhook-lapsed"}`)
		c.same("removed", len(c.tap.Hooks()), 0)
	})
}

func TestAnyTokenWorksAsItStandsInAnAddress(t *testing.T) {
	for _, token := range []string{"Zürich 7", " a\n", "a+b/c=", "100%", "%41", "\xff"} {
		_, c := sleeper(t, token)
		for given, want := range map[string]int{url.QueryEscape(token): http.StatusNoContent, token: http.StatusNoContent, "": http.StatusUnauthorized, "%": http.StatusUnauthorized} {
			r := c.request("api/control", `{"action":"rehook"}`)
			r.Header.Set("Authorization", "Bearer "+given)
			c.same(given, c.send(r).Code, want)
		}
	}
}
