package groot2

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/ticktree/ticktree/internal/serve/zmtp"
)

var errRestarted = errors.New("the program has restarted")

// A link asks one life of one publisher. One goroutine at a time may use it.
type link struct {
	exchange func(zmtp.Message) (zmtp.Message, error)
	uuid     string // from the first reply
}

// ask returns the body of the reply, if it has one. An error reply gives a refusal.
func (l *link) ask(kind byte, body ...[]byte) ([]byte, error) {
	header := newHeader(kind)
	reply, err := l.exchange(append(zmtp.Message{header}, body...))
	switch {
	case err != nil:
		return nil, err
	case len(reply) == 2 && string(reply[0]) == errorFrame:
		return nil, fmt.Errorf("the program refused: %w", refusal(fmt.Sprintf("%.200q", reply[1])))
	case len(reply[0]) != headerSize+uuidSize || !bytes.HasPrefix(reply[0], header):
		return nil, errors.New("the reply is not of the Groot2 protocol")
	}
	if uuid := string(reply[0][headerSize:]); l.uuid == "" {
		l.uuid = uuid
	} else if l.uuid != uuid {
		return nil, errRestarted
	}
	if len(reply) == 1 {
		return nil, nil
	}
	return reply[1], nil
}

func isRefusal(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}

// readNotice returns the node at which a hook has fired.
func readNotice(m zmtp.Message) (uid int, ok bool) {
	uid, err := strconv.Atoi(string(m[len(m)-1]))
	return uid, err == nil && len(m[0]) == headerSize && m[0][1] == hookFired
}
