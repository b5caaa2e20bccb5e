package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestViewServesUntilInterrupted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot interrupt another on Windows")
	}
	for args, want := range map[string]string{
		"--scenario ../../examples/sensors/scenario.yaml --groot2 :0": `"source":"simulation"`,
		"../../docs/fire.jsonl": `"source":"recording"`,
		"testdata/broken.xml":   `"problem":"testdata/broken.xml:`,
	} {
		t.Run(args, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			// TestMain has put bt on the PATH.
			view := exec.CommandContext(t.Context(), "bt", strings.Fields("view --no-browser "+args)...)
			out, err := view.StdoutPipe()
			must(err)
			must(view.Start())
			url, err := bufio.NewReader(out).ReadString('\n')
			must(err)
			answer, err := http.Get(url[:strings.LastIndex(url, "/")] + "/api/state")
			must(err)
			state, _ := io.ReadAll(answer.Body)
			must(answer.Body.Close())
			if !strings.Contains(string(state), want) {
				t.Errorf("the state lacks %s: %s", want, state)
			}
			must(view.Process.Signal(os.Interrupt))
			must(view.Wait())
		})
	}
}
