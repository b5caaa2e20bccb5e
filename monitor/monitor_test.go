package monitor_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/groot2"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/monitor"
)

func newInstance() *bt.Instance { return bt.MustCompile(bt.Sequence(bt.AlwaysSuccess())).New() }

func control(m *monitor.Monitor, token, body string) int {
	r := httptest.NewRequest(http.MethodPost, "http://localhost/robot/api/control", strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:1"
	r.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	m.ServeHTTP(w, r)
	return w.Code
}

func get(h http.Handler, path string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil), httptest.NewRecorder()
	r.RemoteAddr = "127.0.0.1:1"
	h.ServeHTTP(w, r)
	return w
}

func TestReadOnlyUnlessAllowed(t *testing.T) {
	for want, option := range map[bt.Status]monitor.Option{bt.Success: {}, bt.Failure: monitor.AllowControl()} {
		in := newInstance()
		m := monitor.Attach(in, option, monitor.WithToken("secret"))
		code := control(m, "secret", `{"action":"hook","uid":2,"result":"FAILURE"}`)
		if got, err := in.Tick(); got != want || err != nil || (code == http.StatusForbidden) != (want == bt.Success) {
			t.Errorf("after a hook that got %d, the tick gave %v, %v; want %v", code, got, err, want)
		}
		_ = m.Close()
	}
}

func TestServesUnderAnyPrefix(t *testing.T) {
	m := monitor.Attach(newInstance())
	defer func() { _ = m.Close() }()
	mux := http.NewServeMux()
	for prefix, handler := range map[string]http.Handler{"/": m, "/a/tree/": m, "/api/": m, "/cut/": http.StripPrefix("/cut/", m)} {
		mux.Handle(prefix, handler)
		for path, want := range map[string]string{"": "text/html", "api.js": "text/javascript", "api/tree": "application/json"} {
			if w := get(mux, prefix+path); !strings.HasPrefix(w.Header().Get("Content-Type"), want) {
				t.Errorf("%s%s gave %d %v, want %s", prefix, path, w.Code, w.Header(), want)
			}
		}
	}
}

func TestFollowsASwap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance()
		m := monitor.Attach(in, monitor.AllowControl())
		defer func() { _ = m.Close() }()
		control(m, m.Token(), `{"action":"hook","uid":2,"result":"SUCCESS"}`)
		if err := in.Swap(bt.MustCompile(bt.Fallback(bt.AlwaysFailure()))); err != nil {
			t.Fatal(err)
		}
		if got, err := in.Tick(); got != bt.Failure || err != nil {
			t.Errorf("the new tree gave %v, %v, as if it had the old one's hook", got, err)
		}
		synctest.Wait()
		for path, want := range map[string]string{"/api/tree": "AlwaysFailure", "/api/tick": "FAILURE", "/api/state": `"hooks":[]`} {
			if got := get(m, path).Body.String(); !strings.Contains(got, want) {
				t.Errorf("%s lacks %s: %s", path, want, got)
			}
		}
	})
}

func TestCloseFreesABreakpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, ticked := newInstance(), make(chan bt.Status, 1)
		m := monitor.Attach(in, monitor.AllowControl())
		control(m, m.Token(), `{"action":"hook","uid":2,"break":true}`)
		go func() {
			status, _ := in.Tick()
			ticked <- status
		}()
		if synctest.Wait(); len(ticked) > 0 {
			t.Fatal("the tick did not wait")
		}
		_ = m.Close()
		if synctest.Wait(); len(ticked) == 0 {
			t.Fatal("the tick still waits")
		}
	})
}

func TestGroot2IsReadOnlyUnlessAllowed(t *testing.T) {
	for allowed, option := range map[bool]monitor.Option{false: {}, true: monitor.AllowControl()} {
		m := monitor.Attach(newInstance(), option)
		addr, err := m.PublishGroot2("")
		if err != nil {
			t.Fatal(err)
		}
		nodes := make(chan int, 1)
		client := groot2.Connect(addr, groot2.Version{}, spec.NoTarget, func(u live.Update) {
			if u.Header != nil && len(nodes) == 0 {
				nodes <- len(u.Header.Nodes)
			}
		})
		if n := <-nodes; n != 2 {
			t.Errorf("the client sees %d nodes, want 2", n)
		}
		if err := client.SetHook(live.Hook{UID: 2, Enabled: true, Result: spec.Failure}); (err == nil) != allowed {
			t.Errorf("with control %v, a hook gave %v", allowed, err)
		}
		client.Close()
		_ = m.Close()
	}
}

func TestCloseLeavesNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	m := monitor.Attach(newInstance())
	for _, open := range []func(string) (string, error){m.Listen, m.PublishGroot2} {
		if _, err := open(""); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	}
	if _, err := m.Listen(""); err == nil {
		t.Error("a closed Monitor listens")
	}
}
