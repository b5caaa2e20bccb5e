package btlog

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
)

func TestAFileThatEndsInZeros(t *testing.T) {
	data := append(logFile(t, run...), make([]byte, 500)...)
	if changes, notes, err := readAll(Read(bytes.NewReader(data), "x", stock.Catalog)); err != nil || !slices.Equal(changes, run) || !strings.Contains(notes, "only zeros") {
		t.Errorf("got %v, %q, %v", changes, notes, err)
	}
	if _, _, err := readAll(Read(bytes.NewReader(append(data, 1)), "x", stock.Catalog)); err == nil {
		t.Error("zeros in the middle were taken for the end")
	}
}

func TestATickThatWasCutIsLeftOut(t *testing.T) {
	whole := starFile()
	for size := len(whole) - 9*fblRecordSize; size < len(whole)-fblRecordSize; size++ {
		l, err := Read(bytes.NewReader(whole[:size]), "x", stock.Catalog)
		must(t, err)
		if tick, err := l.Next(); !errors.Is(err, io.EOF) || !strings.Contains(strings.Join(l.Notes(), "\n"), "before tick 1 is seen to end") {
			t.Errorf("without its last %d bytes: %+v, %q, %v", len(whole)-size, tick, l.Notes(), err)
		}
	}
}

// longDatabase has a third session, with so many rows that the pages which list its leaves lie all through the file.
func longDatabase(tb testing.TB, rows string) []byte {
	tb.Helper()
	data, err := os.ReadFile(databaseFile(tb, `INSERT INTO Definitions VALUES (10, 'later', '`+tree+strings.Repeat(" ", 900)+`');
		WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i+1 FROM n WHERE i < `+rows+`)
		INSERT INTO Transitions SELECT 1700000000000000+i, 10, 2, 0, i%2*2 FROM n`))
	must(tb, err)
	return data
}

func openBytes(tb testing.TB, folder string, data []byte) (*Log, error) {
	tb.Helper()
	if KindOf(data) != Database {
		return Read(bytes.NewReader(data), "x", stock.Catalog)
	}
	path := filepath.Join(folder, "log")
	must(tb, os.WriteFile(path, data, 0o600))
	return OpenDatabase(path, "x", 0, stock.Catalog)
}

func TestADatabaseThatWasCutGivesWhatItHolds(t *testing.T) {
	whole := longDatabase(t, "4000")
	all, _, err := readAll(openBytes(t, t.TempDir(), whole))
	must(t, err)
	for percent := 15; percent < 100; percent += 12 {
		changes, notes, err := readAll(openBytes(t, t.TempDir(), whole[:len(whole)*percent/100]))
		if err != nil || len(changes) < len(all)*(percent-8)/100 || !slices.Equal(changes, all[:len(changes)]) || !strings.Contains(notes, "is missing") {
			t.Errorf("%d%% gave %d changes, %q, %v", percent, len(changes), notes, err)
		}
	}
}

// survive reads anything to its end.
func survive(t *testing.T, folder string, data []byte) {
	l, err := openBytes(t, folder, data)
	if err == nil {
		defer func() { must(t, l.Close()) }()
	}
	for number := 1; err == nil; number++ {
		tick, failed := l.Next()
		if err = failed; err == nil && (tick.Number != number || len(tick.Events) == 0) {
			t.Fatalf("tick %d is %+v", number, tick)
		}
	}
	if !errors.Is(err, io.EOF) && !strings.HasPrefix(err.Error(), "x") {
		t.Fatalf("%q does not name the file", err)
	}
}

func samples(tb testing.TB) [][]byte {
	database := longDatabase(tb, "100")
	return [][]byte{logFile(tb, run...), oldLogFile(), starFile(), database, database[:len(database)-600]}
}

func TestMutatedLogs(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for _, sample := range samples(t) {
		for range 150 {
			data := slices.Clone(sample)
			for range 1 + random.IntN(4) {
				data[random.IntN(len(data))] = []byte{0, 1, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(5)]
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			survive(t, folder, data[:len(data)-random.IntN(2)*random.IntN(len(data))])
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 8<<20 {
				t.Fatalf("%d bytes were allocated for %q", after.TotalAlloc-before.TotalAlloc, data)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, folder, data) })
}

func TestADatabaseThatWasCutAmongItsModels(t *testing.T) {
	models := "<TreeNodesModel>" + strings.Repeat(`<Condition ID="A"><input_port name="x"/></Condition>`, 60) + "</TreeNodesModel></root>"
	whole, err := os.ReadFile(databaseFile(t, `UPDATE Definitions SET xml_tree = '`+strings.Replace(tree, "</root>", models, 1)+`' WHERE session_id = 9`))
	must(t, err)
	for lost := 1; lost < 2000; lost += 333 {
		l, err := openBytes(t, t.TempDir(), whole[:len(whole)-lost])
		changes, notes, err := readAll(l, err)
		if err != nil || !slices.Equal(changes, run) || !strings.Contains(notes, "cut short") || l.Header().Nodes[1].Category != "Condition" {
			t.Errorf("without %d bytes: %v, %q, %v", lost, changes, notes, err)
		}
	}
}
