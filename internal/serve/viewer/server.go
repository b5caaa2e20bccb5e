package viewer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"
)

// What a Server gives its clients.
const (
	maxConnections = 64
	maxHeader      = 16 << 10
	headerTime     = 5 * time.Second
	idleTime       = 30 * time.Second
)

// A Server serves a Viewer on an address of its own.
type Server struct {
	URL string // of the page, with the token if the page has a use for it

	server *http.Server
	done   chan struct{}
}

// OnLoopback completes an address: "" is a free port, and one that has no host is on loopback.
func OnLoopback(addr string) string {
	if _, err := strconv.ParseUint(addr, 10, 16); err == nil || addr == "" {
		addr = ":" + cmp.Or(addr, "0")
	}
	if addr[0] == ':' {
		return "127.0.0.1" + addr
	}
	return addr
}

// IsLoopback reports whether an address, once completed, is out of other machines' reach.
func IsLoopback(addr string) bool { return isLoopback(OnLoopback(addr)) }

// Listen serves the page at an address, as OnLoopback completes it.
func (v *Viewer) Listen(addr string) (*Server, error) {
	listener, err := net.Listen("tcp", OnLoopback(addr))
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w", err)
	}
	return v.serve(listener), nil
}

func (v *Viewer) serve(listener net.Listener) *Server {
	ctx, page := context.Background(), url.URL{Scheme: "http", Host: listener.Addr().String(), Path: "/"}
	exposed := !isLoopback(page.Host)
	if exposed {
		ctx = context.WithValue(ctx, exposedKey{}, true)
	}
	if exposed || v.can != (abilities{}) {
		page.RawQuery = url.Values{"token": {v.token}}.Encode()
	}
	if addr, ok := listener.Addr().(*net.TCPAddr); ok && addr.IP.IsUnspecified() {
		page.Host = OnLoopback(strconv.Itoa(addr.Port))
	}
	var open atomic.Int32
	s := &Server{URL: page.String(), done: make(chan struct{}), server: &http.Server{
		Handler: v, MaxHeaderBytes: maxHeader + 2*len(page.RawQuery), ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: headerTime, ReadTimeout: requestTime, WriteTimeout: 2 * requestTime, IdleTimeout: idleTime,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateNew && open.Add(1) > maxConnections {
				_ = conn.Close()
			} else if state == http.StateClosed {
				open.Add(-1)
			}
		},
	}}
	go func() {
		defer close(s.done)
		_ = s.server.Serve(listener) // it waits out the errors of Accept that pass
	}()
	return s
}

// Close closes the listener and every connection.
func (s *Server) Close() error {
	err := s.server.Close()
	<-s.done
	return err
}
