package viewer

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/live"
)

func watched(t *testing.T, control bool) (client, *bt.Instance) {
	in := bt.MustCompile(bt.Sequence(bt.AlwaysSuccess())).New()
	tap := live.Attach(in, nil)
	t.Cleanup(tap.Close)
	return newClient(t, Instance(tap, control, "")), in
}

func TestListensOnLoopbackUnlessTold(t *testing.T) {
	c, _ := watched(t, false)
	for addr, want := range map[string]string{"": "127.0.0.1:0", "80": "127.0.0.1:80", ":80": "127.0.0.1:80", "0.0.0.0:80": "0.0.0.0:80"} {
		c.same(addr, OnLoopback(addr), want)
	}
	s, err := c.Listen("")
	c.must(err)
	defer func() { c.must(s.Close()) }()
	if !strings.HasPrefix(s.URL, "http://127.0.0.1:") || strings.Contains(s.URL, "token") {
		t.Fatalf("a read-only page is at %s", s.URL)
	}
	answer, err := http.Get(s.URL + "api/tree")
	c.must(err)
	c.must(answer.Body.Close())
	c.same("status", answer.StatusCode, http.StatusOK)
}

// The requests are made in memory: no address here is ever dialed.
func TestHostOriginAndToken(t *testing.T) {
	c, _ := watched(t, true)
	const set, afar = `{"action":"set","key":"a","value":1}`, "192.0.2.1:1"
	for _, try := range []struct {
		path, body, host, from, header, token string
		want                                  int
	}{
		{path: "api/tree", want: 200},
		{path: "api/tree", host: "[::1]:80", from: "[::1]:1", want: 200},
		{path: "", host: "rebound.example:8080", want: 403},
		{path: "api/tree", host: "localhost.example", token: c.Token(), want: 403},
		{path: "api/tree", host: "127.0.0.1.example", want: 403},
		{path: "api/tree", header: "Origin: http://localhost:8080", want: 200},
		{path: "api/tree", header: "Origin: http://localhost:9", want: 403},
		{path: "api/tree", header: "Origin: null", want: 403},
		{path: "api/control", body: set, header: "Origin: http://other.example", token: c.Token(), want: 403},
		{path: "api/control", body: set, want: 401},
		{path: "api/control", body: set, token: c.Token()[1:], want: 401},
		{path: "api/control", body: set, token: c.Token(), want: 204},
		{path: "api/tree", from: afar, want: 401},
		{path: "api/tree", header: "X-Forwarded-For: 192.0.2.1", want: 401},
		{path: "api/tree", from: afar, host: "robot.example", token: c.Token(), want: 200},
		{path: "", from: afar, host: "robot.example", want: 200},
	} {
		r := c.request(try.path, try.body)
		if r.Header.Del("Authorization"); try.token != "" {
			r.Header.Set("Authorization", "Bearer "+try.token)
		}
		if name, value, ok := strings.Cut(try.header, ": "); ok {
			r.Header.Set(name, value)
		}
		if try.host != "" {
			r.Host = try.host
		}
		if try.from != "" {
			r.RemoteAddr = try.from
		}
		c.same(fmt.Sprintf("%+v", try), c.send(r).Code, try.want)
	}
}

func TestAnInstanceIsReadOnlyUnlessAllowed(t *testing.T) {
	for control, want := range map[bool][]any{false: {403, nil}, true: {204, 7.0}} {
		synctest.Test(t, func(t *testing.T) {
			c, in := watched(t, control)
			code := c.send(c.request("api/control", `{"action":"set","key":"a","value":7}`)).Code
			_, err := in.Tick()
			c.must(err)
			synctest.Wait()
			c.same("status and entry", []any{code, ask[tickAnswer](c, "api/tick", "").Board["a"]}, want)
			c.same("abilities", c.now().Can, abilities{Set: control, Hooks: control})
		})
	}
}

func TestARecordingCannotNameAFileToRead(t *testing.T) {
	path := writeFile(t, t.TempDir(), "tree.xml", `<A secret="yes"/>`)
	c, err := recorded(t, fmt.Sprintf(`{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"A","file":%q,"line":1}]}`+"\n", path))
	c.must(err)
	c.same("source", ask[nodeAnswer](c, "api/node?uid=1", "").Excerpt, excerpt{})
}

func TestNamesStayText(t *testing.T) {
	c := simulated(t, t.TempDir(), strings.Replace(patrol, "guarded", "&lt;script&gt;", 1), patrolling)
	for _, path := range []string{"api/tree", "api/node?uid=1", "api/tick?n=%3Cscript%3E"} {
		w := c.send(c.request(path, ""))
		if h := w.Header(); !strings.Contains(w.Body.String(), "script") || strings.Contains(h.Get("Content-Type"), "html") ||
			h.Get("X-Content-Type-Options") != "nosniff" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s: %v %s", path, h, w.Body)
		}
	}
}

// A pipes is a listener in memory, whose deadlines follow the clock of a synctest bubble.
type pipes struct {
	addr  net.Addr
	conns chan net.Conn
}

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p.conns); return nil }

func (p pipes) Addr() net.Addr { return p.addr }

type fromLoopback struct{ net.Conn }

func (fromLoopback) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

func (p pipes) dial(send string) net.Conn {
	near, far := net.Pipe()
	p.conns <- fromLoopback{far}
	if send != "" {
		go func() { _, _ = io.WriteString(near, send) }()
	}
	return near
}

func servePipes(c client, ip net.IP) (pipes, *Server) {
	p := pipes{&net.TCPAddr{IP: ip, Port: 80}, make(chan net.Conn)}
	s := c.serve(p)
	c.Cleanup(func() { _ = s.Close() })
	return p, s
}

// statusLine reads until the server hangs up.
func statusLine(conn net.Conn) string {
	answer, _ := io.ReadAll(conn)
	line, _, _ := strings.Cut(string(answer), "\r\n")
	return line
}

const getTree = "GET /api/tree HTTP/1.1\r\nHost: localhost\r\n"

func TestAnExposedServerAlwaysNeedsTheToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := watched(t, false)
		p, s := servePipes(c, net.IPv4zero)
		c.same("URL", s.URL, "http://127.0.0.1:80/?token="+c.Token())
		c.same("without", statusLine(p.dial(getTree+"\r\n")), "HTTP/1.1 401 Unauthorized")
		c.same("with", statusLine(p.dial(getTree+"Authorization: Bearer "+c.Token()+"\r\n\r\n")), "HTTP/1.1 200 OK")
	})
}

func TestConnectionsAreCappedAndTimedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := watched(t, false)
		p, _ := servePipes(c, net.IPv4(127, 0, 0, 1))
		for range maxConnections {
			p.dial("")
		}
		c.same("one too many", statusLine(p.dial(getTree+"\r\n")), "")
		pass(headerTime)
		c.same("once the silent ones are dropped", statusLine(p.dial(getTree+"\r\n")), "HTTP/1.1 200 OK")
	})
}

func TestMessagesAndRequestsAreCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := watched(t, false)
		c.same("a large body", c.send(c.request("api/layout", strings.Repeat(" ", maxBody)+"{}")).Code, http.StatusRequestEntityTooLarge)
		synctest.Wait()
		poll := fmt.Sprint("api/state?after=", c.now().Version)
		for range maxRequests {
			go c.send(c.request(poll, ""))
		}
		synctest.Wait()
		c.same("one request too many", c.send(c.request("api/tree", "")).Code, http.StatusTooManyRequests)
		pass(pollTime)
		p, _ := servePipes(c, net.IPv4(127, 0, 0, 1))
		c.same("a large header", statusLine(p.dial(getTree+"A: "+strings.Repeat("a", 2*maxHeader)+"\r\n\r\n")), "HTTP/1.1 431 Request Header Fields Too Large")
	})
}

func TestStalledClientsDelayNoTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := simulated(t, t.TempDir(), patrol, patrolling)
		p, _ := servePipes(c, net.IPv4(127, 0, 0, 1))
		for _, path := range []string{"state", "tick", "node?uid=1", "scenario"} { // none reads its answer
			p.dial("GET /api/" + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
		}
		p.dial("POST /api/lanes HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
		pass(time.Second)
		c.same("ticks", c.now().Last, 11)
		pass(2 * requestTime)
		c.same("requests still in progress", len(c.requests), 0)
	})
}

func TestABreakpointHoldsOnlyWhileItsClientIsThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, in := watched(t, true)
		ticked := make(chan bt.Status, 1)
		tick := func() {
			status, _ := in.Tick()
			ticked <- status
		}
		c.do(`{"action":"hook","uid":2,"break":true}`)
		c.same("hooks", c.now().Hooks, []hookState{{UID: 2, Break: true}})
		go tick()
		for range 20 {
			pass(time.Second)
			c.same("paused at", c.now().PausedAt, 2)
		}
		c.do(`{"action":"resume","result":"FAILURE"}`)
		c.same("the forced result", <-ticked, bt.Failure)

		go tick()
		for range live.Patience/time.Second + 1 { // only an onlooker is left
			pass(time.Second)
			r := httptest.NewRequestWithContext(context.Background(), http.MethodGet, "http://localhost/api/state", nil)
			r.RemoteAddr = "127.0.0.1:1"
			c.same("the onlooker's status", c.send(r).Code, http.StatusOK)
		}
		c.same("ticks that went on", len(ticked), 1)
	})
}
