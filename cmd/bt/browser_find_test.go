package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const shiftHeader = `{"ticktree":1,"tree":"Shift","began":"2026-01-31T14:00:00Z","specs":[],"nodes":[` +
	`{"uid":1,"parent":0,"type":"Both","name":"top","path":"top","custom":true},` +
	`{"uid":2,"parent":1,"type":"IsLow","name":"IsLow","path":"top/IsLow","custom":true},` +
	`{"uid":3,"parent":1,"type":"Drive","name":"</script>` + hostile + `","path":"top/Drive","custom":true,"attrs":{"to":"{goal}"}}]}` + "\n"

// shiftTicks are lines of a trace in which a condition is always false, and little else happens.
func shiftTicks(from, to int) string {
	var lines strings.Builder
	for n := from; n <= to; n++ {
		drive, more := `"event":"running","status":"RUNNING"`, ""
		switch n {
		case 1, 121, 251, 301:
			drive = `"event":"start","status":"RUNNING"`
		case 120, 250:
			drive = `"event":"running","status":"FAILURE","reason":"blocked"`
		case 200:
			more = `,"took":0.3,"overran":0.1`
		case 300:
			drive, more = `"event":"halt"`, `,"faults":[{"uid":3,"message":"it panicked"}]`
		}
		fmt.Fprintf(&lines, `{"tick":%d,"time":%g,"status":"RUNNING","events":[{"uid":2,"event":"start","status":"FAILURE"},{"uid":3,%s},`+
			`{"uid":1,"event":"running","status":"RUNNING"}],"set":{"battery":%d,"stamp":"at tick %[1]d."}%[5]s}`+"\n", n, float64(n-1)/10, drive, 1000-n, more)
	}
	return lines.String()
}

func saveShift(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "shift.jsonl")
	saveFile(t, path, content)
	return path
}

func TestPageFindsRareEvents(t *testing.T) {
	p := newTab(t)
	url, _ := startView(t, saveShift(t, shiftHeader+shiftTicks(1, 400)+`{"end":"swapped"}`+"\n"+shiftHeader+shiftTicks(1, 2)), "--run", "1")
	p.open(url)
	p.showsTick(1)
	p.sees("#runs", "holds 2 runs, and this is run 1")

	t.Log("steps")
	p.press("f")
	p.showsTick(120)
	p.press("x")
	p.showsTick(300)
	p.press("V")
	p.showsTick(200)
	p.press("F")
	p.showsTick(120)
	p.press("F")
	p.isTold("taken for conditions: IsLow.")

	t.Log("what is rare")
	p.click("#rare button", "failed 2 times")
	p.showsTick(250)
	p.sees("#node-name", hostile)
	p.click("#rare button", "fault in tick 300")
	p.showsTick(300)
	p.tookNoMarkup()

	t.Log("expressions")
	p.press("q")
	p.await(`document.activeElement.id === "expression"`)
	p.retype("#expression", "battery < 650 && running(Drive)")
	p.showsTick(351)
	p.press(kb.Escape, "m")
	p.showsTick(352)
	p.retype("#expression", "batery < 1")
	p.sees("#finding", `did you mean "battery"?`)
	p.retype("#expression", "goal == 'dock'")
	p.sees("#finding", "cannot say for 49 ticks")

	t.Log("a search that is cancelled")
	evaluate[chromedp.Void](p, `const real = fetch; globalThis.fetch = (url, options) =>
		url.endsWith("search") ? Promise.resolve(Response.json({goesOn: 7, lost: 0, unknown: 0})).then((r) => frame().then(() => (options.signal.throwIfAborted(), r))) : real(url, options);`)
	p.retype("#expression", "battery < 0")
	p.sees("#finding", "Searching, at tick 7")
	p.press(kb.Escape)
	p.sees("#finding", "was cancelled")
	p.hides("#cancel-search")
}

func TestPageFollowsAGrowingFile(t *testing.T) {
	p := newTab(t)
	path := saveShift(t, "")
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	write := func(text string) {
		if _, err := file.WriteString(text); err != nil {
			t.Fatal(err)
		}
	}
	url, _ := startView(t, path)
	p.open(url)
	p.sees("#source", "Recording, growing")
	write(shiftHeader + shiftTicks(1, 10) + shiftTicks(11, 11)[:40])
	p.showsTick(10)
	p.hides("#notes")

	t.Log("away from the end, the page stays")
	p.press(kb.ArrowLeft)
	p.showsTick(9)
	write(shiftTicks(11, 20)[40:])
	p.sees("#last", "of 20")
	p.showsTick(9)
	p.press(kb.End)
	p.showsTick(20)
	write(shiftTicks(21, 30))
	p.showsTick(30)

	t.Log("and so it does at a swap")
	p.press(kb.ArrowLeft)
	p.showsTick(29)
	swap := `{"end":"swapped"}` + "\n" + shiftHeader
	write(swap + shiftTicks(1, 3))
	p.sees("#file-notice", "swapped to another tree. This is the run before that.")
	p.press(kb.ArrowLeft)
	p.showsTick(28)
	p.click("#file-notice button", "Show the new run")
	p.showsTick(3)
	p.sees("#runs", "this is run 2")
	write(swap + shiftTicks(1, 5))
	p.showsTick(5)
	p.sees("#file-notice", "This is the new run.")
}

func TestPageListsTheGoalsOfABag(t *testing.T) {
	p, bags := newTab(t), filepath.Join("..", "..", "examples", "bags")
	url, _ := startView(t, filepath.Join(bags, "jazzy"), "--xml", filepath.Join(bags, "patrol.xml"))
	p.open(url)
	p.showsTick(1)
	p.click("#goals button", "SUCCESS")
	p.showsTick(30)
	p.sees("#why", "patrol succeeded")
	p.click("#goals button", "FAILURE")
	p.await("store.cursor > 30")
	p.click("#goals button", "FAILURE")
	p.sees("#why", "patrol failed")
	p.sees("#board-hint", "Only statuses were recorded")
}
