package groot2

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const maxNodes = 1<<16 - 1

// A refusal is the text of an error reply.
type refusal string

func (r refusal) Error() string { return string(r) }

// The first four are part of the protocol.
const (
	errHeader   refusal = "wrong request header"
	errUnknown  refusal = "Request not recognized"
	errParts    refusal = "must be 2 parts message"
	errNoHook   refusal = "Node ID not found"
	errReadOnly refusal = "this program is read-only: it allows no breakpoints and no forced results"
	errNoTree   refusal = "this program is not running a tree"
	errTooLarge refusal = "the tree has more than 65535 nodes, which the protocol cannot number"
)

func (p *Publisher) answer(request zmtp.Message) zmtp.Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	body, err := p.dispatch(request)
	if err != nil {
		return zmtp.Message{[]byte(errorFrame), []byte(err.Error())}
	}
	return append(zmtp.Message{slices.Concat([]byte{version}, request[0][1:], p.uuid[:])}, body...)
}

func (p *Publisher) dispatch(request zmtp.Message) (zmtp.Message, error) {
	if p.tap == nil || p.closed {
		return nil, errNoTree
	}
	if len(p.header.Nodes) > maxNodes {
		return nil, errTooLarge
	}
	slept := time.Since(p.heard) >= live.Patience
	if slept {
		p.hooks.EnableRemote(true)
	}
	p.heard = time.Now()
	p.hooks.RemoteHeartbeat()

	if len(request[0]) != headerSize {
		return nil, errHeader
	}
	kind := request[0][1]
	if slices.Contains([]byte{askBoards, askInsert, askRemove, askUnlock, askRecording}, kind) && len(request) != 2 {
		return nil, errParts
	}
	switch kind {
	case askTree:
		return zmtp.Message{p.xml}, nil
	case askStatus:
		return zmtp.Message{p.statuses()}, nil
	case askBoards:
		boards, err := encodeBoards(p.boards, p.tap.Entries(), string(request[1]))
		return zmtp.Message{boards}, err
	case askInsert:
		return nil, p.insert(request[1])
	case askRemove:
		return nil, p.remove(request[1])
	case askUnlock:
		return nil, p.unlock(request[1])
	case askHooks:
		dump := []hookJSON{}
		for _, h := range p.clientsHooks() {
			h.Enabled = h.Enabled && !slept // as this request found them
			dump = append(dump, toJSON(h))
		}
		return zmtp.Message{encodeJSON(dump)}, nil
	case askDisableAll:
		p.hooks.EnableRemote(false)
		return nil, nil
	case askRemoveAll:
		p.hooks.RemoveRemote()
		return nil, nil
	case askRecording:
		return p.toggleRecording(string(request[1])), nil
	case askTransitions:
		recorded := p.recorded
		p.recorded = nil
		return zmtp.Message{recorded}, nil
	}
	return nil, errUnknown
}

// clientsHooks leaves out those of the monitor's page, which answer to the page alone.
func (p *Publisher) clientsHooks() []live.Hook {
	return slices.DeleteFunc(p.hooks.Hooks(), func(h live.Hook) bool { return !h.Remote })
}

func (p *Publisher) statuses() (out []byte) {
	codes := p.codes
	if uid, paused := p.tap.Paused(); paused {
		codes = p.midTick(uid)
	}
	for _, uid := range p.listing {
		out = append(binary.LittleEndian.AppendUint16(out, uint16(uid)), byte(codes[uid]))
	}
	return out
}

// midTick returns the statuses at a breakpoint, which no finished tick has told of yet.
func (p *Publisher) midTick(pausedAt int) []code {
	codes, nodes := slices.Clone(p.codes), p.header.Nodes
	if pausedAt > len(nodes) { // the news of another tree is on its way
		return codes
	}
	endedAt := make([]int, len(codes)) // by UID: the step, from 1, at which it last reset its children
	steppedAt := make([]int, len(codes))
	for i, step := range p.tap.Progress() {
		if step.UID <= len(nodes) && step.Status != spec.Skipped {
			codes[step.UID], steppedAt[step.UID] = codes[step.UID].changedTo(step.Status), i+1
			if step.Status != spec.Running {
				endedAt[step.UID] = i + 1
			}
		}
	}
	for _, n := range nodes {
		if endedAt[n.Parent] > steppedAt[n.UID] {
			codes[n.UID] = codes[n.UID].changedTo(spec.Idle)
		}
	}
	for uid := nodes[pausedAt-1].Parent; uid != 0; uid = nodes[uid-1].Parent {
		codes[uid] = code(spec.Running)
	}
	return codes
}

func (p *Publisher) toggleRecording(word string) zmtp.Message {
	switch word {
	case "start":
		p.recordingSince, p.recorded = time.Now(), nil
		return zmtp.Message{strconv.AppendInt(nil, p.recordingSince.UnixMicro(), 10)}
	case "stop":
		p.recordingSince = time.Time{}
	}
	return nil
}

func (p *Publisher) insert(body []byte) error {
	all := []json.RawMessage{body}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		if all = nil; json.Unmarshal(body, &all) != nil {
			return errors.New("the array of hooks is not valid JSON")
		}
	}
	for _, text := range all {
		j, err := parseHook(text, "enabled", "mode", "once", "desired_status")
		if err != nil {
			return err
		}
		if _, known := statuses[j.Status]; !known {
			return fmt.Errorf("%.40q is not a status", j.Status)
		}
		h := j.hook()
		h.Remote = true
		if !p.control && (h.Break || h.Imposes()) {
			return errReadOnly
		}
		if p.hooks.SetHook(h) == nil && p.control { // the protocol ignores an unknown UID
			p.placed = true
		}
	}
	return nil
}

func (p *Publisher) remove(body []byte) error {
	j, err := parseHook(body)
	if err == nil && p.hooks.RemoveHook(j.UID, j.hook().After) != nil {
		return errNoHook
	}
	return err
}

func (p *Publisher) unlock(body []byte) error {
	j, err := parseHook(body, "desired_status", "remove_when_done")
	if err != nil {
		return err
	}
	h := j.hook()
	if !h.Imposes() {
		h.Result = spec.Skipped
	} else if !p.control {
		return errReadOnly
	}
	if p.hooks.Unlock(h.UID, h.After, h.Result, j.Remove != nil && *j.Remove) != nil {
		return errNoHook
	}
	return nil
}
