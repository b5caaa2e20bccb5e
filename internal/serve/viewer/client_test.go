package viewer

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/session"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A client calls a Viewer with no socket, as the page would over loopback.
type client struct {
	*testing.T
	*Viewer
}

func newClient(t *testing.T, v *Viewer) client {
	t.Cleanup(v.Close)
	return client{t, v}
}

// request is a POST if it has a body.
func (c client) request(path, body string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "http://localhost:8080/"+path, strings.NewReader(body))
	if body != "" {
		r.Method = http.MethodPost
	}
	r.RemoteAddr = "127.0.0.1:50000"
	r.Header.Set("Authorization", "Bearer "+c.Token())
	return r
}

func (c client) send(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	c.ServeHTTP(w, r)
	return w
}

func (c client) text(path, body string) string {
	c.Helper()
	w := c.send(c.request(path, body))
	if w.Code >= 300 {
		c.Fatalf("%s %s: %d %s", path, body, w.Code, w.Body)
	}
	return w.Body.String()
}

func ask[T any](c client, path, body string) (answer T) {
	c.Helper()
	c.must(json.Unmarshal([]byte(c.text(path, body)), &answer))
	return answer
}

func (c client) now() state { return ask[state](c, "api/state", "") }

func (c client) do(commands ...string) {
	c.Helper()
	for _, command := range commands {
		c.text("api/control", command)
	}
}

func (c client) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c client) same(what string, got, want any) {
	c.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type tickAnswer struct {
	Tick    record.Tick
	Running []int
	Board   map[string]any
}

type nodeAnswer struct {
	Why     string
	Excerpt excerpt
	Ports   ports
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// simulated shows a tree and a scenario, which it writes to dir.
func simulated(t *testing.T, dir, xml, yaml string) client {
	return newClient(t, Simulate(simulationOf(t, dir, xml, yaml)))
}

func simulationOf(t *testing.T, dir, xml, yaml string) Simulation {
	files := []string{writeFile(t, dir, "tree.xml", xml), writeFile(t, dir, "s.yaml", yaml)}
	return Simulation{Simulator: session.New(files[:1], files[1], "", spec.NoTarget), Files: files, Report: func(string) {}}
}

const patrol = `<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <ReactiveSequence name="guarded">
      <IsSafe _failureIf="battery &lt; 20"/>
      <SubTree ID="Go" target="{goal}" speed="2"/>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Go">
    <Move to="{target}" at="{speed}" limit="{@battery}" mode="fast"/>
  </BehaviorTree>
</root>`

const patrolling = "blackboard: {battery: 80, goal: dock}\nleaves: {Move: RUNNING}\n"

const (
	step  = `{"action":"step"}`
	pause = `{"action":"pause"}`
	play  = `{"action":"play"}`
)
