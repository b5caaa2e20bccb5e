package groot2

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/record/treexml"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Publisher shows an instance to Groot2 clients. Any goroutine may call its methods.
type Publisher struct {
	addr     string
	control  bool
	requests *zmtp.Server
	notices  *zmtp.Pub

	mu     sync.Mutex
	closed bool
	heard  time.Time // the last request
	tap    *live.Tap
	detach func()
	hooks  *live.HookSet // the tap's; without control a set of our own, which no tick ever sees
	placed bool          // a client has set one of the tap's hooks

	uuid    [uuidSize]byte
	xml     []byte
	header  record.Header
	listing []int
	boards  []string
	deriver *transition.Deriver
	codes   []code // by UID

	recordingSince time.Time // zero while not recording
	recorded       []byte
}

// Publish listens on a port and the next one. An address with no host means loopback, and port 0 any
// free pair. Without control, clients can neither pause the tree nor change a result.
func Publish(addr string, control bool) (*Publisher, error) {
	a, err := parseAddress(addr)
	if err != nil {
		return nil, err
	}
	requests, notices, err := listen(a)
	for tries := 0; err != nil && a.port == 0 && tries < 20; tries++ { // the next port may be taken
		requests, notices, err = listen(a)
	}
	if err != nil {
		return nil, err
	}
	return newPublisher(requests, notices, control), nil
}

func listen(a address) (requests, notices net.Listener, err error) {
	if requests, err = net.Listen("tcp", a.requests()); err != nil {
		return nil, nil, err
	}
	a.port = requests.Addr().(*net.TCPAddr).Port
	if notices, err = net.Listen("tcp", a.notifications()); err != nil {
		requests.Close()
		return nil, nil, fmt.Errorf("the Groot2 protocol needs the next port too: %w", err)
	}
	return requests, notices, nil
}

func newPublisher(requests, notices net.Listener, control bool) *Publisher {
	p := &Publisher{addr: requests.Addr().String(), control: control, detach: func() {}, heard: time.Now()}
	p.notices = zmtp.ServePub(notices)
	p.requests = zmtp.ServeRep(requests, p.answer)
	return p
}

// Addr returns the HOST:PORT that clients connect to.
func (p *Publisher) Addr() string { return p.addr }

// Serve publishes a tap, in place of any earlier one. If the tree is the same, clients see only that it
// starts over, and their hooks stay. Otherwise they see a new publisher.
func (p *Publisher) Serve(tap *live.Tap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	var kept []live.Hook
	if p.placed {
		kept = p.clientsHooks()
	}
	p.leave()
	if p.tap = tap; p.control {
		p.hooks = tap.HookSet
	}
	if same := p.show(tap.Header()); same && time.Since(p.heard) < live.Patience {
		for _, h := range kept {
			p.placed = p.hooks.SetHook(h) == nil
		}
	}
	stopNotices := tap.OnFire(p.notify)
	stopUpdates := tap.Subscribe(func(u live.Update) { p.update(tap, u) })
	p.detach = func() { stopNotices(); stopUpdates() }
}

// leave lets go of the tap, and leaves no client's hook in it.
func (p *Publisher) leave() {
	p.detach()
	if p.placed {
		p.hooks.RemoveRemote()
	}
	p.placed = false
}

// show starts a run, and reports whether it is of the same tree as the last.
func (p *Publisher) show(h record.Header) (same bool) {
	p.deriver = transition.NewDeriver(h)
	xml := treexml.Write(h, stock.Catalog, p.tap.Models())
	if bytes.Equal(xml, p.xml) {
		p.resetAll(time.Now())
		return true
	}
	p.xml, p.header, p.listing, p.boards = xml, h, treexml.ListingOrder(h), boardNames(xml)
	p.codes, p.recorded, p.recordingSince = make([]code, len(h.Nodes)+1), nil, time.Time{}
	rand.Read(p.uuid[:])
	p.uuid[6], p.uuid[8] = p.uuid[6]&0x0f|0x40, p.uuid[8]&0x3f|0x80 // version 4
	copy(p.uuid[uuidSize-len(ownMark):], ownMark)
	if !p.control {
		p.hooks = live.NewHookSet(len(h.Nodes))
		p.hooks.OnFire(p.notify)
	}
	return false
}

func (p *Publisher) notify(uid int) {
	p.notices.Send(zmtp.Message{newHeader(hookFired), []byte(strconv.Itoa(uid))})
}

func (p *Publisher) update(from *live.Tap, u live.Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if from != p.tap || p.closed {
		return
	}
	if u.Header != nil {
		p.show(*u.Header)
		return
	}
	if len(p.codes) > maxNodes+1 {
		return
	}
	if u.Halt != nil {
		p.resetAll(u.At)
		return
	}
	if u.Tick.Lost > 0 { // what was RUNNING may have ended unseen
		p.deriver = transition.NewDeriver(p.header)
		p.resetAll(u.At)
	}
	for _, c := range p.deriver.Add(*u.Tick) {
		p.change(c.UID, c.Status, u.At)
	}
	if !p.control {
		for _, e := range u.Tick.Events {
			if e.Kind == record.Start || e.Kind == record.Running {
				p.hooks.Fire(e.UID, false)
			}
			if e.Kind != record.Halt {
				p.hooks.Fire(e.UID, true)
			}
		}
	}
}

func (p *Publisher) resetAll(at time.Time) {
	for uid := len(p.codes) - 1; uid > 0; uid-- {
		p.change(uid, spec.Idle, at)
	}
}

func (p *Publisher) change(uid int, s spec.Status, at time.Time) {
	if p.codes[uid].status() == s {
		return
	}
	p.codes[uid] = p.codes[uid].changedTo(s)
	if !p.recordingSince.IsZero() {
		p.recorded = appendTransition(p.recorded, transition.Change{At: max(at.Sub(p.recordingSince), 0), UID: uid, Status: s})
		p.recorded = p.recorded[max(len(p.recorded)-maxRecorded*transitionSize, 0):]
	}
}

// Close disconnects the clients and removes their hooks, so that a waiting tick goes on. The tap stays open.
func (p *Publisher) Close() error {
	p.mu.Lock()
	p.closed = true
	p.leave()
	p.mu.Unlock()
	return errors.Join(p.requests.Close(), p.notices.Close())
}
