// Package pipenet is a network in memory, for tests under testing/synctest.
package pipenet

import (
	"context"
	"errors"
	"net"
	"sync"
)

// A Network connects by address. Its connections have no buffers. The zero value is ready.
type Network struct{ listeners sync.Map }

type listener struct {
	addr   string
	calls  chan net.Conn
	closed chan struct{}
}

// Listen takes an address until the listener is closed, which must happen once only.
func (n *Network) Listen(addr string) net.Listener {
	l := &listener{addr, make(chan net.Conn), make(chan struct{})}
	n.listeners.Store(addr, l)
	return l
}

// Dial connects to whoever listens at an address.
func (n *Network) Dial(_ context.Context, addr string) (net.Conn, error) {
	if found, ok := n.listeners.Load(addr); ok {
		l := found.(*listener)
		near, far := net.Pipe()
		select {
		case l.calls <- far:
			return near, nil
		case <-l.closed:
		}
	}
	return nil, errors.New("connection refused")
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.calls:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	close(l.closed)
	return nil
}

func (l *listener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: l.addr} }
