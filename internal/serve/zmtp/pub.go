package zmtp

import (
	"bytes"
	"net"
	"slices"
	"sync"
)

// The caps for each peer of a Pub.
const (
	MaxQueued = 1000 // messages; more are dropped
	MaxTopics = 16
)

// A Pub is a listening PUB socket. Any goroutine may call its methods.
type Pub struct {
	Server
	readersMu sync.Mutex
	readers   map[*reader]bool
}

type reader struct {
	topics [][]byte
	queue  chan []byte
}

// ServePub takes subscribers until it is closed.
func ServePub(l net.Listener) *Pub {
	p := &Pub{Server: Server{listener: l}, readers: map[*reader]bool{}}
	p.start(pub, func(c *conn, _ func()) { p.serve(c) })
	return p
}

func (p *Pub) serve(c *conn) {
	r := &reader{queue: make(chan []byte, MaxQueued)}
	p.running.Go(func() {
		for data := range r.queue {
			if c.write(data) != nil {
				c.Close()
				return
			}
		}
	})
	for {
		if m, err := c.read(); err != nil || !p.note(r, m[0]) {
			break
		}
	}
	p.readersMu.Lock()
	defer p.readersMu.Unlock()
	delete(p.readers, r)
	close(r.queue)
}

// note applies a subscription or its cancellation, and reports whether the reader is within its cap.
func (p *Pub) note(r *reader, request []byte) bool {
	if len(request) == 0 || request[0] > subscribe {
		return true
	}
	p.readersMu.Lock()
	defer p.readersMu.Unlock()
	topic := request[1:]
	r.topics = slices.DeleteFunc(r.topics, func(other []byte) bool { return bytes.Equal(other, topic) })
	if request[0] == subscribe {
		r.topics, p.readers[r] = append(r.topics, topic), true
	}
	return len(r.topics) <= MaxTopics
}

// Send queues a message for each subscriber. It never waits for one.
func (p *Pub) Send(m Message) {
	data := encodeMessage(m)
	p.readersMu.Lock()
	defer p.readersMu.Unlock()
	for r := range p.readers {
		if slices.ContainsFunc(r.topics, func(topic []byte) bool { return bytes.HasPrefix(m[0], topic) }) {
			select {
			case r.queue <- data:
			default:
			}
		}
	}
}
