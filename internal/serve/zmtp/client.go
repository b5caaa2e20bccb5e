package zmtp

import (
	"net"
	"time"
)

// A Req is a REQ socket with one peer. One goroutine at a time may use it.
type Req struct{ c *conn }

// NewReq shakes hands on a connection, which stays the caller's to close.
func NewReq(raw net.Conn) (*Req, error) {
	c, err := handshake(raw, req)
	if err != nil {
		return nil, err
	}
	return &Req{c}, nil
}

// Ask sends a request and returns the reply, which has at least one frame. An error closes the
// connection, since a late reply would be taken for the next one.
func (r *Req) Ask(request Message) (reply Message, err error) {
	if err = r.c.write(encodeMessage(append(Message{nil}, request...))); err == nil {
		_ = r.c.SetReadDeadline(time.Now().Add(Timeout)) // it fails only if closed, and then so does the read
		reply, err = r.c.read()
	}
	if err == nil && (len(reply) < 2 || len(reply[0]) > 0) {
		err = errMalformed
	}
	if err != nil {
		r.c.Close()
		return nil, err
	}
	return reply[1:], nil
}

// A Sub is a SUB socket with one peer. One goroutine at a time may use it.
type Sub struct{ c *conn }

// NewSub shakes hands on a connection, which stays the caller's to close, and subscribes to everything.
func NewSub(raw net.Conn) (*Sub, error) {
	c, err := handshake(raw, sub)
	if err != nil {
		return nil, err
	}
	subscription := encodeCommand("SUBSCRIBE", nil)
	if c.is30 {
		subscription = encodeMessage(Message{{subscribe}})
	}
	return &Sub{c}, c.write(subscription)
}

// Receive waits for the next message.
func (s *Sub) Receive() (Message, error) { return s.c.read() }
