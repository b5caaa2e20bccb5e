package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const longName = "follow the planned path to the goal while keeping clear of people and of other robots"

const gatedTree = `<root BTCPP_format="4">
  <BehaviorTree ID="Navigate">
    <ReactiveSequence name="top">
      <ScriptCondition name="charged" code="battery &gt; 20"/>
      <PipelineSequence name="pipeline">
        <DistanceController name="gate" distance="2">
          <Plan goal="{goal}"/>
        </DistanceController>
        <Drive name="` + longName + `" goal="{goal}" speed="0.5"/>
      </PipelineSequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
`

// anotherTab opens one in the same browser.
func (p tab) anotherTab() (other tab, closeIt context.CancelFunc) {
	p.Helper()
	ctx, closeIt := chromedp.NewContext(p.ctx)
	p.Cleanup(closeIt)
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1024, 640)); err != nil {
		p.Fatal(err)
	}
	return tab{p.TB, ctx}, closeIt
}

// isInSight waits until the top of an element is on the screen, and nothing covers it.
func (p tab) isInSight(selector string) {
	p.Helper()
	p.await(`(({x, y}) => $(%q).contains(document.elementFromPoint(x + 8, y + 8)))($(%[1]q).getBoundingClientRect())`, selector)
}

func TestPageDebugsASimulation(t *testing.T) {
	p := newTab(t)
	perform(p, "resizing", chromedp.EmulateViewport(1024, 640))
	dir := t.TempDir()
	tree, scenario := filepath.Join(dir, "tree.xml"), filepath.Join(dir, "world.yaml")
	saveFile(t, tree, gatedTree)
	saveFile(t, scenario, "tree: tree.xml\ntarget: jazzy\nleaves: {Drive: RUNNING}\nat: {6: {set: {battery: 10}}}\n")
	url, _ := startView(t, "--scenario", scenario)
	p.open(url)
	p.sees("#target", "Target: jazzy")

	t.Log("a fault is shown above the tree, and is mended")
	p.sees("#problem", "battery")
	p.await(`$("#problem").getBoundingClientRect().bottom <= $("#tree").getBoundingClientRect().top`)
	p.retype("#new-entry [name=key]", "{battery}\t90")
	p.sees("#edit-count", "1")
	p.press(kb.Escape, kb.ArrowRight)
	p.showsEntry("battery", "90", true)
	p.hides("#problem")

	t.Log("a trigger")
	p.clickNode("gate")
	p.click("#trigger button", "False")
	p.sees("#trigger [aria-pressed=true]", "False")
	p.press(kb.ArrowRight)
	p.showsTick(3)
	p.paints("Plan", "panel")

	t.Log("breakpoints")
	p.press("k")
	p.retype("#stop-expression", "batery < 20")
	p.sees("#expression-mistake", `did you mean "battery"?`)
	p.retype("#stop-expression", "battery < 20")
	p.sees("#breakpoint-list", "battery < 20 becomes true")
	p.press(kb.Escape)
	p.hides("#breakpoints")
	p.press("B")
	p.sees("#break [aria-pressed=true]", "Ends")
	p.clickNode(longName)
	p.press("b")
	p.sees("#breakpoint-count", "3")
	p.press(" ")
	p.sees("#stopped", "Stopped after tick 4: "+longName+" was ticked, and is still running.")
	p.press("b")
	p.sees("#breakpoint-count", "2")
	p.press(kb.ArrowRight)
	p.showsTick(5)
	p.hides("#stopped")
	p.press(" ")
	p.sees("#stopped", "Stopped after tick 6: battery < 20 became true")

	t.Log("the keyboard reaches the ports and the source, and folding keeps the selection")
	p.clickNode(longName)
	p.sees("#ports", "speed")
	p.press("P")
	p.isInSight("#line mark")
	p.sees("#line mark", "9 <Drive")
	p.sees("#line", "8 </DistanceController>")
	p.press("p")
	p.isInSight("#ports")
	p.press(kb.ArrowRight)
	p.showsTick(7)
	p.press("i")
	p.await(`card("pipeline") && !card("gate")`)
	p.sees("#node-name", longName)
	p.press("u")

	t.Log("edits outlast a reload of the page and a change of the file")
	p.open(strings.Split(url, "?")[0])
	p.sees("#edit-count", "2")
	saveFile(t, tree, strings.Replace(gatedTree, "<ScriptCondition", "<Look/><ScriptCondition", 1))
	p.isTold("Your edits are kept")
	p.press("y")
	p.sees("#edit-list", "battery = 90 Tick 2, to come The trigger of gate is false Tick 3, to come")
	p.click("#hasten", "")
	p.sees("#edit-list", "false Tick 1")
	p.press(kb.Escape)
	p.hides("#edits")
	p.press("y", kb.Escape, kb.ArrowRight)
	p.showsEntry("battery", "90", true)

	t.Log("a second tab takes control from the first")
	second, closeSecond := p.anotherTab()
	second.open(strings.Split(url, "?")[0])
	second.sees("#locked", "read-only")
	second.clickNode("gate")
	second.sees("#steering", "opened without the token")
	second.click("#take-control", "")
	second.click("#trigger button", "True")
	second.sees("#edit-count", "3")
	closeSecond()

	t.Log("with no other tab, the address is pasted")
	evaluate[chromedp.Void](p, "sessionStorage.clear();")
	perform(p, "reloading", chromedp.Reload())
	p.sees("#source", "read-only")
	p.await(`$("#play").ariaLabel === "Play"`)
	p.click("#take-control", "")
	p.sees("#token-hint", "No other tab")
	p.retype("#token", "wrong")
	p.sees("#token-hint", "That is not the token")
	p.retype("#token", url)
	p.hides("#locked")
	p.press("y")
	p.click("#forget", "")
	p.hides("#edits-button")
}

func TestPageSendsAnEvent(t *testing.T) {
	p, tree := newTab(t), filepath.Join(t.TempDir(), "tree.xml")
	saveFile(t, tree, `<root BTCPP_format="4"><BehaviorTree ID="T"><WaitForEvent name="ear" event="alarm" payload="{where}"/></BehaviorTree></root>`)
	url, _ := startView(t, tree)
	p.open(url + "#node=ear")
	p.sees("#send", "")
	p.hides("#mock")
	p.press("B")
	p.sees("#breakpoint-count", "1")
	p.retype("#send [name=payload]", "gate")
	p.sees("#stopped", "ear")
	p.showsEntry("where", `"gate"`, true)
	p.click("#edits-button", "")
	p.sees("#edit-list", "The event alarm is sent with gate")
}
