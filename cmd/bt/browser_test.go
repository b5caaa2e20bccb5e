package main

import (
	"context"
	"errors"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/monitor"
)

// hostile would be an element if the page took it for markup.
const hostile = `<img class=injected src=x onerror=alert(1)>`

var patrolTree = `<root BTCPP_format="4">
  <BehaviorTree ID="Patrol">
    <ReactiveFallback name="top">
      <ReactiveSequence name="work">
        <ScriptCondition name="charged" code="battery &gt; 20"/>
        <Condition ID="IsSafe"/>
        <Action ID="Drive" name="` + html.EscapeString(hostile) + `" goal="{goal}"/>
      </ReactiveSequence>
      <Action ID="Dock"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
`

const patrolScenario = `tree: patrol.xml
blackboard: {battery: 90, goal: "` + hostile + `", stamp: 1766687853123456789}
leaves: {Drive: RUNNING, Dock: RUNNING}
`

func saveFile(tb testing.TB, path, content string) {
	tb.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
}

// savePatrol writes the tree and a scenario, and returns their paths.
func savePatrol(t *testing.T, more string) (tree, scenario string) {
	t.Helper()
	dir := t.TempDir()
	tree, scenario = filepath.Join(dir, "patrol.xml"), filepath.Join(dir, "patrol.yaml")
	saveFile(t, tree, patrolTree)
	saveFile(t, scenario, patrolScenario+more)
	return tree, scenario
}

// recordRun gives "bt run" the arguments, and returns the path of its trace.
func recordRun(tb testing.TB, args ...string) string {
	tb.Helper()
	trace, err := os.Create(filepath.Join(tb.TempDir(), "run.jsonl"))
	if err != nil {
		tb.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.Command("bt", append([]string{"run", "--format", "json"}, args...)...)
	cmd.Stdout, cmd.Stderr = trace, &stderr
	if err := errors.Join(cmd.Run(), trace.Close()); err != nil {
		tb.Fatalf("bt run: %v\n%s", err, &stderr)
	}
	return trace.Name()
}

func (p tab) tookNoMarkup() {
	p.Helper()
	if evaluate[bool](p, `return $(".injected") !== null;`) {
		p.Error("a name or a value became an element")
	}
}

func TestPageSteersASimulation(t *testing.T) {
	p := newTab(t)
	tree, scenario := savePatrol(t, "")
	url, _ := startView(t, "--scenario", scenario)
	p.open(url)
	p.sees("#source", "Simulation")
	p.await(`store.moment?.tick.tick > 2 && location.search === ""`)

	p.press(" ")
	p.await(`$("#play").ariaLabel === "Play"`)
	p.press("r")
	p.await("store.status.last === 0")
	p.press(kb.ArrowRight)
	p.showsTick(1)
	p.sees("#events", hostile+" started")
	p.showsEntry("stamp", "1766687853123456789", true)

	p.clickNode("IsSafe")
	p.click("#mock button", "Failure")
	p.sees("#mock [aria-pressed=true]", "Failure")
	p.click("#forward", "")
	p.showsTick(2)
	p.paints("IsSafe", "failure-soft")
	p.paints("Dock", "running-soft")
	p.clickNode(hostile)
	p.sees("#node-marks", "halted")
	p.sees("#why", "IsSafe, which failed")
	p.sees("#ports", `goal {goal} = "`+hostile+`"`)
	p.sees("#line", `<Action ID="Drive"`)
	p.tookNoMarkup()

	p.retype(`#entries [aria-label=battery]`, "5")
	p.isTold("battery will be 5")
	p.await("document.activeElement === document.body")
	p.press(kb.ArrowRight)
	p.showsEntry("battery", "5", true)
	p.paints("charged", "failure-soft")

	saved := filepath.Join(filepath.Dir(tree), "scenario.yaml")
	p.download("#save", filepath.Dir(saved))

	t.Log("the saved scenario repeats the session")
	url, _ = startView(t, recordRun(t, "--scenario", saved))
	p.open(url)
	p.showsTick(1)
	p.press("h")
	p.showsTick(2)
	p.press(kb.ArrowRight)
	p.showsEntry("battery", "5", true)
}

// download clicks a button, and waits until its file is in a folder.
func (p tab) download(selector, dir string) {
	p.Helper()
	allow := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir, EventsEnabled: new(true)}
	if _, err := chromedp.Call(p.ctx, browser.SetDownloadBehavior, allow); err != nil {
		p.Fatal(err)
	}
	completed := func(e browser.EventDownloadProgress) bool { return e.State == "completed" }
	perform(p, "downloading", chromedp.WaitEvent(browser.DownloadProgress, completed, chromedp.Click(selector)))
}

func TestPageShowsLoadErrorsAndReloads(t *testing.T) {
	p := newTab(t)
	tree, scenario := savePatrol(t, "")
	broken := strings.Replace(patrolTree, "</ReactiveSequence>", "</Sequence>", 1)
	saveFile(t, tree, broken)
	url, stop := startView(t, "--scenario", scenario)
	p.open(url)
	p.sees("#problem", "patrol.xml:8")

	saveFile(t, tree, patrolTree)
	p.hides("#problem")
	p.clickNode("Dock")

	saveFile(t, tree, strings.Replace(patrolTree, `name="charged"`, `name="full enough"`, 1))
	p.paints("full enough", "success-soft")
	p.sees("#node-name", "Dock")

	stop()
	p.sees("#problem", "does not answer")
}

func TestPageExploresARecording(t *testing.T) {
	p := newTab(t)
	_, scenario := savePatrol(t, `ticks: 12
at:
  4: {set: {battery: 10}}
  7: {set: {battery: 80}}
`)
	url, _ := startView(t, recordRun(t, "--scenario", scenario))
	p.open(url)
	p.showsTick(1)
	p.hides("#save")

	t.Log("jumps")
	p.press("h")
	p.showsTick(4)
	p.sees("#events", hostile+" halted")
	p.paints(hostile, "halted-soft")
	p.paints("IsSafe", "panel")
	p.showsEntry("battery", "10", true)
	p.await(`$("#entries input").readOnly`)
	p.tookNoMarkup()
	p.press("f")
	p.isTold("No later failure of an action")
	p.press(kb.ArrowRight)
	p.showsTick(5)
	p.showsEntry("battery", "10", false)
	p.click("#next-halt", "")
	p.showsTick(7)
	p.press("h")
	p.isTold("No later halt")
	p.press("H")
	p.showsTick(4)

	t.Log("the links of an answer")
	p.press(kb.ArrowRight, kb.ArrowRight)
	p.showsTick(6)
	p.clickNode("Dock")
	p.sees("#why p", "Dock was still running at tick 6. It had started at tick 4")
	p.click("#why .link", "tick 4")
	p.showsTick(4)
	p.click("#why .link", "charged")
	p.sees("#node-name", "charged")
	p.clickNode(hostile)
	p.sees("#why .link", hostile)
	p.tookNoMarkup()
	p.click("#why .event", "work")
	p.sees("#node-name", "work")
	p.press(kb.Escape)
	p.hides("#node")

	t.Log("the timeline")
	p.await(`colour(timeline.surface, cell("Dock", 7).x, cell("Dock", 7).y) === theme.halted`)
	p.drag(p.cellAt("top", 2), p.cellAt("top", 9))
	p.showsTick(9)
	p.press(" ")
	p.showsTick(12)
	p.await(`$("#play").ariaLabel === "Play"`)

	t.Log("folding and search")
	p.clickAt(p.nodeAt("work"), chromedp.ClickCount(2))
	p.await(`card("work") && !card("IsSafe") && store.rows.length === 3`)
	p.press("/")
	p.await(`document.activeElement === $("#search")`)
	p.retype("#search", "issafe")
	p.sees("#found", "1 of 1")
	p.press(kb.Escape)
	p.paints("IsSafe", "success-soft")
	p.press(kb.ArrowUp)
	p.sees("#node-name", "charged")

	t.Log("the camera")
	home := p.nodeAt("top")
	p.drag(home, point{home.X + 100, home.Y + 50})
	if got, want := p.nodeAt("top"), (point{home.X + 100, home.Y + 50}); int(got.X-want.X) != 0 || int(got.Y-want.Y) != 0 {
		t.Errorf("a drag took the root to %v, want %v", got, want)
	}
	p.press("+", "+")
	p.sees("#minimap", "")
	p.press("0")
	p.hides("#minimap")
	if got := p.nodeAt("top"); got != home {
		t.Errorf("after a fit the root is at %v, want %v", got, home)
	}
	p.press("o")
	p.await(`card("work")?.x > card("top")?.x + card("top")?.w`)

	t.Log("the theme and the help")
	light := evaluate[string](p, "return theme.panel;")
	p.press("t")
	p.await("theme.panel !== %q", light)
	p.paints("Dock", "panel")
	p.press("?")
	p.sees("#help", "Next, previous halt")
	p.press(kb.Escape)
	p.hides("#help")
}

// A robot is a program whose tree is being watched.
type robot struct {
	*monitor.Monitor
	safe atomic.Bool
	stop func()
}

func startRobot(t *testing.T, action string, options ...monitor.Option) *robot {
	t.Helper()
	r := new(robot)
	r.safe.Store(true)
	isSafe := bt.ConditionFunc("IsSafe", func(*bt.Context) bool { return r.safe.Load() })
	busy := func(name string) bt.Node {
		return bt.Builtin("KeepRunningUntilFailure").Named(name).Children(bt.Builtin("AlwaysSuccess"))
	}
	tree, err := bt.Compile(bt.ReactiveFallback(bt.ReactiveSequence(isSafe, busy(action)), busy("Dock")))
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New()
	in.Inbox().Set("goal", hostile)
	r.Monitor = monitor.Attach(in, options...)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = in.Run(ctx, 20*time.Millisecond) // until it is cancelled
	}()
	r.stop = func() { cancel(); _ = r.Close(); <-done }
	t.Cleanup(r.stop)
	return r
}

// steersTheRobot forces a result and stops at a breakpoint.
func (p tab) steersTheRobot() {
	p.Helper()
	p.paints(hostile, "running-soft")
	p.showsEntry("goal", `"`+hostile+`"`, false)
	p.clickNode("IsSafe")
	p.click("#force button", "Failure")
	p.paints("Dock", "running-soft")
	p.click("#force button", "None")
	p.paints(hostile, "running-soft")

	p.clickNode(hostile)
	p.click("#break button", "Before")
	p.sees("#paused", "Stopped before "+hostile)
	p.tookNoMarkup()
	p.sees("#break [aria-pressed=true]", "Before")
	p.press("b")
	p.hides("#break [aria-pressed=true]")
	p.hides("#paused")
	p.await("store.moment?.tick.tick > %d", evaluate[int](p, "return store.status.last;")+2)
}

func TestPageSteersALiveInstance(t *testing.T) {
	p := newTab(t)
	r := startRobot(t, hostile, monitor.AllowControl())
	mux := http.NewServeMux()
	mux.Handle("/robots/7/", r)
	server := httptest.NewServer(mux)
	t.Cleanup(func() { r.stop(); server.Close() })

	p.open(server.URL + "/robots/7/")
	p.sees("#source", "Live instance, read-only")
	p.clickNode("IsSafe")
	p.hides("#force")
	p.sees("#steering", "opened without the token")

	p.open(server.URL + "/robots/7/?token=" + r.Token())
	p.steersTheRobot()

	p.clickNode("IsSafe")
	p.press("B")
	p.click("#paused button", "Fail")
	p.paints("Dock", "running-soft")
	p.press("B")
	p.paints(hostile, "running-soft")

	p.retype("#entries [aria-label=goal]", "kitchen")
	p.showsEntry("goal", `"kitchen"`, false)

	t.Log("the picture holds still while the robot goes on")
	p.press(" ")
	p.await("!store.following")
	held := evaluate[int](p, "return store.cursor;")
	r.safe.Store(false)
	p.await("store.status.last > %d", held+5)
	p.showsTick(held)
	p.click("#follow", "Live")
	p.paints("IsSafe", "failure-soft")
}

// startCppProgram answers as a BehaviorTree.CPP program does whose one action is RUNNING.
func startCppProgram(t *testing.T) (addr string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	bodies := map[byte]string{
		'T': `<root BTCPP_format="4"><BehaviorTree ID="Main" _fullpath=""><Mow name="Mow" _uid="1"/></BehaviorTree></root>`,
		'S': "\x01\x00\x01",
		'D': "[]",
		'B': "\x81\xa4Main\x81\xa4laps\x07",
	}
	server := zmtp.ServeRep(l, func(m zmtp.Message) zmtp.Message {
		return zmtp.Message{append(m[0], make([]byte, 16)...), []byte(bodies[m[0][1]])}
	})
	t.Cleanup(func() { _ = server.Close() })
	return l.Addr().String()
}

func TestPageSaysWhatIsNotAskedOfAProgram(t *testing.T) {
	p, addr := newTab(t), startCppProgram(t)
	url, _ := startView(t, "--connect", addr, "--control")
	p.open(url)
	p.sees("#source", "Connected, sampled")
	p.paints("Mow", "running-soft")
	p.sees("#board-hint", "can crash BehaviorTree.CPP before 4.9")
	p.clickNode("Mow")
	p.sees("#steering", "A breakpoint after a node is not offered")
	p.hides("#break button + button")
	p.click("#notes summary", "")
	p.sees("#note-list", "only a sample of the statuses")

	url, _ = startView(t, "--connect", addr, "--control", "--btcpp-version", "4.10.0")
	p.open(url)
	p.showsEntry("laps", "7", true)
	p.clickNode("Mow")
	p.sees("#break button + button", "After")
}

func TestPageFollowsAConnectedProgram(t *testing.T) {
	p := newTab(t)
	r := startRobot(t, hostile, monitor.AllowControl())
	addr, err := r.PublishGroot2("")
	if err != nil {
		t.Fatal(err)
	}
	url, _ := startView(t, "--connect", addr, "--control")
	p.open(url)
	p.sees("#source", "Connected")
	p.steersTheRobot()

	r.stop()
	p.sees("#source", "Disconnected")
	if _, err := startRobot(t, "Mow").PublishGroot2(addr); err != nil {
		t.Fatal(err)
	}
	p.sees("#source", "Connected")
	p.paints("Mow", "running-soft")
}

func TestPageGoesToATime(t *testing.T) {
	p, file := newTab(t), filepath.Join(t.TempDir(), "run.jsonl")
	if err := os.WriteFile(file, []byte(`{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"Move"}],"began":"2026-01-31T14:03:22+01:00"}
{"tick":1,"time":0,"status":"RUNNING","events":[{"uid":1,"event":"start","status":"RUNNING"}]}
{"tick":2,"time":1,"status":"RUNNING","events":[{"uid":1,"event":"running","status":"RUNNING"}]}
{"end":"closed","time":2,"events":[{"uid":1,"event":"halt"}]}
`), 0o666); err != nil {
		t.Fatal(err)
	}
	url, _ := startView(t, file, "--at", "14:03:23.5")
	p.open(url)
	p.showsTick(2)
	p.sees("#wall-clock", "2026-01-31 14:03:23.000 +01:00")
	p.retype("#go-to", "15:00")
	p.isTold("outside the recording")
	p.retype("#go-to", "2s")
	p.sees("#tick", "Halt after tick 2")
	p.sees("#events", "Move halted")
	p.retype("#go-to", "2026-01-31T14:03:22.5+01:00")
	p.showsTick(1)
}
