package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
)

// exportPage returns the address of the file that "bt export" makes.
func exportPage(tb testing.TB, args ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "run.html")
	if out, err := exec.Command("bt", append([]string{"export", "-o", path}, args...)...).CombinedOutput(); err != nil {
		tb.Fatalf("bt export: %v\n%s", err, out)
	}
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

// answersAbout asks a page's source all that there is to ask of some ticks.
func (p tab) answersAbout(url string, ticks string) any {
	p.Helper()
	p.open(url)
	p.await("store.moment")
	return evaluate[any](p, `
		const api = await load("api.js"), ticks = %s, {last} = store.status, uids = store.rows, asked = {};
		const ask = async (name, ...args) => (asked[name + JSON.stringify(args)] = await api[name](...args).catch(() => "refused"));
		const keys = Object.keys((await api.moment(last)).board);
		await Promise.all([ask("tree"), ask("overview"), ask("gaps"), ask("layout", [], ""), ask("layout", [], "right")]);
		for (const buckets of [7, 500]) await ask("lanes", {from: 1, to: last, buckets, uids});
		for (const time of ["0s", "1.25s", "1h", "14:03", "nonsense"]) await ask("find", time);
		for (const n of ticks) {
			await Promise.all([
				ask("moment", n), ask("find", String(n)),
				...keys.flatMap((key) => [ask("writer", key, n), ask("changes", key, [], n), ask("changes", key, ["at", "0"], n)]),
				...["halt", "failure"].flatMap((what) => [0, uids.at(-1)].flatMap((uid) => [ask("next", n, 1, what, uid), ask("next", n, -1, what, uid)])),
				...uids.map(async (uid) => ((details) => (delete details.why, delete details.excerpt))(await ask("details", uid, n))),
			]);
		}
		for (const answer of Object.values(asked)) delete answer.entries;
		return asked;`, ticks)
}

func TestPageOpensFromDisk(t *testing.T) {
	p, dir := newTab(t), t.TempDir()
	saveFile(t, filepath.Join(dir, "count.xml"), strings.Replace(countingTree, `name="again"`, `name="&lt;/script&gt;&lt;!--"`, 1))
	saveFile(t, filepath.Join(dir, "count.yaml"), countingScenario+"  30: {leaves: {Look: [FAILURE, FAILURE, SUCCESS]}}\n")
	counting := recordRun(t, "--scenario", filepath.Join(dir, "count.yaml"))

	t.Log("it answers as the server does")
	for trace, ticks := range map[string]string{counting: "[1, 12, 30, 31, 40]", saveSpikyRun(t, 100): "[1001, 1040, 1045, 1051, 1075]"} {
		url, stop := startView(t, trace)
		if diff := cmp.Diff(p.answersAbout(url, ticks), p.answersAbout(exportPage(t, trace), ticks)); diff != "" {
			t.Errorf("-server +file\n%s", diff)
		}
		stop()
	}

	t.Log("a range knows what came before it")
	p.open(exportPage(t, counting, "--from", "12", "--to", "3s") + "#tick=14&node=Drive::6&entry=speed")
	p.sees("#source", "Exported")
	p.sees("#last", "of 31")
	p.sees("#ports", "When it started at tick 1 speed {speed} = 1")
	p.click("#entry-writer button", "tick 10")
	p.isTold("before the first that this page has")
	p.press("h")
	p.showsTick(30)
	p.sees("#why", "Look")
	p.press(kb.Home)
	p.showsTick(12)
	p.click("#entries summary", "2 fields")
	p.sees("#entries .field", hostile)
	p.clickNode("</script><!--")
	p.tookNoMarkup()
	p.goTo("5")
	p.isTold("outside this page")
	p.press(kb.Escape)
	p.clickNode("top")
	p.press(kb.Enter)
	p.await(`card("top") && !card("count")`)
}
