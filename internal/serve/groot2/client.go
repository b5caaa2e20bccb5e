package groot2

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/zmtp"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	pollEvery  = 50 * time.Millisecond
	retryEvery = 500 * time.Millisecond
)

var errNotConnected = errors.New("not connected to the program")

// A Client watches a publisher, and reconnects whenever it has to. Any goroutine may call its methods.
// Unless they are called, it only reads, starts the publisher's recording of transitions, and puts
// back to sleep the hooks that its coming has woken. It leaves out what could harm the program.
type Client struct {
	dial   func(ctx context.Context, addr string) (net.Conn, error)
	report func(live.Update)
	cancel context.CancelFunc
	wake   chan struct{}

	talking sync.Mutex // held for a series of requests; taken before mu
	link    *link      // nil while not connected

	mu        sync.Mutex
	connected bool
	problem   error
	answered  time.Time     // when the program last did
	changed   time.Time     // when it last had news
	pace      time.Duration // the time to the next poll
	withheld  live.Withheld
	steering
}

// Connect starts watching. It calls f, on one goroutine, with the header of each run of the program
// and with ticks, which are pieced together from status changes and numbered from 1.
func Connect(addr string, v Version, target spec.Target, f func(live.Update)) *Client {
	dialer := net.Dialer{Timeout: zmtp.Timeout}
	return connect(addr, &follower{version: v, target: target}, f, func(ctx context.Context, addr string) (net.Conn, error) { return dialer.DialContext(ctx, "tcp", addr) })
}

func connect(addr string, follow *follower, f func(live.Update), dial func(context.Context, string) (net.Conn, error)) *Client {
	ctx, cancel := context.WithCancel(context.Background())
	c := &Client{dial: dial, report: f, cancel: cancel, wake: make(chan struct{}, 1)}
	if a, err := parseAddress(addr); err != nil {
		c.problem = err
	} else {
		go c.run(ctx, a, follow)
	}
	return c
}

// Connected reports whether the program answers. The error says why not, or what cannot be shown.
// Both are zero until the first attempt has ended.
func (c *Client) Connected() (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.connected, c.problem
}

// Withheld says what the client does not ask of the program, and why.
func (c *Client) Withheld() live.Withheld {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.withheld
}

func (c *Client) setState(connected bool, problem error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connected, c.problem = connected, problem; connected {
		c.answered = time.Now()
	}
}

// Activity says since when the program has not answered, or has had nothing to tell.
func (c *Client) Activity() live.Activity {
	const lull = 5 * time.Second
	_, paused := c.Paused()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.answered.IsZero():
	case !c.connected, time.Since(c.answered) > c.pace+2*time.Second:
		return live.Activity{State: live.Unanswered, Since: c.answered, Words: "The program last answered at {since}. It is frozen, gone or out of reach."}
	case !paused && time.Since(c.changed) > lull:
		return live.Activity{State: live.Silent, Since: c.changed,
			Words: "No change has been seen since {since}. The Groot2 protocol does not tell whether the program is ticking, waiting or hung."}
	}
	return live.Activity{}
}

// Close removes this client's hooks from the program, which lets a waiting tick go on, and disconnects.
// It does not wait for a call of f that is under way.
func (c *Client) Close() {
	c.talking.Lock()
	defer c.talking.Unlock()
	if c.link != nil {
		_ = c.withdraw() // failing that, the program misses our heartbeat
	}
	c.link = nil
	c.cancel()
}

func (c *Client) run(ctx context.Context, a address, f *follower) {
	for {
		err := c.attend(ctx, a, f)
		c.talking.Lock()
		c.link = nil
		c.talking.Unlock()
		if errors.Is(err, io.EOF) {
			err = errors.New("the program closed the connection")
		}
		c.setState(false, fmt.Errorf("%s: %w", a.requests(), err))
		if !c.sleep(ctx, retryEvery) {
			return
		}
	}
}

func (c *Client) sleep(ctx context.Context, d time.Duration) (goOn bool) {
	select {
	case <-ctx.Done():
		return false
	case <-c.wake:
		return true
	case <-time.After(d):
		return true
	}
}

// attend polls over one connection until that fails.
func (c *Client) attend(ctx context.Context, a address, f *follower) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	raw, err := c.open(ctx, a.requests())
	if err != nil {
		return err
	}
	req, err := zmtp.NewReq(raw)
	if err != nil {
		return err
	}
	c.listen(ctx, a, hangUp) // first, since any request may wake up a breakpoint
	updates, err := c.greet(ctx, &link{exchange: req.Ask}, f)
	for err == nil {
		c.setState(true, f.problem)
		for _, u := range updates {
			c.report(u)
		}
		last, pace := time.Now(), c.interval()
		c.mu.Lock()
		if c.pace = pace; len(updates) > 0 {
			c.changed = last
		}
		c.mu.Unlock()
		if !c.sleep(ctx, pace) {
			return io.EOF
		}
		updates, err = c.poll(f, last)
	}
	return err
}

func (c *Client) open(ctx context.Context, addr string) (net.Conn, error) {
	raw, err := c.dial(ctx, addr)
	if err == nil {
		context.AfterFunc(ctx, func() { raw.Close() })
	}
	return raw, err
}

// listen subscribes to notifications. A tree can be watched without them, as through a tunnel for one port.
func (c *Client) listen(ctx context.Context, a address, hangUp func()) {
	var sub *zmtp.Sub
	raw, err := c.open(ctx, a.notifications())
	if err == nil {
		sub, err = zmtp.NewSub(raw)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pause, c.deaf = (pause{unsure: true, since: time.Now()}), nil; err != nil {
		c.deaf = fmt.Errorf("breakpoints need the notifications of %s: %w", a.notifications(), err)
		return
	}
	go func() {
		defer hangUp()
		for {
			m, err := sub.Receive()
			if err != nil {
				return
			}
			if uid, ok := readNotice(m); ok {
				c.mu.Lock()
				c.pause = pause{hit: uid, since: time.Now()}
				c.mu.Unlock()
				c.endSilence()
			}
		}
	}()
}

func (c *Client) greet(ctx context.Context, l *link, f *follower) ([]live.Update, error) {
	c.talking.Lock()
	defer c.talking.Unlock()
	if ctx.Err() != nil {
		return nil, io.EOF
	}
	if err := c.letHooksSleep(l); err != nil {
		return nil, err
	}
	known := f.uuid
	updates, err := f.begin(l)
	if err != nil {
		return nil, err
	}
	if c.link = l; known != l.uuid {
		c.forget(len(f.header.Nodes), f.withheld)
	}
	// A tick may have come to one of our breakpoints unheard. The next poll puts them back.
	if err := c.withdraw(); err != nil {
		return nil, err
	}
	return updates, nil
}

func (c *Client) poll(f *follower, last time.Time) ([]live.Update, error) {
	c.talking.Lock()
	defer c.talking.Unlock()
	if c.link == nil {
		return nil, io.EOF
	}
	if time.Since(last) >= live.Patience {
		if err := c.letHooksSleep(c.link); err != nil {
			return nil, err
		}
	}
	if err := c.tendHooks(); err != nil {
		return nil, err
	}
	_, paused := c.Paused()
	updates, err := f.poll(c.link, paused)
	if err == nil {
		err = c.checkPause(f, last)
	}
	return updates, err
}
