package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience only ends a test that has failed.
const patience = time.Minute

// A tab is the viewer's page in a headless Chromium.
type tab struct {
	testing.TB
	ctx context.Context
}

// quitChromium ends the one that the tests share.
var quitChromium = func() {}

var startChromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(patience))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	quitChromium = func() { closeTab(); quit() }
	return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
})

func newTab(tb testing.TB) tab {
	tb.Helper()
	if testing.Short() && os.Getenv("TICKTREE_TEST_ALL") == "" {
		tb.Skip("a browser takes seconds to start")
	}
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("TICKTREE_TEST_ALL") == "" {
		tb.Skip("chromium is not on PATH")
	}
	shared, err := startChromium()
	if err != nil {
		tb.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(shared)
	tb.Cleanup(closeTab)
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)); err != nil {
		tb.Fatal(err)
	}
	p := tab{tb, ctx}
	p.failOnScriptErrors()
	return p
}

// failOnScriptErrors includes breaches of the content security policy.
func (p tab) failOnScriptErrors() {
	ctx, stop := context.WithCancel(p.ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				p.Errorf("the page reports: %s", m.Text)
			}
		}
	}()
	p.Cleanup(func() { stop(); <-done })
}

// startView runs "bt view" until stop is called or the test ends, and returns the address that it prints.
func startView(tb testing.TB, args ...string) (url string, stop func()) {
	tb.Helper()
	cmd := exec.Command("bt", append([]string{"view", "--no-browser"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	tb.Cleanup(stop)
	url, err = bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		stop()
		tb.Fatalf("bt view printed no address: %s", &stderr)
	}
	return strings.TrimSpace(url), stop
}

func perform[T any](p tab, what string, action chromedp.Action[T]) T {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		ctx, cancel := context.WithTimeout(p.ctx, patience)
		defer cancel()
		text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.Fatalf("%s: %v\nThe page says:\n%s", what, err, text)
	}
	return result
}

// pageScope names what scripts may use. What is on a canvas can only be learnt from its pixels and the page's modules.
const pageScope = `
	const load = (name) => import((location.protocol === "file:" ? "viewer/" : "./") + name);
	const {store} = await load("store.js"), {theme} = await load("theme.js");
	const tree = await load("tree.js"), timeline = await load("timeline.js"), lanes = await load("paint-timeline.js");
	const $ = (selector) => document.querySelector(selector);
	const frame = () => new Promise(requestAnimationFrame);
	const card = (name) => tree.cards.find(({box}) => store.outline.node(box.uid)?.name === name)?.rect;
	const colour = ({pen}, x, y) => "#" + [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)].map((c) => c.toString(16).padStart(2, "0")).join("");
	const cell = (name, tick) => ({
		x: lanes.labelWidth + (tick + 0.5 - timeline.view.from) * lanes.lanesWidth(timeline.surface) / timeline.view.span,
		y: lanes.rulerHeight + (store.rows.findIndex((uid) => store.outline.node(uid).name === name) + 0.5) * lanes.rowHeight - timeline.view.scroll,
	});
	const onPage = ({canvas}, {x, y}) => ({X: canvas.getBoundingClientRect().x + x, Y: canvas.getBoundingClientRect().y + y});`

func evaluate[T any](p tab, format string, args ...any) T {
	p.Helper()
	body := fmt.Sprintf(format, args...)
	return perform(p, body, chromedp.Evaluate[T]("(async () => {"+pageScope+body+"})()", chromedp.EvalAwaitPromise))
}

func (p tab) open(url string) { p.Helper(); perform(p, "opening "+url, chromedp.Navigate(url)) }

// await waits until an expression is true. It does not look in every frame, since that makes the browser draw them.
func (p tab) await(format string, args ...any) {
	p.Helper()
	evaluate[chromedp.Void](p, "while (!(%s)) await new Promise((again) => setTimeout(again, 30));", fmt.Sprintf(format, args...))
}

// sees waits for an element that is not hidden and has the text, with any white space as one space.
func (p tab) sees(selector, text string) {
	p.Helper()
	p.await(`[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.innerText.replace(/\s+/g, " ").includes(%q))`, selector, text)
}

// isTold waits for a toast, which may have come and gone on a busy machine.
func (p tab) isTold(text string) { p.Helper(); p.await(`$("#toast").textContent.includes(%q)`, text) }

func (p tab) hides(selector string) { p.Helper(); p.await("!$(%q)?.checkVisibility()", selector) }

func (p tab) showsTick(n int) {
	p.Helper()
	p.await(`$("#tick").innerText.replaceAll(",", "") === "Tick %d"`, n)
}

// paints waits until a node's card is filled with a colour of the theme.
func (p tab) paints(name, colour string) {
	p.Helper()
	p.await("card(%q) && colour(tree.surface, card(%[1]q).x + card(%[1]q).w / 2, card(%[1]q).y + 5) === theme[%q]", name, colour)
}

// showsEntry waits for a row of the blackboard.
func (p tab) showsEntry(key, value string, written bool) {
	p.Helper()
	p.await(`[...document.querySelectorAll("#entries input")].some((e) => e.ariaLabel === %q && e.value === %q && e.parentElement.matches(".changed") === %t)`,
		key, value, written)
}

func (p tab) press(keys ...string) {
	p.Helper()
	perform(p, fmt.Sprintf("pressing %q", keys), chromedp.KeyEvent(strings.Join(keys, "")))
}

type point struct{ X, Y float64 }

func (p tab) clickAt(at point, options ...chromedp.MouseOption) {
	p.Helper()
	perform(p, "clicking", chromedp.MouseClickXY(at.X, at.Y, options...))
}

func (p tab) drag(from, to point) {
	p.Helper()
	perform(p, "dragging", chromedp.DragAndDropXY(from.X, from.Y, to.X, to.Y))
}

// click clicks the first element that has the text.
func (p tab) click(selector, text string) {
	p.Helper()
	p.sees(selector, text)
	p.clickAt(evaluate[point](p, `
		const found = [...document.querySelectorAll(%q)].find((e) => e.innerText.includes(%q));
		found.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = found.getBoundingClientRect();
		return {X: x + width / 2, Y: y + height / 2};`, selector, text))
}

func (p tab) nodeAt(name string) point {
	p.Helper()
	p.await("card(%q)", name)
	return evaluate[point](p, "await frame(); const {x, y, w, h} = card(%q); return onPage(tree.surface, {x: x + w / 2, y: y + h / 2});", name)
}

func (p tab) cellAt(name string, tick int) point {
	p.Helper()
	return evaluate[point](p, "return onPage(timeline.surface, cell(%q, %d));", name, tick)
}

func (p tab) clickNode(name string) {
	p.Helper()
	p.clickAt(p.nodeAt(name))
	p.sees("#node-name", name)
}

// retype replaces the text of a field, and presses Enter.
func (p tab) retype(selector, text string) {
	p.Helper()
	p.click(selector, "")
	evaluate[chromedp.Void](p, "document.activeElement.select();")
	p.press(text, kb.Enter)
}
