package temporalbt_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/temporalbt"
	"github.com/ticktree/ticktree/temporalbt/internal/devserver"
)

var (
	kills    = flag.Int("kills", 8, "how many workers to kill")
	killFor  = flag.Duration("killfor", patience, "stop killing after this long")
	killSeed = flag.Uint64("killseed", 1, "decides which worker is killed, and when")
)

const (
	victimsServer = "TICKTREE_TEST_SERVER"
	victimsLedger = "TICKTREE_TEST_LEDGER"
	rounds        = 2
)

// A posting writes each of its attempts to the ledger, which takes those with one StepID for one effect.
type posting struct {
	Order bt.In[string] `port:"order" default:"{order}"`
	N     bt.In[int]    `port:"n" default:"{n}"`
	Next  bt.Out[int]   `port:"next" default:"{unused}"`
}

var ledger *os.File // in a worker

func (p *posting) Run(_ context.Context, c *bt.Context) error {
	fmt.Println("working")
	time.Sleep(rand.N(10 * time.Millisecond))
	_, err := fmt.Fprintln(ledger, p.Order.Get(c), c.Path(), p.N.Get(c), c.StepID())
	time.Sleep(rand.N(40 * time.Millisecond))
	p.Next.Set(c, p.N.Get(c)+1)
	return err
}

func postingRuns(c client.Client) (*temporalbt.Runs, *bt.Tree, error) {
	post := bt.Async("Post", posting{})
	tree := bt.MustCompile(bt.Finally(
		bt.Repeat(rounds, bt.Sequence(
			post.Named("Add").With("next", "{n}"),
			bt.Parallel(post.Named("Left"), post.Named("Right")),
			bt.Script("n += 1"),
			bt.Sleep(5*time.Millisecond),
		)),
		post.Named("Close").With("n", 2*rounds),
	))
	runs, err := temporalbt.New(c, "postings", tree, temporalbt.WithHeartbeatTimeout(2*time.Second), temporalbt.WithHistoryEvents(40),
		temporalbt.WithStartOptions(client.StartWorkflowOptions{WorkflowTaskTimeout: 2 * time.Second}))
	return runs, tree, err
}

func workUntilKilled(address string) {
	c, err := client.Dial(client.Options{HostPort: address, Logger: devserver.Quiet})
	if err != nil {
		log.Fatal(err)
	}
	runs, _, err := postingRuns(c)
	if err == nil {
		ledger, err = os.OpenFile(os.Getenv(victimsLedger), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	}
	if err == nil {
		err = runs.NewWorker(worker.Options{StickyScheduleToStartTimeout: time.Second, DeadlockDetectionTimeout: patience}).Start()
	}
	if err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // which ends if the test dies
	os.Exit(1)
}

type victim struct {
	*exec.Cmd
	hasWorked chan struct{}
}

func startVictim(t *testing.T, ledger string) victim {
	v := victim{exec.Command(os.Args[0]), make(chan struct{})}
	v.Env, v.Stderr = append(os.Environ(), victimsServer+"="+devserver.For(t).Address, victimsLedger+"="+ledger), os.Stderr
	_, noInput := v.StdinPipe()
	out, noOutput := v.StdoutPipe()
	if err := errors.Join(noInput, noOutput, v.Start()); err != nil {
		t.Fatal(err)
	}
	go func() {
		bufio.NewScanner(out).Scan()
		close(v.hasWorked)
		_, _ = io.Copy(io.Discard, out)
	}()
	return v
}

func (v victim) kill() {
	_ = v.Process.Kill()
	_ = v.Wait()
}

// It is not parallel, since it would starve the tests that go by real time.
func TestKillingOneOfTwoWorkers(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds of both cores")
	}
	runs, tree, err := postingRuns(devserver.For(t).Client)
	if err != nil {
		t.Fatal(err)
	}
	path, random := filepath.Join(t.TempDir(), "ledger"), rand.New(rand.NewPCG(*killSeed, 0))
	victims := [2]victim{startVictim(t, path), startVictim(t, path)}
	defer func() {
		victims[0].kill()
		victims[1].kill()
	}()

	ctx, cancel := context.WithTimeout(t.Context(), *killFor+2*patience)
	defer cancel()
	var customers sync.WaitGroup
	var isOver atomic.Bool
	var statuses sync.Map
	for customer := range min(*kills+4, 32) {
		customers.Go(func() {
			for i := 0; !isOver.Load(); i++ {
				name, in := fmt.Sprintf("%d-%d-%d", time.Now().UnixNano(), customer, i), tree.New()
				in.Set("order", name)
				in.Set("n", 0)
				err := runs.Start(ctx, name, in)
				if err == nil && (customer+i)%4 == 0 {
					time.Sleep(rand.N(time.Second))
					err = runs.Cancel(ctx, name)
				}
				status, failure := runs.Wait(ctx, name, in)
				if n, _ := in.Get("n"); err != nil || !errors.Is(failure, temporalbt.ErrCancelled) && (failure != nil || status != bt.Success || n != 2*rounds) {
					t.Errorf("%s ended as %v, with n=%v and the errors %v and %v", name, status, n, err, failure)
					return
				}
				statuses.Store(name, status)
			}
		})
	}

	killed := 0
	for began := time.Now(); killed < *kills && time.Since(began) < *killFor; killed++ {
		v := &victims[random.IntN(2)]
		select { // so that few kills are wasted on a worker that is still starting
		case <-v.hasWorked:
		case <-time.After(time.Second):
		}
		time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
		v.kill()
		*v = startVictim(t, path)
	}
	isOver.Store(true)
	customers.Wait()

	ended, effects, repeats := audit(t, path, &statuses)
	t.Logf("%d kills, %d runs, %d effects, and %d attempts that the ledger knew for repeats", killed, ended, effects, repeats)
	if repeats == 0 && killed >= 50 {
		t.Error("no kill cut a step off")
	}
}

func audit(t *testing.T, path string, statuses *sync.Map) (runs, effects, repeats int) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	type effect struct {
		order, node string
		n           int
	}
	idOf, effectOf, furthest, count := map[effect]string{}, map[string]effect{}, map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(data)) {
		var e effect
		var id string
		if _, err := fmt.Sscan(line, &e.order, &e.node, &e.n, &id); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		switch first, isRepeat := effectOf[id]; {
		case e.n < furthest[e.order]:
			t.Errorf("%v ran after the tree had gone on from it", e)
		case isRepeat && first != e:
			t.Errorf("%v has the StepID of %v", e, first)
		case isRepeat:
			repeats++
		case idOf[e] != "":
			t.Errorf("%v was done twice, as %s and %s", e, idOf[e], id)
		default:
			count[e.order]++
		}
		idOf[e], effectOf[id], furthest[e.order] = id, e, e.n
	}
	for name, status := range statuses.Range {
		order := name.(string)
		if runs++; status == bt.Success && count[order] != 3*rounds+1 || count[order] > 0 && furthest[order] != 2*rounds {
			t.Errorf("%s ended as %v, with %d effects up to n=%d", order, status, count[order], furthest[order])
		}
	}
	return runs, len(idOf), repeats
}
