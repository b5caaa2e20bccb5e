package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ticktree/ticktree/monitor"
)

const countingTree = `<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence name="top">
      <Action ID="Look" at="{laps}" pose="{pose}"/>
      <Script name="count" code="laps += 1"/>
      <Script name="between" code="seen := laps"/>
      <AlwaysSuccess name="again" _post="laps += 10"/>
      <Action ID="Drive" speed="{speed}"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
`

const countingScenario = `tree: count.xml
ticks: 40
blackboard: {laps: 0, speed: 1, stamp: 1766687853123456789, pose: {frame: "` + hostile + `", at: [1.5, 2]}}
leaves: {Drive: RUNNING}
at:
  10: {set: {speed: 3}}
  15: {set: {speed: 3}}
  20: {set: {speed: 2, pose: {frame: map, at: [7, 2]}}}
`

// saveSpikyRun writes a trace that begins at tick 1,001. Its number is 0 but for one spike, and then come a gap and a stretch where it is unset.
func saveSpikyRun(tb testing.TB, ticks int) string {
	tb.Helper()
	var trace strings.Builder
	trace.WriteString(`{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"Move","path":"Move"}]}` + "\n")
	for i := 0; i < ticks; i++ {
		lost, value := 0, fmt.Sprint(float64(i%7)/1000)
		switch tenth := i * 10 / ticks; {
		case i == 0:
			lost = 1000
		case i == ticks/5:
			value = "50"
		case tenth == 4:
			lost, i = ticks/10, i+ticks/10
		case tenth == 7:
			value = "null"
		}
		fmt.Fprintf(&trace, `{"tick":%d,"time":%d,"status":"RUNNING","lost":%d,"events":[{"uid":1,"event":"running","status":"RUNNING"}],"set":{"x":%s}}`+"\n",
			1001+i, i, lost, value)
	}
	path := filepath.Join(tb.TempDir(), "spiky.jsonl")
	saveFile(tb, path, trace.String())
	return path
}

func (p tab) hasAddress(fragment string) { p.Helper(); p.await("location.hash === %q", fragment) }

func (p tab) goTo(text string) {
	p.Helper()
	p.press("g")
	p.await(`document.activeElement === $("#go-to")`)
	p.retype("#go-to", text)
}

// plots waits until the plot has, or has not, its line at a tick, above some share of its height.
func (p tab) plots(tick int, above float64, want bool) {
	p.Helper()
	p.await(`await import("./plot.js").then(({surface}) => {
		const x = Math.floor(cell("Move", %d).x - lanes.labelWidth);
		const isLine = (_, y) => [-1, 0, 1].some((dx) => colour(surface, x + dx, y) === theme.running);
		return Array.from({length: surface.height * (1 - %v)}, isLine).includes(true) === %t;
	})`, tick, above, want)
}

func TestPageFindsItsWay(t *testing.T) {
	browser, dir := newTab(t), t.TempDir()
	saveFile(t, filepath.Join(dir, "count.xml"), countingTree)
	saveFile(t, filepath.Join(dir, "count.yaml"), countingScenario)
	url, _ := startView(t, recordRun(t, "--scenario", filepath.Join(dir, "count.yaml")))
	run := func(name string, test func(tab)) {
		t.Run(name, func(t *testing.T) {
			p := tab{t, browser.ctx}
			p.open("about:blank")
			test(p)
		})
	}

	run("addresses", func(p tab) {
		p.open(url + "#tick=12&node=count")
		p.showsTick(12)
		p.sees("#node-name", "count")
		p.await(`location.search === ""`)
		places := evaluate[int](p, "return history.length;")
		p.drag(p.cellAt("top", 14), p.cellAt("top", 25))
		p.hasAddress("#tick=25&node=count")
		p.press(kb.ArrowRight, kb.ArrowRight, kb.ArrowRight)
		p.hasAddress("#tick=28&node=count")
		p.press(" ")
		p.hasAddress("#tick=40&node=count")
		p.goTo("Tick 5")
		p.hasAddress("#tick=5&node=count")
		p.await("history.length === %d && document.activeElement === document.body", places+4)
		for _, tick := range []int{40, 28, 25, 12} {
			evaluate[chromedp.Void](p, "history.back();")
			p.showsTick(tick)
		}
		p.click("#entries button", "speed")
		p.hasAddress("#tick=12&node=count&entry=speed")
		perform(p, "reloading", chromedp.Reload())
		p.showsTick(12)
		p.sees("#entry", "speed")

		evaluate[chromedp.Void](p, `location.hash = "tick=99&node=" + encodeURIComponent(%q);`, hostile)
		p.sees("#gone", "there is no tick 99")
		p.sees("#gone", "the node "+hostile)
		p.tookNoMarkup()
	})

	run("a live link under a prefix", func(p tab) {
		r := startRobot(p.TB.(*testing.T), "Mow", monitor.AllowControl())
		server := httptest.NewServer(http.StripPrefix("/robots/7", r))
		p.Cleanup(func() { r.stop(); server.Close() })
		p.open(server.URL + "/robots/7/?token=" + r.Token() + "#node=IsSafe::3")
		p.sees("#force", "Failure")
		evaluate[chromedp.Void](p, "navigator.clipboard.writeText = async (text) => (window.copied = text);")
		p.await("store.cursor > 0")
		p.press("l")
		p.isTold("It has no token")
		link := evaluate[string](p, "return window.copied;")
		if !strings.HasPrefix(link, server.URL+"/robots/7/#run=") || strings.Contains(link, r.Token()) {
			p.Fatalf("the link is %s", link)
		}
		p.open("about:blank")
		p.open(link)
		p.await(`!store.following && location.hash.includes("&tick=" + store.cursor + "&") && store.status.last > store.cursor`)
		evaluate[chromedp.Void](p, `location.hash = "run=99&tick=1";`)
		p.sees("#gone", "in another run")
	})

	run("ports and writers", func(p tab) {
		p.open(url + "#tick=12&node=2")
		p.sees("#ports", "When it started at tick 12 at {laps} = 121")
		p.showsEntry("laps", "132", true)
		p.clickNode("between")
		p.sees("#ports", "seen wrote 122")
		p.sees("#ports", "laps = not known")
		p.click("#ports button", "laps")
		p.sees("#entry", "132 Written at tick 12 by again (_post).")
		p.press("j")
		p.sees("#node-name", "again")

		p.clickNode("Drive")
		p.sees("#ports", "ran on at tick 12 speed {speed} = 3 When it started at tick 1 speed {speed} = 1")
		p.click("#entries button", "speed")
		p.sees("#entry", "3 Written at tick 10 by the program.")
		p.press("c")
		p.showsTick(20)
		p.press("c")
		p.isTold("No later change of speed")
		p.click("#previous-change", "")
		p.showsTick(10)
	})

	run("values", func(p tab) {
		p.open(url + "#tick=12")
		p.sees("#entries .whole", "1766687853123456789")
		p.click("#entries summary", "2 fields")
		p.sees("#entries .field", hostile)
		p.tookNoMarkup()
		p.click("#entries summary", "[1.5,2]")
		evaluate[chromedp.Void](p, `while (!$("#entries .field .field button")) await frame(); $("#entries .field .field button").focus();`)
		p.press(kb.Enter)
		p.sees("#entry", "pose.at[0]")
		p.press("c")
		p.hasAddress("#tick=20&entry=pose&part=at&part=0")
		p.sees("#entry-value", "7")
		p.sees("#entries .field", `frame "map"`)
		p.press("E")
		p.hides("#entry")
	})

	run("a plot with a spike and gaps", func(p tab) {
		url, _ := startView(p, saveSpikyRun(p, 20_000))
		p.open(url + "#entry=x")
		p.sees("#entry-writer", "By whom is not known")
		p.plots(20_000, 0, true)
		p.plots(5001, 0.8, true)
		p.plots(6000, 0.3, false)
		p.plots(10_000, 0, false)
		p.plots(16_000, 0, false)
		for tick, hatched := range map[int]bool{500: true, 3000: false, 10_000: true} {
			p.await(`[0, 1, 2, 3, 4].some((dx) => colour(timeline.surface, cell("Move", %d).x + dx, 60) === theme["halted-soft"]) === %t`, tick, hatched)
		}
		p.goTo("9,000")
		p.showsTick(9000)
		p.press(kb.ArrowRight)
		p.showsTick(11_001)
		p.goTo("5001")
		p.showsTick(5001)
		p.press("]", "]", "]", "]", "]", "]", "]", "]", "]", kb.ArrowRight)
		p.plots(5001, 0.8, true)
		p.plots(5003, 0.3, false)
	})
}

func BenchmarkPagePlotsAMillionTicks(b *testing.B) {
	p := newTab(b)
	url, _ := startView(b, saveSpikyRun(b, 1_000_000))
	p.open(url)
	p.showsTick(1001)
	load := evaluate[float64](p, `
		const began = performance.now();
		(await import("./entry.js")).followEntry("x");
		await (await import("./series.js")).loadSeries();
		return performance.now() - began;`)
	p.plots(201_001, 0.8, true)
	var paint float64
	for b.Loop() {
		paint += evaluate[float64](p, `const {surface} = await import("./plot.js"), began = performance.now(); surface.paint(); return performance.now() - began;`)
	}
	b.ReportMetric(paint/float64(b.N), "ms/paint")
	b.ReportMetric(load, "ms/load")
}
