package bt_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// reload compares the changes, and leaves the halts in the diary.
func (s *story) reload(root bt.Node, want string, opts ...bt.CompileOption) *story {
	s.t.Helper()
	changes, err := s.Reload(bt.MustCompile(root, opts...))
	if got := fmt.Sprint(changes); err != nil || got != "["+want+"]" {
		s.t.Errorf("got %s, %v; want [%s]", got, err, want)
	}
	return s
}

func TestReloadLeavesAloneWhatIsStillThere(t *testing.T) {
	a, b, c, x := choreNamed("a"), choreNamed("b"), choreNamed("c"), choreNamed("x")
	atB := func(root bt.Node) *story {
		return newStory(t, root).with("a", bt.Success).at(0, "start a, start b, RUNNING")
	}
	atB(bt.Sequence(a, b, c)).reload(bt.Sequence(x, a, b), "c was removed x was added").at(1, "RUNNING")
	atB(bt.Sequence(a, b, c)).reload(bt.Sequence(a, b.With("result", "{other}"), c), "b was edited and halted").at(1, "halt b, start b, RUNNING")
	atB(bt.Sequence(a, b, c)).reload(bt.Sequence(a, b.With("_skipIf", "false"), c), "b was edited").at(1, "RUNNING")
	atB(bt.Sequence(a, b, c)).reload(bt.Sequence(a, c), "b was removed and halted").at(1, "halt b, start c, RUNNING")
	atB(bt.Sequence(a, b)).reload(bt.Sequence(a), "b was removed and halted Sequence::1 was interrupted").at(1, "halt b, start a, SUCCESS")
	atB(bt.Sequence(a, b)).reload(bt.Sequence(a, bt.Inverter(b)), "b was moved and halted Inverter::3 was added").at(1, "halt b, start b, RUNNING")
	atB(bt.Parallel(a, b)).reload(bt.Parallel(b, x, a), "x was added").at(1, "start x, RUNNING")

	each := func(body bt.Node) bt.Node {
		return bt.Builtin("LoopInt").With("queue", "{items}").With("value", "{item}").Children(bt.Sequence(echoOf[int]("{item}"), body).Named("body"))
	}
	newStory(t, each(a)).with("items", []int{1, 2}).at(0, "1, start a, RUNNING").with("items", nil).
		reload(each(bt.AlwaysSuccess()), "a was removed and halted AlwaysSuccess::4 was added").at(1, "halt a, RUNNING").at(2, "2, RUNNING")
}

func TestReloadKeepsCooldownsStructsAndTheEntriesOfSubtrees(t *testing.T) {
	root := func(msec int, last bt.Node) bt.Node {
		return bt.Fallback(bt.Builtin("Cooldown").With("msec", msec).Children(bt.Instant("Tally", tally{})), bt.SubTree("Count"), last)
	}
	count := bt.WithSubtree("Count", bt.ForceFailure(bt.Sequence(bt.Builtin("RunOnce").Children(bt.Script("n := 0")), bt.Script("n += 1"), echoOf[int]("{n}"))))
	newStory(t, root(100, bt.AlwaysFailure()), count).at(0, "run 1, SUCCESS").at(10, "1, FAILURE").
		reload(root(5, bt.AlwaysSuccess()), "Cooldown::2 was edited AlwaysFailure::11 was removed AlwaysSuccess::11 was added", count).
		at(99, "2, SUCCESS").at(100, "run 2, SUCCESS")
}

type lookup struct {
	Found bt.Out[int] `port:"found"`
}

func (l *lookup) Run(ctx context.Context, c *bt.Context) error {
	time.Sleep(time.Second)
	l.Found.Set(c, 7)
	return ctx.Err()
}

func TestAnAsyncNodeGoesOnThroughAReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		find := bt.Async("Lookup", lookup{}).With("found", "{found}")
		s := newStory(t, bt.Sequence(find, echoOf[int]("{found}"))).at(0, "RUNNING")
		s.reload(bt.Sequence(bt.Script("early := 1"), find, echoOf[int]("{found}")), "Script::2 was added")
		time.Sleep(2 * time.Second)
		s.at(2000, "7, SUCCESS")
	})
}

func TestAFailedReloadOrMigrationKeepsTheTree(t *testing.T) {
	s := newStory(t, bt.Sequence(choreNamed("a").With("_onHalted", "missing += 1"))).at(0, "start a, RUNNING")
	tree := s.Tree()
	_, err := s.Migrate([]byte("ticktree and more"))
	wantMention(t, err, "cannot migrate", "damaged")
	_, err = s.Reload(nil)
	wantMention(t, err, "compiled Tree")
	s.at(1, "RUNNING")
	_, err = s.Reload(bt.MustCompile(bt.Sequence(choreNamed("b").With("result", "SUCCESS"))))
	if wantMention(t, err, "missing"); s.Tree() != tree {
		t.Error("the tree was replaced")
	}
}

// A ledger gives each start of a ticket a number, which is open until that start ends.
type ledger struct {
	dice *rand.Rand
	last int
	open map[int]bool
	log  []string
}

type ticket struct {
	Speed  bt.In[int] `port:"speed" default:"1"`
	number int
}

func (k *ticket) OnStart(c *bt.Context) bt.Status {
	l := c.Agent().(*ledger)
	l.last++
	k.number, l.open[l.last] = l.last, true
	return k.OnRunning(c)
}

func (k *ticket) OnRunning(c *bt.Context) bt.Status {
	l := c.Agent().(*ledger)
	s := []bt.Status{bt.Running, bt.Running, bt.Running, bt.Success, bt.Failure}[l.dice.IntN(5)]
	l.note(k.number, c.Path(), s)
	return s
}

func (k *ticket) OnHalted(c *bt.Context) { c.Agent().(*ledger).note(k.number, "", bt.Idle) }

func (l *ledger) note(number int, path string, s bt.Status) {
	if l.log = append(l.log, fmt.Sprint(number, " ", path, " ", s)); !l.open[number] {
		l.log = append(l.log, "NOT OPEN")
	}
	if s != bt.Running {
		delete(l.open, number)
	}
}

func (l *ledger) play(in *bt.Instance, from, to int) {
	for tick := from; tick < to; tick++ {
		for _, key := range treegen.Inputs {
			in.Set(key, l.dice.IntN(2))
		}
		s, err := in.TickAt(time.Duration(tick) * 10 * time.Millisecond)
		l.log = append(l.log, fmt.Sprint(s, err != nil))
	}
}

var ticketType = bt.Action("Ticket", ticket{})

// edited returns a copy of a tree in which one node in so many has been changed.
func edited(n *def.Node, dice *rand.Rand, oneIn int) *def.Node {
	copied, fresh := *n, inside.Def(ticketType)
	copied.Children = nil
	for _, child := range n.Children {
		copied.Children = append(copied.Children, edited(child, dice, oneIn))
	}
	if oneIn == 0 || dice.IntN(oneIn) > 0 {
		return &copied
	}
	switch at := dice.IntN(len(n.Children) + 1); {
	case dice.IntN(4) == 0:
		return inside.Def(bt.ForceSuccess(inside.Node(&copied)))
	case n.Type == fresh.Type:
		return inside.Def(inside.Node(&copied).With("speed", 2))
	case len(n.Children) < 2:
		return fresh
	case at < len(n.Children) && dice.IntN(2) == 0:
		copied.Children = slices.Delete(copied.Children, at, at+1)
	case dice.IntN(2) == 0:
		slices.Reverse(copied.Children)
	default:
		copied.Children = slices.Insert(copied.Children, at, fresh)
	}
	return &copied
}

func TestReloadAndMigrateOverRandomEdits(t *testing.T) {
	wentOn, halted := 0, 0
	treegen.Check(t, 1000, func(t *rapid.T) {
		drawn := treegen.Draw(t, treegen.Options{Types: []bt.Node{ticketType}, Guards: true, Subtrees: true, Nav2: true, Target: treegen.Target(t)})
		seed, oneIn := rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]int{0, 4, 8}).Draw(t, "one in")
		before, err := drawn.Compile()
		if err != nil {
			t.Fatal(err)
		}
		drawn.Root = inside.Node(edited(inside.Def(drawn.Root), rand.New(rand.NewPCG(seed, 1)), oneIn))
		after, err := drawn.Compile()
		if err != nil {
			return // the edit has left a node with too few children, or too many
		}
		begin := func() (*bt.Instance, *ledger) {
			l := &ledger{dice: rand.New(rand.NewPCG(seed, 2)), open: map[int]bool{}}
			in := before.New(bt.WithAgent(l), bt.WithSeed(seed))
			in.Set(treegen.Counter, 0)
			l.play(in, 0, 4)
			l.log = nil
			return in, l
		}

		in, l := begin()
		wasOpen := len(l.open)
		changes, err := in.Reload(after)
		if err != nil && strings.Contains(err.Error(), "still owes its cleanup") && in.Tree() == before && len(l.log) == 0 {
			return
		}
		halts := len(l.log)
		wentOn, halted = wentOn+len(l.open), halted+wasOpen-len(l.open)
		l.play(in, 4, 12)
		if err := errors.Join(err, faultsIn(in.Reset())); err != nil || len(l.open) > 0 || slices.Contains(l.log, "NOT OPEN") {
			t.Fatalf("a start did not end exactly once: %v, %v, %q", err, slices.Collect(maps.Keys(l.open)), l.log)
		}
		if oneIn == 0 {
			unbroken, want := begin()
			want.play(unbroken, 4, 12)
			if err := faultsIn(unbroken.Reset()); err != nil || !slices.Equal(want.log, l.log) || len(changes) > 0 {
				t.Fatalf("the same tree gave %v\n%s", changes, cmp.Diff(want.log, l.log))
			}
		}

		saved, m := begin()
		data, err := saved.Save()
		if err != nil {
			t.Fatal(err)
		}
		migrated := after.New(bt.WithAgent(m))
		if got, err := migrated.Migrate(data); err != nil || fmt.Sprint(got) != fmt.Sprint(changes) {
			t.Fatalf("Migrate gave %v, %v; Reload gave %v", got, err, changes)
		}
		if slices.ContainsFunc(slices.Concat(l.log[:halts], m.log), func(line string) bool { return !strings.HasSuffix(line, "IDLE") }) {
			return // a TryCatch has cleaned up in its halt, and its cleanup may have been edited
		}
		m.log = nil
		m.play(migrated, 4, 12)
		if err := faultsIn(migrated.Reset()); err != nil || !slices.Equal(l.log[halts:], m.log) {
			t.Fatalf("after %v (-reloaded +migrated):\n%s", changes, cmp.Diff(l.log[halts:], m.log))
		}
	})
	if wentOn < 30 || halted < 8 {
		t.Errorf("only %d actions went on, and %d were halted", wentOn, halted)
	}
}

func TestAFailuresReasonOutlastsAnEditElsewhere(t *testing.T) {
	pay := bt.InstantFunc("Pay", func(c *bt.Context) bt.Status { return c.Fail(errors.New("card declined")) })
	order := bt.Finally(pay, bt.Sleep(time.Second))
	in, after := bt.MustCompile(bt.Sequence(order)).New(), bt.MustCompile(bt.Sequence(bt.AlwaysSuccess(), order))
	_, tickErr := in.TickAt(0)
	data, saveErr := in.Save()
	migrated := after.New()
	_, migrateErr := migrated.Migrate(data)
	_, reloadErr := in.Reload(after)
	if err := errors.Join(tickErr, saveErr, migrateErr, reloadErr); err != nil {
		t.Fatal(err)
	}
	for how, in := range map[string]*bt.Instance{"Reload": in, "Migrate": migrated} {
		if s, err := in.TickAt(time.Second); s != bt.Failure || err != nil || fmt.Sprint(in.Reason()) != "card declined" {
			t.Errorf("after %s it gave %v, %v, for the reason %v", how, s, err, in.Reason())
		}
	}
}
