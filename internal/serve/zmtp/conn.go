// Package zmtp speaks as much of ZeroMQ's wire protocol, ZMTP 3.0 and 3.1, as it takes to be a REQ,
// REP, PUB or SUB socket with the NULL mechanism. A peer that breaks a rule or a cap is disconnected.
package zmtp

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"
)

// The caps.
const (
	MaxRequest     = 1 << 20  // bytes in a message to a REP socket
	MaxReply       = 64 << 20 // bytes in a message to a REQ socket
	MaxSmall       = 4 << 10  // bytes in a handshake, and in a message to a PUB or SUB socket
	MaxFrames      = 16       // in a message
	MaxConnections = 32       // to one listening socket

	Timeout = 5 * time.Second // for a handshake, for a write, and for a reply
)

// A role is a type of socket.
type role struct {
	name  string
	peers []string
	limit int // of an incoming message
}

var (
	req = role{"REQ", []string{"REP", "ROUTER"}, MaxReply}
	rep = role{"REP", []string{"REQ", "DEALER"}, MaxRequest}
	pub = role{"PUB", []string{"SUB", "XSUB"}, MaxSmall}
	sub = role{"SUB", []string{"PUB", "XPUB"}, MaxSmall}
)

// A conn is a connection that has shaken hands. One goroutine may read it, and any may write.
type conn struct {
	net.Conn
	in    *bufio.Reader
	limit int
	is30  bool // the peer has version 3.0, whose subscriptions are messages and not commands
}

// The layout of a greeting.
const (
	signatureSize = 10
	majorAt       = 10
	minorAt       = 11
	mechanismAt   = 12
	mechanismEnd  = 32
	greetingSize  = 64
)

func opening(r role) []byte {
	greeting := make([]byte, greetingSize)
	greeting[0], greeting[signatureSize-1], greeting[majorAt], greeting[minorAt] = 0xff, 0x7f, 3, 1
	copy(greeting[mechanismAt:], "NULL")
	property := binary.BigEndian.AppendUint32(appendShort(nil, "Socket-Type"), uint32(len(r.name)))
	return append(greeting, encodeCommand("READY", append(property, r.name...))...)
}

// handshake closes the connection if it fails.
func handshake(raw net.Conn, r role) (*conn, error) {
	c := &conn{Conn: raw, in: bufio.NewReader(raw), limit: r.limit}
	_ = c.SetReadDeadline(time.Now().Add(Timeout)) // it fails only if closed, and then so does the read
	written := make(chan error, 1)
	go func() { written <- c.write(opening(r)) }() // both sides speak first, and raw may have no buffer
	err := c.readGreeting()
	if err == nil {
		err = c.readReady(r)
	}
	if err == nil {
		err = <-written
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("no ZeroMQ handshake: %w", err)
	}
	_ = c.SetReadDeadline(time.Time{})
	return c, nil
}

func (c *conn) readGreeting() error {
	var greeting [greetingSize]byte
	if _, err := io.ReadFull(c.in, greeting[:minorAt]); err != nil {
		return err
	}
	if greeting[0] != 0xff || greeting[signatureSize-1]&1 == 0 || greeting[majorAt] < 3 {
		return errors.New("the peer does not speak ZMTP 3")
	}
	if _, err := io.ReadFull(c.in, greeting[minorAt:]); err != nil {
		return err
	}
	if mechanism := strings.TrimRight(string(greeting[mechanismAt:mechanismEnd]), "\x00"); mechanism != "NULL" {
		return fmt.Errorf("the peer wants %q security, and only NULL is supported", mechanism)
	}
	c.is30 = greeting[majorAt] == 3 && greeting[minorAt] == 0
	return nil
}

func (c *conn) readReady(r role) error {
	flags, body, err := readFrame(c.in, MaxSmall)
	if err != nil {
		return err
	}
	command, properties, _ := cutShort(body)
	if flags&flagCommand == 0 || command != "READY" {
		return errMalformed
	}
	var peer string
	for len(properties) > 0 {
		name, rest, ok := cutShort(properties)
		if !ok || len(rest) < 4 || binary.BigEndian.Uint32(rest) > uint32(len(rest)-4) {
			return errMalformed
		}
		end := 4 + binary.BigEndian.Uint32(rest)
		if properties = rest[end:]; strings.EqualFold(name, "Socket-Type") {
			peer = string(rest[4:end])
		}
	}
	if !slices.Contains(r.peers, peer) {
		return fmt.Errorf("the peer is a %q socket, not %s", peer, r.peers[0])
	}
	return nil
}

func (c *conn) write(data []byte) error {
	_ = c.SetWriteDeadline(time.Now().Add(Timeout)) // it fails only if closed, and then so does the write
	_, err := c.Write(data)
	return err
}

// The first byte of a subscription in the form of a message.
const (
	cancel    = 0
	subscribe = 1
)

// read returns the next message. It answers pings, and gives subscriptions the form that they had in 3.0.
func (c *conn) read() (Message, error) {
	var m Message
	for room := c.limit; len(m) < MaxFrames; {
		flags, body, err := readFrame(c.in, room)
		if err != nil {
			return nil, err
		}
		if flags&flagCommand == 0 {
			if m, room = append(m, body), room-len(body); flags&flagMore == 0 {
				return m, nil
			}
			continue
		}
		const timeToLive, maxContext = 2, 16
		switch command, data, ok := cutShort(body); {
		case !ok:
			return nil, errMalformed
		case command == "SUBSCRIBE":
			return Message{append([]byte{subscribe}, data...)}, nil
		case command == "CANCEL":
			return Message{append([]byte{cancel}, data...)}, nil
		case command == "PING" && len(data) >= timeToLive && len(data) <= timeToLive+maxContext:
			if err := c.write(encodeCommand("PONG", data[timeToLive:])); err != nil {
				return nil, err
			}
		}
	}
	return nil, fmt.Errorf("the peer sent a message of more than %d frames", MaxFrames)
}
