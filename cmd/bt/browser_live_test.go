package main

import (
	"bufio"
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/monitor"
)

const roverTrees = `<root BTCPP_format="4">
  <BehaviorTree ID="Rover">
    <ReactiveSequence name="top">
      <Script name="count" code="laps += 1"/>
      <SubTree ID="Leg" name="leg" target="{goal}"/>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Leg"><Drive to="{target}"/></BehaviorTree>
  <BehaviorTree ID="Nap"><Sleep msec="3600000"/></BehaviorTree>
</root>`

type spot struct{ X, Y float64 }

// A roverDrive blocks for as long as its brake is held.
type roverDrive struct {
	To    bt.In[spot] `port:"to"`
	brake *sync.Mutex
}

func (d *roverDrive) OnStart(c *bt.Context) bt.Status { return d.OnRunning(c) }
func (d *roverDrive) OnHalted(*bt.Context)            {}
func (d *roverDrive) OnRunning(c *bt.Context) bt.Status {
	d.brake.Lock()
	defer d.brake.Unlock()
	d.To.Get(c)
	return bt.Running
}

// A rover is a program at one address, whose process and network can fail.
type rover struct {
	*testing.T
	url      string
	monitor  atomic.Pointer[monitor.Monitor]
	instance *bt.Instance
	stop     func()
	brake    sync.Mutex
	frozen   sync.RWMutex
	offline  atomic.Bool
}

const roverToken = "Zürich +7&"

func startRover(t *testing.T) *rover {
	r := &rover{T: t}
	r.boot(roverToken)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.frozen.RLock()
		m := r.monitor.Load()
		r.frozen.RUnlock()
		if r.offline.Load() {
			panic(http.ErrAbortHandler)
		}
		m.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/?token=" + url.QueryEscape(roverToken)
	return r
}

func (r *rover) load(main string) *bt.Tree {
	tree, err := btxml.Loader{
		FS:    fstest.MapFS{"rover.xml": {Data: []byte(roverTrees)}},
		Main:  main,
		Types: []bt.Node{bt.Action("Drive", roverDrive{brake: &r.brake})},
	}.Load("rover.xml")
	if err != nil {
		r.Fatal(err)
	}
	return tree
}

func (r *rover) boot(token string) {
	r.instance = r.load("Rover").New()
	r.instance.Set("laps", 0)
	r.instance.Set("goal", spot{1, 2})
	m := monitor.Attach(r.instance, monitor.AllowControl(), monitor.WithToken(token))
	r.Cleanup(func() { _ = m.Close() })
	r.monitor.Store(m)
	r.run()
}

func (r *rover) run() {
	ctx, cancel := context.WithCancel(r.Context())
	in, done := r.instance, make(chan struct{})
	go func() {
		defer close(done)
		if _, err := in.Run(ctx, 200*time.Millisecond); ctx.Err() == nil && err != nil {
			r.Error(err)
		}
	}()
	r.stop = func() { cancel(); <-done }
	r.Cleanup(r.stop)
}

// hold takes a lock until release is called, or a failed test ends.
func (r *rover) hold(lock sync.Locker) (release func()) {
	lock.Lock()
	release = sync.OnceFunc(lock.Unlock)
	r.Cleanup(release)
	return release
}

func (p tab) setEntry(key, value string) {
	p.Helper()
	evaluate[chromedp.Void](p, `const form = $("#new-entry"); form.key.value = %q; form.value.value = %q; form.requestSubmit();`, key, value)
}

func TestPageSaysWhyAProgramMakesNoTicks(t *testing.T) {
	p, r := newTab(t), startRover(t)
	p.open(r.url)
	p.paints("Drive", "running-soft")

	t.Log("hung")
	release := r.hold(&r.brake)
	p.sees("#activity", "Hung in Drive. It has been busy since")
	p.sees("#source", "Hung")
	release()
	p.hides("#activity")

	t.Log("stopped")
	r.stop()
	p.sees("#activity", "Stopped. Run returned at")
	p.sees("#tick", "Halt after tick")
	p.paints("Drive", "halted-soft")
	p.setEntry("laps", "1000")
	p.sees("#waiting-edits", "laps")
	r.run()
	p.paints("Drive", "running-soft")
	p.hides("#waiting-edits")

	t.Log("frozen, and then without a network, while an old tick is shown")
	p.press(kb.Home)
	p.showsTick(1)
	release = r.hold(&r.frozen)
	p.sees("#source", "Not answering")
	p.sees("#activity", "The program last answered at")
	release()
	p.sees("#source", "Live instance")
	r.offline.Store(true)
	p.sees("#source", "Not answering")
	r.offline.Store(false)
	p.await("store.status.last > %d && !store.outage", evaluate[int](p, "return store.status.last;"))
	p.showsTick(1)
	p.hides("#lost")

	t.Log("another tree, which waits")
	nap := r.load("Nap")
	r.instance.Inbox().Do(func(in *bt.Instance) {
		if err := in.Swap(nap); err != nil {
			t.Error(err)
		}
	})
	p.sees("#title", "Nap")
	p.sees("#lost", "reloaded its tree. It runs Nap. The history up to tick")
	p.sees("#source", "Live instance, waiting")
	p.sees("#activity", " min), unless an entry is written")
	p.click("#lost button", "Dismiss")
	p.hides("#lost")

	t.Log("a restart with another token")
	r.stop()
	r.boot("")
	p.sees("#title", "Rover")
	p.sees("#lost", "no longer has control")
}

func TestPageDebugsAProgramAtABreakpoint(t *testing.T) {
	p, r := newTab(t), startRover(t)
	p.open(r.url)
	p.paints("Drive", "running-soft")

	t.Log("entries")
	p.retype("#entries [aria-label=laps]", "1o")
	p.sees("#toast", `"1o" is not a number`)
	p.retype("#entries [aria-label=goal]", "null")
	p.sees("#toast", "must not be unset")
	p.retype("#entries [aria-label=goal]", `{"X":3,"Y":4}`)
	p.showsEntry("goal", `{"X":3,"Y":4}`, false)
	p.setEntry("leg/target", `{"X":5,"Y":6}`)
	p.showsEntry("goal", `{"X":5,"Y":6}`, false)

	t.Log("steps")
	p.clickNode("count")
	p.press("B")
	p.sees("#paused", "Stopped after count")
	p.setEntry("{laps}", "1000")
	p.showsEntry("laps", "1000", false)
	last := evaluate[int](p, "return store.status.last;")
	p.press(kb.ArrowRight)
	p.showsTick(last + 1)
	p.showsEntry("laps", "1001", false)

	t.Log("a tab in the background keeps up its heartbeat, though no timer fires")
	evaluate[chromedp.Void](p, `
		const {setTimeout, fetch} = window, held = [];
		let polls = 0;
		Object.defineProperty(document, "hidden", {value: true, configurable: true});
		window.setTimeout = (f, ms) => ms <= 1000 ? held.push(f) : setTimeout(f, ms);
		window.fetch = (url, options) => (polls += url.startsWith("api/state"), fetch(url, options));
		while (polls < 3) await frame();
		delete document.hidden;
		Object.assign(window, {setTimeout, fetch});
		held.forEach((f) => f());`)
	p.sees("#paused", "Stopped after count")
	p.showsTick(last + 1)

	t.Log("the page goes away, and comes back only to look")
	r.offline.Store(true)
	p.hides("#paused")
	resumed := make(chan struct{})
	r.instance.Inbox().Do(func(*bt.Instance) { close(resumed) })
	select {
	case <-resumed:
	case <-time.After(patience):
		t.Fatal("the breakpoint still holds the tick")
	}
	r.offline.Store(false)
	p.open(r.url)
	p.sees("#lapsed", "is off")
	p.await("store.status.last > %d && !store.status.hooks.length && !store.status.pausedAt", last+2)
	p.click("#lapsed button", "Turn on")
	p.sees("#paused", "Stopped after count")

	t.Log("the program ends at the breakpoint")
	r.stop()
	p.hides("#paused")
	p.sees("#source", "Stopped")

	t.Log("a result that is forced at a breakpoint")
	p.open(startRover(t).url)
	p.clickNode("count")
	p.press("b")
	p.sees("#paused", "Stopped before count")
	p.click("#force button", "Failure")
	p.sees("#force [aria-pressed=true]", "Failure")
	p.click("#paused button", "Continue")
	p.paints("count", "failure-soft")
	p.sees("#activity", "The root finished with FAILURE.")
}

func TestPageSteersAPublisherOnLibzmq(t *testing.T) {
	const python = "/usr/bin/python3"
	if err := exec.Command(python, "-c", "import zmq, msgpack").Run(); err != nil && os.Getenv("TICKTREE_TEST_ALL") == "" {
		t.Skip("this test needs Debian's python3-zmq and python3-msgpack")
	}
	p := newTab(t)
	publisher := exec.CommandContext(t.Context(), python, "../../internal/serve/groot2/testdata/publisher.py")
	publisher.Stderr = t.Output()
	out, err := publisher.StdoutPipe()
	if err == nil {
		err = publisher.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	port, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	address, _ := startView(t, "--connect", "127.0.0.1:"+strings.TrimSpace(port), "--control", "--btcpp-version", "4.10")
	p.open(address)
	p.paints("Zürich", "running-soft")
	p.showsEntry("scan", "[1,2]", true)
	p.clickNode("Zürich")
	p.press("b")
	p.sees("#paused", "Stopped before Zürich")
	p.click("#paused button", "Succeed")
	p.paints("Zürich", "success-soft")
	p.press("b")
	if err := publisher.Wait(); err != nil {
		t.Error(err)
	}
	p.sees("#activity", "Not answering")
}
