// Package monitor shows a live instance in a browser, and publishes it over the Groot2 protocol.
//
//	http.Handle("/tree/", monitor.Attach(instance))
//
// Clients can only watch, unless the program gives [AllowControl]. None of them can delay a tick
// except at a breakpoint, and a breakpoint lets go 5 seconds after its client has gone.
package monitor

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/groot2"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/viewer"
)

// A Monitor watches one instance, and keeps its last 100,000 ticks, or as many as fit in about
// 64 MB. Any goroutine may call its methods.
type Monitor struct {
	control bool
	token   string
	tap     *live.Tap
	viewer  *viewer.Viewer

	mu      sync.Mutex
	servers []io.Closer
	closed  bool
}

// An Option sets up a Monitor, in [Attach].
type Option struct{ apply func(*Monitor) }

// AllowControl lets clients set breakpoints, force results and write entries. The page needs the
// token for that. The Groot2 protocol has no token, so whoever can reach its port has control.
func AllowControl() Option { return Option{func(m *Monitor) { m.control = true }} }

// WithToken chooses the token, so that the page's address outlasts a restart. Without it, or if
// token is "", the token is random. Any text will do; in an address of your own making, escape it with [net/url.QueryEscape].
func WithToken(token string) Option { return Option{func(m *Monitor) { m.token = token }} }

// Attach watches an instance from its next tick on, and follows it through [bt.Instance.Swap].
// It opens no socket. Call it on the goroutine that ticks, or before there is one.
func Attach(in *bt.Instance, opts ...Option) *Monitor {
	m := &Monitor{tap: live.Attach(in, nil)}
	for _, o := range opts {
		if o.apply != nil {
			o.apply(m)
		}
	}
	m.viewer = viewer.Instance(m.tap, m.control, m.token)
	return m
}

// ServeHTTP serves the page. Mount it at any path that ends in a slash.
func (m *Monitor) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.viewer.ServeHTTP(w, r) }

// Token returns what the page's address must carry, as ?token=…, for control and for any request
// that does not come straight over loopback.
func (m *Monitor) Token() string { return m.viewer.Token() }

// Listen serves the page in the background, for a program that has no HTTP server. An address
// without a host is on loopback, and "" is a free port there. It returns the page's URL, with the
// token if that is needed.
func (m *Monitor) Listen(addr string) (url string, err error) {
	err = m.start(func() (io.Closer, error) {
		server, err := m.viewer.Listen(addr)
		if err == nil {
			url = server.URL
		}
		return server, err
	})
	return url, err
}

// PublishGroot2 publishes the instance in the background, at an address as for [Monitor.Listen] and
// at the port after it. Groot2's usual one is ":1667". It returns the address in use.
func (m *Monitor) PublishGroot2(addr string) (bound string, err error) {
	err = m.start(func() (io.Closer, error) {
		publisher, err := groot2.Publish(viewer.OnLoopback(addr), m.control)
		if err == nil {
			publisher.Serve(m.tap)
			bound = publisher.Addr()
		}
		return publisher, err
	})
	return bound, err
}

func (m *Monitor) start(open func() (io.Closer, error)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errors.New("monitor: it has been closed")
	}
	server, err := open()
	if err != nil {
		return fmt.Errorf("monitor: %w", err)
	}
	m.servers = append(m.servers, server)
	return nil
}

// Close stops watching, lets a tick that waits at a breakpoint go on, and closes the sockets that
// the Monitor opened. Later calls do nothing.
func (m *Monitor) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	m.tap.Close()
	m.viewer.Close()
	var err error
	for _, server := range m.servers {
		err = errors.Join(err, server.Close())
	}
	return err
}
