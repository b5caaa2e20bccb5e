package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A folder is the texts of its files, by name.
type folder map[string]string

func (f folder) write(b *testing.B) (dir string) {
	dir = b.TempDir()
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

// each gives a text n times, with the numbers from 0 in the place of #.
func each(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)) + "\n")
	}
	return all.String()
}

// with adds n files in the same way.
func (f folder) with(n int, name, text string) folder {
	for i := range n {
		number := strings.NewReplacer("#", fmt.Sprint(i))
		f[number.Replace(name)] = number.Replace(text)
	}
	return f
}

func root(inside string) string { return `<root BTCPP_format="4">` + inside + `</root>` }

func sequence(id, children string) string {
	return `<BehaviorTree ID="` + id + `"><Sequence>` + children + `</Sequence></BehaviorTree>`
}

// A tool does its work on a folder, and returns a count that shows that it did.
type tool func(b *testing.B, dir string) int

func countFindings(_ *testing.B, dir string) int {
	isAboutLayout := func(f lint.Finding) bool { return f.Rule == "no-main-tree" }
	return len(slices.DeleteFunc(lint.Check([]string{dir}, lint.Options{}), isAboutLayout))
}

// testAll runs the scenarios of a folder.
func testAll(b *testing.B, dir string) (passed, failures int) {
	tests, err := suite.Find([]string{dir})
	if err != nil {
		b.Fatal(err)
	}
	options := suite.Options{Trees: new(suite.Trees)}
	for _, test := range tests {
		switch result := suite.Run(test, options); result.Outcome() {
		case suite.NotLoaded:
			b.Fatal(result.Failures[0].Message)
		case suite.Passed:
			passed++
		default:
			failures += len(result.Failures)
		}
	}
	return passed, failures
}

func countPassed(b *testing.B, dir string) int {
	passed, _ := testAll(b, dir)
	return passed
}

func countFailures(b *testing.B, dir string) int {
	_, failures := testAll(b, dir)
	return failures
}

func expect(b *testing.B, got, want int) {
	if got != want {
		b.Fatalf("counted %d, want %d", got, want)
	}
}

// BenchmarkScale gives each tool n and then ten times as many of one thing. The second should take about ten times as long.
func BenchmarkScale(b *testing.B) {
	leaves := func(n int) string { return root(sequence("Main", each(n, `<Act name="leaf_#_x" port="{entry_#}"/>`))) }
	for _, c := range []struct {
		name  string
		n     int
		run   tool
		input func(n int) (files folder, want int)
	}{
		{"unused-keys", 300, countPassed, func(n int) (folder, int) {
			return folder{"t.xml": leaves(n), "s.yaml": "tree: t.xml\nblackboard:\n" + each(n, "  entyr_#: 1")}, 1
		}},
		{"misspelt-subtrees", 300, countFindings, func(n int) (folder, int) {
			return folder{"t.xml": root(each(n, sequence("Tree#", `<SubTree ID="Tere#"/>`)))}, n
		}},
		{"missing-types", 300, countFindings, func(n int) (folder, int) {
			model := "<TreeNodesModel>" + each(n, `<Action ID="Known#"/>`) + "</TreeNodesModel>"
			return folder{"model.xml": root(model), "t.xml": root(sequence("Main", each(n, "<Knwon#/>")))}, n
		}},
		{"wildcard-keys", 300, countPassed, func(n int) (folder, int) {
			return folder{"t.xml": leaves(n), "s.yaml": "tree: t.xml\nleaves:\n" + each(n, `  "*f_#_*": SUCCESS`)}, 1
		}},
		{"unmet-expectations", 300, countFailures, func(n int) (folder, int) {
			return folder{"t.xml": leaves(n), "s.yaml": "tree: t.xml\nexpect:\n  1:\n    halted:\n" + each(n, "    - leaf_#_x")}, n
		}},
		{"callers-of-one-tree", 50, countFindings, func(n int) (folder, int) {
			return folder{"lib.xml": root(sequence("Lib", "<Sleep/>"))}.with(n, "t#.xml", root(sequence("T#", `<SubTree ID="Lib"/>`))), 1
		}},
		{"scenarios-over-one-folder", 50, countPassed, func(n int) (folder, int) {
			return folder{}.with(n, "t#.xml", root(sequence("T#", "<Act/>"))).with(n, "s#.yaml", "tree: .\nmain: T#\nexpect: {1: {status: SUCCESS}}"), n
		}},
	} {
		for _, n := range []int{c.n, 10 * c.n} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				files, want := c.input(n)
				dir := files.write(b)
				for b.Loop() {
					expect(b, c.run(b, dir), want)
				}
			})
		}
	}
}

// BenchmarkMemory reports the most memory that is in use at once for input that is small, but could multiply.
func BenchmarkMemory(b *testing.B) {
	library := root(sequence("Lib", each(5199, "<Act/>")) + sequence("Small", "<Sleep/>"))
	const retry = `<RecoveryNode number_of_retries="999999">`
	for _, c := range []struct {
		name  string
		run   tool
		want  int
		files folder
	}{
		{"included-library", countFindings, 1, folder{"lib.xml": library}.with(300, "t#.xml", root(`<include path="lib.xml"/>`+sequence("T#", `<SubTree ID="Small"/>`)))},
		{"neighbouring-library", countFindings, 1, folder{"lib.xml": library}.with(300, "t#.xml", root(sequence("T#", `<SubTree ID="Small"/>`)))},
		{"chain-of-subtrees", countPassed, 1, folder{"t.xml": chain(400), "s.yaml": "tree: t.xml\nexpect: {1: {status: SUCCESS}}"}},
		{"trace-of-a-shorter-chain", countNodesReadBack, 150*202 - 1, folder{"t.xml": chain(150)}},
		{"long-name", countFindings, 1, folder{"t.xml": root(sequence("Main", `<SubTree ID="Lib" name="`+strings.Repeat("x", 100_000)+`"/>`) + sequence("Lib", each(20_000, "<Act/>")))}},
		{"runaway-tick", countFailures, 1, folder{"s.yaml": "tree: t.xml", "t.xml": root(sequence("Main", retry+retry+"<AlwaysFailure/><Fix/></RecoveryNode><Fix/></RecoveryNode>"))}},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir, peak := c.files.write(b), watchHeap()
			defer func() { b.ReportMetric(float64(peak())/1e6, "live-MB") }()
			for b.Loop() {
				expect(b, c.run(b, dir), c.want)
			}
		})
	}
}

// chain is n subtrees of 200 leaves, of which each calls the next.
func chain(n int) string {
	trees, leaves := make([]string, n), each(200, "<Act/>")
	for i := range n - 1 {
		trees[i] = sequence(fmt.Sprint("Subtree", i), leaves+fmt.Sprintf(`<SubTree ID="Subtree%d"/>`, i+1))
	}
	trees[n-1] = sequence(fmt.Sprint("Subtree", n-1), leaves)
	return root(strings.Join(trees, ""))
}

func countNodesReadBack(b *testing.B, dir string) int {
	p, err := stock.Load([]string{dir}, spec.NoTarget)
	if err != nil {
		b.Fatal(err)
	}
	s, err := sim.New(p, new(scenario.Scenario), sim.Options{})
	if err != nil {
		b.Fatal(err)
	}
	in, out := io.Pipe()
	go func() { _ = out.CloseWithError(s.Header().Write(out)) }()
	trace, err := record.NewReader(in, "trace", nil)
	if err != nil {
		b.Fatal(err)
	}
	return len(trace.Header().Nodes)
}

// watchHeap makes collections frequent. stop returns the most bytes that any of them found in use.
func watchHeap() (stop func() uint64) {
	runtime.GC()
	usual, done, result := debug.SetGCPercent(25), make(chan struct{}), make(chan uint64)
	go func() {
		live, most := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for {
			metrics.Read(live)
			most = max(most, live[0].Value.Uint64())
			select {
			case <-time.After(time.Millisecond):
			case <-done:
				result <- most
				return
			}
		}
	}()
	return func() uint64 {
		debug.SetGCPercent(usual)
		close(done)
		return <-result
	}
}
