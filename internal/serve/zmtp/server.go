package zmtp

import (
	"errors"
	"net"
	"slices"
	"sync"
	"time"
)

// A Server is a listening socket. Any goroutine may call its methods.
type Server struct {
	listener net.Listener
	running  sync.WaitGroup

	mu     sync.Mutex
	guests []*guest // in order of arrival
	closed bool
}

type guest struct {
	net.Conn
	heard time.Time // zero until it has shaken hands
}

// ServeRep answers requests until it is closed. Each peer has a goroutine of its own, on which
// answer is called. A reply must have at least one frame.
func ServeRep(l net.Listener, answer func(request Message) Message) *Server {
	s := &Server{listener: l}
	s.start(rep, func(c *conn, heard func()) {
		for {
			m, err := c.read()
			if err != nil {
				return
			}
			heard()
			// The envelope ends with an empty frame. ZeroMQ ignores a request that has none.
			body := slices.IndexFunc(m, func(frame []byte) bool { return len(frame) == 0 }) + 1
			if body > 0 && body < len(m) && c.write(encodeMessage(slices.Concat(m[:body], answer(m[body:])))) != nil {
				return
			}
		}
	})
	return s
}

func (s *Server) start(r role, serve func(c *conn, heard func())) {
	s.running.Go(func() {
		for {
			raw, err := s.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				time.Sleep(100 * time.Millisecond) // out of file descriptors, perhaps
				continue
			}
			g := &guest{Conn: raw}
			s.admit(g)
			s.running.Go(func() {
				defer s.dismiss(g)
				if c, err := handshake(raw, r); err == nil {
					s.hear(g)
					serve(c, func() { s.hear(g) })
				}
			})
		}
	})
}

// admit makes room by dropping whoever has been silent longest, so idle peers cannot lock others out.
func (s *Server) admit(g *guest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		g.Close()
		return
	}
	if len(s.guests) == MaxConnections {
		s.drop(slices.MinFunc(s.guests, func(a, b *guest) int { return a.heard.Compare(b.heard) }))
	}
	s.guests = append(s.guests, g)
}

func (s *Server) hear(g *guest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g.heard = time.Now()
}

func (s *Server) dismiss(g *guest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(g)
}

func (s *Server) drop(g *guest) {
	g.Close()
	s.guests = slices.DeleteFunc(s.guests, func(other *guest) bool { return other == g })
}

// Close stops listening, disconnects every peer and waits for their goroutines.
func (s *Server) Close() (err error) {
	s.mu.Lock()
	if !s.closed {
		s.closed, err = true, s.listener.Close()
	}
	for _, g := range s.guests {
		g.Close()
	}
	s.mu.Unlock()
	s.running.Wait()
	return err
}
