// Package groot2 speaks both sides of the protocol by which Groot2 watches a BehaviorTree.CPP 4 program.
// docs/reference/groot2.md has its caps, and where it differs.
package groot2

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The types of request, and of the one notification.
const (
	askTree        = 'T'
	askStatus      = 'S'
	askBoards      = 'B'
	askInsert      = 'I'
	askRemove      = 'R'
	askUnlock      = 'U'
	askHooks       = 'D'
	askDisableAll  = 'X'
	askRemoveAll   = 'A'
	askRecording   = 'r'
	askTransitions = 't'
	hookFired      = 'N'
)

const (
	version        = 2
	headerSize     = 6 // a reply's header goes on with a UUID
	uuidSize       = 16
	statusSize     = 3
	transitionSize = 9
	wasReset       = 10   // added to the code of the status that an IDLE node had before
	maxRecorded    = 1000 // transitions that a publisher holds
	errorFrame     = "error"
	rootBoard      = "ROOT"
	defaultPort    = 1667
)

func newHeader(kind byte) []byte {
	return binary.LittleEndian.AppendUint32([]byte{version, kind}, rand.Uint32())
}

// A code is a node's status in a status reply.
type code uint8

func (c code) status() spec.Status {
	if c > code(spec.Skipped) {
		return spec.Idle
	}
	return spec.Status(c)
}

// latest returns the status that the node has, or else had before it was reset.
func (c code) latest() spec.Status {
	if c > wasReset {
		c -= wasReset
	}
	return c.status()
}

func statusesOf(codes []code) []spec.Status {
	statuses := make([]spec.Status, len(codes))
	for uid, c := range codes {
		statuses[uid] = c.status()
	}
	return statuses
}

func (c code) changedTo(s spec.Status) code {
	switch {
	case s != spec.Idle:
		return code(s)
	case c.status() == spec.Idle:
		return c
	}
	return c + wasReset
}

func appendTransition(out []byte, c transition.Change) []byte {
	microseconds := uint64(c.At.Microseconds()) & (1<<48 - 1)
	return append(binary.LittleEndian.AppendUint64(out, microseconds|uint64(c.UID)<<48), byte(c.Status))
}

func readTransition(data []byte) transition.Change {
	word := binary.LittleEndian.Uint64(data)
	return transition.Change{At: time.Duration(word&(1<<48-1)) * time.Microsecond, UID: int(word >> 48), Status: spec.Status(data[8])}
}

// An address has two ports: one for requests, and the next for notifications.
type address struct {
	host string
	port int
}

// parseAddress takes HOST:PORT, or either alone.
func parseAddress(text string) (address, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.Trim(text, "[]"), strconv.Itoa(defaultPort)
		if text != "" && strings.Trim(text, "0123456789") == "" {
			host, port = "", text
		}
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err == nil && strings.Contains(host, ":") {
		_, err = netip.ParseAddr(host)
	}
	if err != nil || number == 65535 {
		return address{}, fmt.Errorf("%q is not HOST:PORT with a port below 65535, such as 127.0.0.1:%d", text, defaultPort)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return address{host, int(number)}, nil
}

func (a address) requests() string      { return net.JoinHostPort(a.host, strconv.Itoa(a.port)) }
func (a address) notifications() string { return address{a.host, a.port + 1}.requests() }
