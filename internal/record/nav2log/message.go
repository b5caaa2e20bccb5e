package nav2log

import (
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const messageType = "nav2_msgs/msg/BehaviorTreeLog"

// The limits.
const (
	maxChanges  = 8 << 20
	maxLabels   = 1 << 16
	maxName     = 1 << 10
	leastChange = 20 // bytes: a time and three lengths
)

// A label is what a log calls a node.
type label struct {
	name string
	uid  int // 0 if the log has none
}

// A change is one entry of a message.
type change struct {
	at       int64 // Unix nanoseconds
	label    uint16
	from, to spec.Status
	isFirst  bool // of its message

	// Under version 4, some of Nav2's controls reset themselves just before they give a result. That is no halt,
	// so it is kept as a change from RUNNING to RUNNING, and the result as one from RUNNING.
	isOwnReset bool
}

// A history holds the changes of a whole topic.
type history struct {
	changes []change
	labels  []label
	numbers map[label]uint16
	hasUIDs bool
}

func newHistory() *history { return &history{numbers: map[label]uint16{}, hasUIDs: true} }

// add takes a message. Nothing in it says whether it has UIDs, and one may lie just where there would be padding
// without it. So the log is taken to have them until a message can only be read otherwise.
func (h *history) add(message []byte) error {
	err := h.decode(message, h.hasUIDs)
	if err == nil || !h.hasUIDs {
		return err
	}
	if without := h.decode(message, false); without == nil {
		h.dropUIDs()
		return nil
	} else if len(h.changes) == 0 && errors.Is(err, errNoUID) {
		return without
	}
	return err
}

var errNoUID = errors.New("a node has the uid 0")

func (h *history) dropUIDs() {
	labels := h.labels
	h.labels, h.hasUIDs = nil, false
	clear(h.numbers)
	for i := range h.changes {
		h.changes[i].label = h.number(label{name: labels[h.changes[i].label].name})
	}
}

func (h *history) number(l label) uint16 {
	number, isKnown := h.numbers[l]
	if !isKnown {
		number, h.labels = uint16(len(h.labels)), append(h.labels, l)
		h.numbers[l] = number
	}
	return number
}

// decode changes nothing if it fails.
func (h *history) decode(message []byte, hasUIDs bool) (err error) {
	changes, labels := len(h.changes), len(h.labels)
	if err = h.append(rosbag.NewDecoder(message), hasUIDs); err != nil {
		for _, l := range h.labels[labels:] {
			delete(h.numbers, l)
		}
		h.changes, h.labels = h.changes[:changes], h.labels[:labels]
	}
	return err
}

func (h *history) append(d rosbag.Decoder, hasUIDs bool) error {
	d.Time() // by the ROS clock, which may be a simulator's
	count := d.Length(leastChange)
	if len(h.changes)+count > maxChanges {
		return fmt.Errorf("the topic has more than the limit of %d changes of status; name one file of the bag", maxChanges)
	}
	for i := range count {
		c, name, uid := change{at: d.Time().UnixNano(), isFirst: i == 0}, d.Text(), 0
		if hasUIDs {
			if uid = int(d.Uint16()); uid == 0 && d.Err() == nil {
				return errNoUID
			}
		}
		from, to := d.Text(), d.Text()
		if d.Err() != nil {
			break
		}
		if c.from.UnmarshalText(from) != nil || c.to.UnmarshalText(to) != nil {
			return fmt.Errorf("%.40q goes from %.20q to %.20q, which are not both statuses", name, from, to)
		}
		number, isKnown := h.numbers[label{string(name), uid}]
		if !isKnown {
			if len(name) > maxName || len(h.labels) == maxLabels {
				return fmt.Errorf("the limits are %d nodes, and %d bytes for a name", maxLabels, maxName)
			}
			number = h.number(label{string(name), uid})
		}
		if c.label = number; i > 0 && c.from == spec.Idle && c.to.IsFinished() {
			if last := &h.changes[len(h.changes)-1]; last.label == number && last.from == spec.Running && last.to == spec.Idle {
				last.to, last.isOwnReset, c.from = spec.Running, true, spec.Running
			}
		}
		h.changes = append(h.changes, c)
	}
	return d.End()
}

// messageEnd returns where the message that has a change ends.
func (h *history) messageEnd(i int) int {
	for i++; i < len(h.changes) && !h.changes[i].isFirst; {
		i++
	}
	return i
}
