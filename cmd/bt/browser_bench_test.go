package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// writeBranch writes a branch of exactly size nodes. Its top level runs in parallel, and the rest in sequence.
func writeBranch(xml *strings.Builder, size, depth int) {
	if size == 1 {
		xml.WriteString([]string{`<Action ID="Move" goal="{goal}"/>`, `<Condition ID="IsClear"/>`, `<Action ID="Grip"/>`}[xml.Len()%3])
		return
	}
	control, children := "Sequence", min(4, size-1)
	if depth == 0 {
		control = "Parallel"
	}
	fmt.Fprintf(xml, "<%s name=\"step %d\">\n", control, xml.Len())
	for i := range children {
		writeBranch(xml, (size-1+i)/children, depth+1)
	}
	fmt.Fprintf(xml, "</%s>\n", control)
}

// BenchmarkPage measures in the page, on a recording of 5,000 nodes and 100,000 ticks. Each time runs from an
// input until the pixels can be read back, so it includes any requests, and the drawing that the browser puts off.
func BenchmarkPage(b *testing.B) {
	p := newTab(b)
	var xml strings.Builder
	writeBranch(&xml, 5000, 0)
	dir := b.TempDir()
	saveFile(b, filepath.Join(dir, "large.xml"), `<root BTCPP_format="4"><BehaviorTree ID="Large">`+xml.String()+`</BehaviorTree></root>`)
	saveFile(b, filepath.Join(dir, "large.yaml"), "tree: large.xml\nblackboard: {goal: dock}\nleaves: {Move: {after: 300ms}}\n")
	url, _ := startView(b, recordRun(b, "--scenario", filepath.Join(dir, "large.yaml"), "--ticks", "100000"))
	p.open(url)
	p.await("store.layout.boxes.length === 5000 && store.status.last === 100000 && store.moment")

	const pan = "tree.camera.pan(0, i % 2 ? 7 : -7); paint(tree.surface);"
	for _, c := range []struct{ name, prepare, step string }{
		{"PanWholeTree", "tree.fit();", pan},
		{"PanNames", "tree.zoom(0.35 / tree.camera.zoom);", pan},
		{"PanLabels", "tree.zoom(0.75 / tree.camera.zoom);", pan},
		{"Scrub", "tree.fit();", "await seek(1 + (i * 7919) % 100000); paint(tree.surface, timeline.surface);"},
		{"ScrollLanes", "", "timeline.view.scroll = (i * 7919) % 90000; await timeline.loadLanes(); paint(timeline.surface);"},
		{"Fold", "", "await toggleFold(2); paint(tree.surface, timeline.surface);"},
		{"PanAllTicked", `await (await import("./folding.js")).unfoldAll(); store.marks = new Map(store.rows.map((uid) => [uid, ["success"]]));`, pan},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := tab{b, p.ctx}
			evaluate[chromedp.Void](p, "%s", c.prepare)
			var times []float64
			for b.Loop() {
				times = append(times, evaluate[float64](p, `
					const {seek} = await import("./cursor.js"), {toggleFold} = await import("./folding.js");
					const paint = (...surfaces) => surfaces.forEach((surface) => (surface.paint(), colour(surface, 0, 0)));
					await frame();
					await new Promise(requestIdleCallback);
					const i = %d, start = performance.now();
					%s
					return performance.now() - start;`, len(times), c.step))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2], "median-ms")
			b.ReportMetric(times[len(times)*95/100], "p95-ms")
		})
	}
}
